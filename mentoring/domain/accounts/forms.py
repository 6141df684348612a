"""The member page's forms that have acted. A row commits with its action, so a second sending finds it."""

from dataclasses import dataclass
from datetime import timedelta

from mentoring.domain.accounts import tokens
from mentoring.domain.refusals import Conflict
from mentoring.domain.tables import forms
from mentoring.domain.transaction import Transaction
from scheduler.database import insert

KEPT = tokens.LIFETIMES["sign_in"]
"""So a form never derives a sign-in that exists already."""
SECOND_TAP = timedelta(minutes=15)
"""For so long, a form that signed a browser in does so again."""
STILL_NEWS = timedelta(minutes=1)
"""For so long, a second sending gets the first one's notice. After that it may no longer be true."""


@dataclass(frozen=True)
class Form:
    """One form of one showing of a page, as it was filled in."""

    key: str
    outcome: str
    """Where the browser goes once it has acted."""
    notice: str
    """What the page there says, unless the action has more to `say`. It names nobody, since it is stored."""
    sign_in: str
    """The token, if it signs someone in. Every sending derives the same, so it need not be stored."""

    async def claim(self, tx: Transaction) -> None:
        """A rival's claim is waited for, and counts only if it commits."""
        row = {"key": self.key, "outcome": self.outcome, "notice": self.notice, "expires_at": tx.now + KEPT}
        claim = insert(tx.connection, forms).values(row).on_conflict_do_nothing().returning(forms.c.key)
        if not await tx.connection.scalar(claim):
            raise Conflict("this form has been sent already").plainly("You have sent this already.")


@dataclass(frozen=True)
class Acted:
    outcome: str
    notice: str
    age: timedelta


async def say(tx: Transaction, key: str, notice: str) -> None:
    await tx.connection.execute(forms.update().where(forms.c.key == key).values(notice=notice))


async def acted(tx: Transaction, key: str) -> Acted | None:
    row = (await tx.connection.execute(forms.select().where(forms.c.key == key))).first()
    return Acted(row.outcome, row.notice, tx.now - (row.expires_at - KEPT)) if row else None
