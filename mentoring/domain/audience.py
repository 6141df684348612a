"""Who gets the mail about a booking, and who does not. Every page and command says it in these words."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from mentoring.domain.tables import users
from mentoring.domain.transaction import Transaction
from mentoring.mail.tables import flags

_u = users.c
_PEOPLE = (
    sa.select(_u.id, _u.role, _u.active, _u.erased_at, flags.c.reason.label("flag"))
    .outerjoin_from(users, flags, flags.c.address == _u.email)
    .order_by(_u.role.desc())
)


async def who_is_told(tx: Transaction, ids: Collection[int]) -> str:
    """Sentences that hold before the action and after it. They name nobody, since notices are logged."""
    people = (await tx.connection.execute(_PEOPLE.where(_u.id.in_(ids)))).all()
    reached = [person for person in people if not _why_not(person)]
    if len({person.role for person in people}) < len(people):
        if reached == people:
            return f"The {len(people)} other people are told by mail."
        told = f"{len(reached) or 'none'} {'is' if len(reached) < 2 else 'are'} told by mail"
        return f"Of the {len(people)} other people, {told}. Anyone deactivated or flagged gets none."
    if len(reached) == 2:
        return "You are both told by mail." if tx.actor.user_id in ids else "Both people are told by mail."
    return " ".join(_sentence(tx, person) for person in people)


async def fate_of(tx: Transaction, what: str, id: int) -> str:
    """A sentence about a mail that has just been queued for one member."""
    why = _why_not((await tx.connection.execute(_PEOPLE.where(_u.id == id))).one())
    return f"{what} will not be sent, since {why}." if why else f"{what} is queued."


def _sentence(tx: Transaction, person: Any) -> str:
    who = "You are" if person.id == tx.actor.user_id else f"The {person.role} is"
    if not (why := _why_not(person)):
        return f"{who} told by mail."
    return f"{who} not told, since {why}." if tx.actor.is_admin else f"{who} not told by mail."


def _why_not(person: Any) -> str | None:
    if not person.active:
        return "they are erased" if person.erased_at else "they are deactivated"
    return person.flag and "their address is flagged"
