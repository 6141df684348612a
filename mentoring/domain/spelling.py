"""Names without what people spell differently: accents, letter case, apostrophes and hyphens."""

import unicodedata

# Unicode takes these for letters of their own, and not for a plain letter with a mark.
_LETTERS = {"æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i"}
_APOSTROPHES = "'`\u00b4\u02b9\u02bb\u02bc\u2018\u2019\u201b\u2032\uff07"
_SEPARATORS = ",-\u2010\u2011\u2013\u2014"
_PLAIN = str.maketrans(_LETTERS | dict.fromkeys(_APOSTROPHES, "") | dict.fromkeys(_SEPARATORS, " "))


def folded(text: str) -> str:
    """Stored as `users.folded_name`, so a change of the rule needs a revision that fills that anew."""
    # Before decomposing too, which would turn an acute accent that stands for an apostrophe into a space.
    parts = unicodedata.normalize("NFKD", text.translate(_PLAIN)).casefold().translate(_PLAIN)
    return " ".join("".join(each for each in parts if not unicodedata.combining(each)).split())
