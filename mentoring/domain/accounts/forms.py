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


@dataclass(frozen=True)
class Form:
    """One form of one showing of a page, as it was filled in."""

    key: str
    outcome: str
    """Where the browser goes once it has acted."""
    sign_in: str
    """The token, if it signs someone in. Every sending derives the same, so it need not be stored."""

    async def claim(self, tx: Transaction) -> None:
        """A rival's claim is waited for, and counts only if it commits."""
        row = {"key": self.key, "outcome": self.outcome, "expires_at": tx.now + KEPT}
        claim = insert(tx.connection, forms).values(row).on_conflict_do_nothing().returning(forms.c.key)
        if not await tx.connection.scalar(claim):
            raise Conflict("this form has been sent already").plainly("You have sent this already.")


@dataclass(frozen=True)
class Acted:
    outcome: str
    just_now: bool


async def acted(tx: Transaction, key: str) -> Acted | None:
    row = (await tx.connection.execute(forms.select().where(forms.c.key == key))).first()
    return Acted(row.outcome, tx.now < row.expires_at - KEPT + SECOND_TAP) if row else None
