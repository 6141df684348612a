"""Takes words out of the errors and alerts that are stored, as when a person asks to be erased."""

from collections.abc import Callable, Collection

import sqlalchemy as sa

from .tables import forms, incidents, runs

_TEXTS = ((runs, ("error", "stack", "note")), (incidents, ("summary", "advice")), (forms, ("notice",)))


def redact(connection: sa.Connection, words: Collection[str], clean: Callable[[str], str]) -> None:
    if isinstance(words, str):
        raise TypeError("words is one string: use a list, as in ['ada@example.com']")
    for table, names in _TEXTS if words else ():
        found = sa.or_(*(table.c[name].icontains(word, autoescape=True) for name in names for word in words))
        for id, *texts in connection.execute(sa.select(table.c.id, *table.c[names]).where(found)).all():
            cleaned = {name: text and clean(text) for name, text in zip(names, texts, strict=True)}
            connection.execute(table.update().where(table.c.id == id).values(cleaned))
