"""What a cell's number format adds to its value: a currency, a unit, or a time of day."""

import re
import unicodedata
from functools import lru_cache
from locale import windows_locale

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, get_territory_currencies

# `_€` leaves a space as wide as that sign, and `*€` fills the cell with it: neither shows a unit.
_TOKEN = re.compile(
    r'[_*].|\\(?P<escaped>.)|"(?P<quoted>[^"]*)"|\[\$(?P<symbol>[^\]-]*)-?(?P<locale>[^\]]*)\]'
    r"|\[(?P<elapsed>[Hh]+)\]|\[[^\]]*\]|(?i:general)|[Ee][-+]|(?P<code>.)",
    re.DOTALL,
)


@lru_cache(maxsize=1_000)
def sign_of(number_format: str) -> str:
    """The text that is shown beside the number. A currency's symbol with its country gives the code."""
    shown = ""
    for token in _first_section(number_format):
        if token["symbol"]:
            shown += _currency(token["symbol"], token["locale"])
        elif token["code"]:
            shown += " " if token["code"] in "0#?.,@" else token["code"]
        else:
            shown += token["escaped"] or token["quoted"] or ""
    # Some formats write their thousands separator or their `.-` out.
    return " ".join(word for word in shown.split() if word.strip(".,'\u2019-\u2013/()+"))


@lru_cache(maxsize=1_000)
def shows_time(number_format: str) -> bool:
    return any(token["elapsed"] or token["code"] in ("h", "H") for token in _first_section(number_format))


def _first_section(number_format: str) -> list[re.Match[str]]:
    tokens = list(_TOKEN.finditer(number_format))
    return tokens[: next((place for place, token in enumerate(tokens) if token["code"] == ";"), None)]


def _currency(symbol: str, where: str) -> str:
    if re.fullmatch("[0-9A-Fa-f]+", where):
        where = windows_locale.get(int(where, 16) & 0xFFFF, "")
    try:
        locale = Locale.parse(where.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return symbol
    for code in get_territory_currencies(locale.territory or ""):
        usual = unicodedata.normalize("NFKC", get_currency_symbol(code, locale))
        if unicodedata.normalize("NFKC", symbol) in (usual, usual[-1]):
            return code
    return symbol
