"""The one place that knows what a secret looks like. An error passes here before it is stored or told."""

import os
import re
import sys
import traceback
from functools import lru_cache
from types import TracebackType
from typing import Any
from urllib.parse import quote, unquote

MARK = "…"
SHORTEST = 8
"""Hiding a shorter secret wherever it stands would garble ordinary words, and so give it away."""

_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|credentials?|signature|authorization|cookie"
    r"|(?:api|access|account|private|secret|signing|subscription|license|auth|app)[_-]?key)"
)
_QUERY_NAME = re.compile(r"(?i)pass|pw|secret|token|key|sig|auth|cred|code|session|otp|pin|appid|jwt|hash")
_PLAIN_VALUE = re.compile(r"[A-Za-z_]{1,12}|[\d.,-]{1,10}|\d{4}-\d\d-\d\dT[\d:.%AZ+-]+")
_SECRET_FIELD = re.compile(rf"(?i){_NAME}$")
_VARIABLE = re.compile(rf"(?i)(?:{_NAME}|_key)$")

# An error can be long, and can be a stranger's text: no pattern here may take quadratic time.
_QUERY = re.compile(r"""([?&][\w.%\[\]-]{1,80}=)([^\s&'"`<>]*[^\s&'"`<>).,;:])""")
_ADDRESS = re.compile(r"""(?:(?<=://)|(?<=url: ))[^\s'"`<>]+""")
_SEGMENT = re.compile(r"(?<=/)(?:(?=[\w.~-]*[A-Z])(?=[\w.~-]*[a-z])[\w.~-]{20,}|[0-9a-f]{32,})", re.ASCII)
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        # A login in an address. Its password may hold a slash, unless that reads as a port and a path.
        r"""(://)(?:[^\s/:]{0,200}:(?!\d+/)[^\s@]{1,300}@(?:[^\s?'"]{0,300}@)?|[^\s/]{1,2000}@)""",
        # Addresses whose path is the key: Slack's, Discord's, Teams's, Telegram's and Healthchecks's.
        r"""(/services/(?=T\w{1,20}/B)|/api/webhooks/|/webhookb2/|/bot(?=\d+:)|hc-ping\.com/)[^\s'"`<>]+""",
        r"(\b(?:Bearer|Basic) )(?![a-z]+\b)[\w.~+/=-]{6,}",
        # SQLAlchemy's list of bound values, which have no names to judge them by.
        r"(\[parameters: ).{1,5000}(?=\])",
        r"()\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*",
        r"()\b(?:[sr]k_(?:live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\w-]{16,}",
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]+",
    )
]
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"""(?i)({_NAME}\\?['"]?(?: ?[=:] ?|(?<=['"]), )b?(\\?['"]))(?:(?!\2).){{1,4000}}(?=\2)""",
        rf"""(?i)({_NAME}=)(?![=…]|b?\\?['"])[^\s&'"`,;)]+""",
        r"""(?i)((?:authorization|cookie): )[^\n'"]+""",
        rf"""(?i)({_NAME}: )(?=[a-z_-]{{0,200}}\d)[^\s'"`,;)]{{6,}}""",
        r"""(?im)((?:password|secret|api[_-]?key|[_-]token): )[^\s'"`,;)]{1,500}(?=$|['",;)])""",
    )
]
_STEMS = ("pass", "pwd", "secret", "token", "credential", "signature", "authorization", "cookie", "key")
"""Each name has one. Looking for these first spares most text the slowest patterns."""

_HERE = compile("here()", "", "eval")

_known: tuple[str, ...] = ()


def keep_secret(*secrets: str | None) -> None:
    """Hide these wherever they turn up, whatever they look like."""
    global _known
    forms = {form for each in secrets if each for form in (each, quote(each, safe=""), unquote(each))}
    _known = tuple({*_known, *(form for form in forms if len(form) >= SHORTEST)})


def keep_address_secret(url: str) -> None:
    """For an address that lets whoever has it post, such as a webhook's. Libraries quote it in pieces."""
    rest = re.sub(r"^https?://[^/]*|^\w+://", "", url)
    pieces = (rest, *(each for each in re.findall(r"[\w.~%+-]+", rest) if "." not in each))
    keep_secret(url, *(each for each in pieces if len(each) >= 16 or re.search(r"\d", each)))


def hide(text: str) -> str:
    """`text` with a mark in place of each password, token and key."""
    for secret in sorted((each for each in (*_known, *_in_environment()) if each in text), key=len)[::-1]:
        text = text.replace(secret, MARK)
    login, *others = _SHAPES
    text = _QUERY.sub(_hide_value, login.sub(rf"\1{MARK}@", text))
    lower = text.lower()
    for shape in others + _NAMED if any(stem in lower for stem in _STEMS) else others:
        text = shape.sub(rf"\1{MARK}", text)
    return _ADDRESS.sub(_hide_segments, text)


def hide_within(value: Any) -> Any:
    """The same for every text in nested dicts and lists, which are copied."""
    if isinstance(value, str):
        return hide(value)
    if type(value) is dict:
        return {
            name: MARK if isinstance(each, str) and _SECRET_FIELD.search(str(name)) else hide_within(each)
            for name, each in value.items()
        }
    return type(value)(map(hide_within, value)) if type(value) in (list, tuple) else value


def _in_environment() -> list[str]:
    """A short or wordy value, as in POSTGRES_PASSWORD=postgres, and a key file's path are left alone."""
    values = (os.environ.get(name, "") for name in _secret_variables(tuple(os.environ)))
    return [each for each in values if len(each) >= 12 and not each.startswith("/")]


@lru_cache(maxsize=1)
def _secret_variables(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if _VARIABLE.search(name)]


def _hide_value(found: re.Match[str]) -> str:
    """A service may call its key anything, so only a word, a small number or a date stays."""
    name, value = found.groups()
    return found[0] if _PLAIN_VALUE.fullmatch(value) and not _QUERY_NAME.search(name) else name + MARK


def _hide_segments(found: re.Match[str]) -> str:
    return _SEGMENT.sub(MARK, found[0])


def without_secrets(error: BaseException) -> BaseException:
    """For a log's `exc_info`: the error itself if it shows no secret, and else a likeness that shows none."""
    text = "".join(traceback.format_exception(error))
    return error if len(text) < 100_000 and hide(text) == text else likeness(error)


def likeness(error: BaseException, seen: frozenset[int] = frozenset()) -> BaseException:
    """A copy without secrets or local variables. The error is the host's, and may be raised again."""
    seen, kind, message = seen | {id(error)}, type(error), hide(message_of(error)[:100_000])
    # Any other class may need attributes that the copy lacks, and so does the formatting of a SyntaxError.
    base: Any = next(
        each for each in kind.__mro__ if each.__module__ == "builtins" and not issubclass(each, SyntaxError)
    )
    names = {"__module__": kind.__module__, "__qualname__": kind.__qualname__, "__str__": lambda _: message}
    members = (
        [[likeness(each, seen) for each in error.exceptions]] if isinstance(error, BaseExceptionGroup) else []
    )
    like: BaseException = base.__new__(type(kind.__name__, (base,), names), message, *members)
    for note in getattr(error, "__notes__", ()):
        like.add_note(hide(str(note)))
    link = "__cause__" if error.__suppress_context__ else "__context__"
    if (earlier := getattr(error, link)) is not None and id(earlier) not in seen:
        setattr(like, link, likeness(earlier, seen))
    like.__traceback__ = _bare(error.__traceback__)
    return like


def _bare(frames: TracebackType | None) -> TracebackType | None:
    """The same places in new frames, because rich tracebacks and error trackers show a frame's variables."""
    bare = None
    places = zip(traceback.walk_tb(frames), traceback.extract_tb(frames), strict=False)
    for (frame, _), place in reversed([*places]):
        code = _HERE.replace(co_filename=place.filename, co_name=place.name)
        empty = eval(code, {"__name__": frame.f_globals.get("__name__"), "here": sys._getframe}, {})
        # Formatters read the source for themselves, and find none at line 0.
        source = place.line or ""
        bare = TracebackType(bare, empty, -1, (place.lineno or 0) if hide(source) == source else 0)
    return bare


def message_of(error: BaseException) -> str:
    try:
        return str(error)
    except BaseException:
        return "(its message cannot be printed)"
