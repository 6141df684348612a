"""Rate limits. They are counted in the database, so they hold across processes and restarts."""

from dataclasses import dataclass
from datetime import timedelta
from math import ceil

import sqlalchemy as sa

from mentoring.domain.refusals import TooMany
from mentoring.domain.tables import throttles
from mentoring.domain.tokens import digest
from mentoring.domain.transaction import Transaction
from scheduler.database import insert

WINDOW = timedelta(minutes=15)
"""It opens at a subject's first hit."""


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
            raise TooMany(f"too many {self.what}; try again in {ceil(seconds / 60)} min", seconds)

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
