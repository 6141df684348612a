"""Finding members, and their bookings, by what an operator types."""

import re
import unicodedata
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field
from sqlalchemy.ext.compiler import compiles

from mentoring.domain.fields import OneLine
from mentoring.domain.spelling import folded
from mentoring.domain.tables import users

LONGEST = 300
MOST_WORDS = 6

Search = Annotated[
    str,
    Field(
        max_length=LONGEST,
        description="An id, or parts of a name or an address, in any order, case and accents.",
    ),
    OneLine,
]


def matching(text: str) -> sa.ColumnElement[bool]:
    """The users whom the text names. A number is an id and nothing else."""
    if (id := id_in(text)) is not None:
        return users.c.id == id
    words = _words(address_in(text))
    either = (naming(word) | users.c.email.like(_around(word.lower()), "/") for word in words)
    return sa.and_(sa.true(), *either)


def naming(text: str) -> sa.ColumnElement[bool]:
    """The users who have each word of the text in their name, however either is spelled."""
    words = folded(text).split()[: 2 * MOST_WORDS] or [text]
    return sa.and_(*(users.c.folded_name.like(_around(word), "/") for word in words))


def mentioning(column: sa.ColumnElement[str], text: str) -> sa.ColumnElement[bool]:
    return sa.and_(sa.true(), *(_has(column, word) for word in _words(text)))


def id_in(text: str) -> int | None:
    found = re.fullmatch(r"\s*#?([0-9]{1,18})\s*", text)
    return int(found[1]) if found else None


def address_in(text: str) -> str:
    """Of `Ada <ada@example.com>` or `mailto:ada@example.com`, as copied from a mail. Other text stays."""
    found = re.search(r"(?i)(?:<(?:mailto:)?|mailto:)([^<>\s]+@[^<>\s]+)", text)
    return found[1] if found else text


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).replace(",", " ").split()[:MOST_WORDS]


def _has(column: sa.ColumnElement[str], word: str) -> sa.ColumnElement[bool]:
    # SQLite ignores the case of ASCII letters only, so the others are tried as words are written.
    spellings = {each.encode().lower(): each for each in (word.lower(), word.title(), word.upper(), word)}
    return sa.or_(*(_Like(column, _around(each)) for each in spellings.values()))


def _around(word: str) -> str:
    return "%" + re.sub("[%_/]", r"/\g<0>", word) + "%"


class _Like(sa.sql.functions.FunctionElement[Any]):
    """`ilike`, without the `lower()` that SQLite does not need and that doubles the time of its scan."""

    inherit_cache = True


@compiles(_Like)
def _like(element: _Like, compiler: sa.sql.compiler.SQLCompiler, **options: Any) -> str:
    column, pattern = (compiler.process(each, **options) for each in element.clauses)
    return f"({column} {'LIKE' if compiler.dialect.name == 'sqlite' else 'ILIKE'} {pattern} ESCAPE '/')"
