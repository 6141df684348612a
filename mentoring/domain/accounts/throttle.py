"""Rate limits. They are counted in the database, so they hold across processes and restarts."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.domain.accounts.tokens import digest
from mentoring.domain.refusals import TooMany
from mentoring.domain.tables import throttles
from mentoring.domain.transaction import Transaction
from scheduler.database import insert

WINDOW = timedelta(minutes=15)
"""It opens at a subject's first hit."""
REFUSALS_KEPT = timedelta(days=7)


@dataclass(frozen=True)
class Limit:
    what: str
    most: int

    async def count(self, tx: Transaction, subject: object) -> None:
        """Raises `TooMany` past the limit. A hit counts only if the transaction commits."""
        t, end = throttles.c, sa.literal(tx.now + WINDOW, throttles.c.expires_at.type)
        # A window that ends too far ahead was dated by a clock which has since been set back.
        is_open = (t.expires_at > tx.now) & (t.expires_at <= tx.now + 2 * WINDOW)
        again = {
            "hits": sa.case((is_open, t.hits + 1), else_=1),
            "expires_at": sa.case((is_open, t.expires_at), else_=end),
        }
        first = insert(tx.connection, throttles).values(key=self._key(subject), hits=1, expires_at=end)
        hit = first.on_conflict_do_update(index_elements=["key"], set_=again).returning(throttles)
        row = (await tx.connection.execute(hit)).one()
        if row.hits > self.most:
            seconds = ceil((row.expires_at - tx.now).total_seconds())
            wait = f"in {ceil(seconds / 60)} min"
            raise TooMany(f"too many {self.what}; try again {wait}", seconds, self.what).plainly(
                f"There have been too many {self.what}. Try again {wait}."
            )

    async def forget(self, tx: Transaction, subject: object) -> None:
        await tx.connection.execute(throttles.delete().where(throttles.c.key == self._key(subject)))

    def _key(self, subject: object) -> str:
        return digest(f"{self.what}:{subject}")


LINKS_TO_ADDRESS = Limit("links asked for this address", 5)
LINKS_FROM_CLIENT = Limit("links asked for from your network", 30)
GUESSES_AT_ADDRESS = Limit("passwords tried for this address", 10)
ATTEMPTS_FROM_CLIENT = Limit("attempts to sign in from your network", 60)
BOOKINGS_BY_MEMBER = Limit("requests and moves", 30)
"""Each of these mails somebody else."""
_REFUSALS_FROM_CLIENT = Limit("refusals noted from one network", 100)
"""Or a client that is past its limit could still fill the table, with a row for each address it names."""


@dataclass(frozen=True)
class RefusedLinks:
    """Links that one limit kept from an address."""

    why: str
    count: int
    last_at: datetime


async def note_refused_link(tx: Transaction, email: str, network: str, refusal: TooMany) -> None:
    """For the operator who is asked why no link came. The row holds the address only as a hash."""
    with suppress(TooMany):
        await _REFUSALS_FROM_CLIENT.count(tx, network)
        t, end = throttles.c, tx.now + REFUSALS_KEPT
        key = _refusal_key(refusal.what, email)
        first = insert(tx.connection, throttles).values(key=key, hits=1, expires_at=end)
        again = {"hits": sa.case((t.expires_at > tx.now, t.hits + 1), else_=1), "expires_at": end}
        await tx.connection.execute(first.on_conflict_do_update(index_elements=["key"], set_=again))


async def refused_links(connection: AsyncConnection, email: str, now: datetime) -> list[RefusedLinks]:
    """Each is forgotten a week after its last."""
    causes = {
        _refusal_key(LINKS_TO_ADDRESS.what, email): "too many links were asked for this address",
        _refusal_key(LINKS_FROM_CLIENT.what, email): "too many links were asked for from the same network",
    }
    query = throttles.select().where(throttles.c.key.in_(causes), throttles.c.expires_at > now)
    rows = await connection.execute(query.order_by(throttles.c.expires_at.desc()))
    return [RefusedLinks(causes[row.key], row.hits, row.expires_at - REFUSALS_KEPT) for row in rows]


def _refusal_key(what: str, email: str) -> str:
    return digest(f"refused:{what}:{email}")
