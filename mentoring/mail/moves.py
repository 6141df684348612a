"""Changes of address. The log keeps where a mail went, and beside it where its recipient is now."""

import sqlalchemy as sa

from mentoring.mail.tables import WAITING, messages, moves
from scheduler.database import insert

_m = messages.c

follows = _m.forward_to.is_not(None) & ~_m.pinned & ~_m.has_secrets
"""The message goes to another address from now on. A secret is for the address that it was written to."""


def readdress(connection: sa.Connection, old: str, new: str) -> None:
    theirs = messages.update().where(owned_by(old))
    connection.execute(theirs.values(forward_to=sa.func.nullif(new, _m.recipient)))
    forward(connection, _m.forward_to == new, _m.status.concat("").in_(WAITING))
    earlier = {old, *earlier_addresses(connection, old)} - {new}
    connection.execute(moves.delete().where(moves.c.present == old))
    rows = [{"earlier": address, "present": new} for address in earlier]
    connection.execute(insert(connection, moves).on_conflict_do_nothing(), rows)


def forward(connection: sa.Connection, *among: sa.ColumnElement[bool]) -> None:
    """Turn messages to their recipients' present addresses. The old one's refusals no longer delay them."""
    turned = {"recipient": _m.forward_to, "forward_to": None, "retry_at": None}
    connection.execute(messages.update().where(*among, follows).values(turned))


def owned_by(address: str) -> sa.ColumnElement[bool]:
    """All mail to whoever has this address now, and none to someone who had it before."""
    return (_m.forward_to == address) | ((_m.recipient == address) & _m.forward_to.is_(None))


def earlier_addresses(connection: sa.Connection, address: str) -> list[str]:
    return sorted(connection.scalars(sa.select(moves.c.earlier).where(moves.c.present == address)))


def later_addresses(connection: sa.Connection, address: str) -> list[str]:
    return sorted(connection.scalars(sa.select(moves.c.present).where(moves.c.earlier == address)))


def found_by(connection: sa.Connection, address: str) -> sa.ColumnElement[bool]:
    """What a search shows: all mail to anyone who has or had this address."""
    people = [address, *later_addresses(connection, address)]
    return sa.or_(_m.recipient == address, *map(owned_by, people))
