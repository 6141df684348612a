"""Takes an erased member out of free text that is not their own: others' topics, errors and alerts."""

import re
from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from mentoring.domain.tables import entries, operations, requests, sessions, users
from mentoring.domain.transaction import Transaction
from mentoring.mail import Message
from mentoring.mail.tables import flags

_PLACES = (
    (requests, ("topic",)),
    (sessions, ("topic",)),
    (entries, ("topic", "reason")),
    (operations, ("subject", "detail")),
    (flags, ("reason",)),
)


async def remove(tx: Transaction, names: Set[str], addresses: Set[str], stand_in: str) -> None:
    """Call it once the member has lost their name. One that is a single word, or another's too, stays."""
    shared = set(await tx.connection.scalars(sa.select(users.c.name).where(users.c.name.in_(names))))
    words = sorted({name for name in names - shared if " " in name} | addresses, key=len, reverse=True)
    # Neither ada@example.com.au nor x.ada@example.com is ada@example.com.
    pattern = re.compile(
        rf"(?<!\w)(?<!\w[.+-])(?:{'|'.join(map(re.escape, words))})(?![.-]?\w)", re.IGNORECASE
    )

    def clean(text: Any) -> Any:
        return pattern.sub(stand_in, text) if isinstance(text, str) else text

    await tx.scheduler.redact(words, clean, connection=tx.connection)
    readers: set[int] = set()
    for table, columns in _PLACES:
        (key,) = table.primary_key
        found = sa.or_(
            *(table.c[name].icontains(word, autoescape=True) for name in columns for word in words)
        )
        for row in (await tx.connection.execute(table.select().where(found))).mappings().all():
            cleaned = {name: clean(row[name]) for name in columns}
            await tx.connection.execute(table.update().where(key == row[key.name]).values(cleaned))
            readers |= {row[name] for name in ("mentor_id", "mentee_id") if name in row}

    def within(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {
                key: clean(each) if key in ("topic", "reason") else within(each)
                for key, each in value.items()
            }
        return [within(each) for each in value] if isinstance(value, list) else value

    def without(message: Message) -> Message:
        event = message.calendar and replace(message.calendar, summary=clean(message.calendar.summary))
        return replace(message, data=within(message.data), calendar=event)

    emails = await tx.connection.scalars(sa.select(users.c.email).where(users.c.id.in_(readers)))
    await tx.outbox.rewrite(tx.connection, dict.fromkeys(emails, without))
