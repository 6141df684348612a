"""Takes a person out of the log. Keys stay, so that nothing is sent twice."""

from collections.abc import Callable
from hashlib import sha256

import sqlalchemy as sa

from mentoring.mail.message import Message, pack, unpack
from mentoring.mail.moves import earlier_addresses, owned_by
from mentoring.mail.tables import WAITING, attempts, dropped, flags, messages, moves

NOBODY = "erased@erased.invalid"
ERASED = "Its recipient was erased."

_m = messages.c


def known_as(connection: sa.Connection, address: str) -> tuple[set[str], set[str]]:
    rows = connection.execute(messages.select().where(owned_by(address)))
    names = {unpack(row).name for row in rows if row.body} - {""}
    return {address, *earlier_addresses(connection, address)}, names


def forget(connection: sa.Connection, address: str) -> set[str]:
    """Returns the Message-IDs of the person's mail."""
    theirs = owned_by(address)
    rows = connection.execute(sa.select(_m.id, _m.key, _m.message_id).where(theirs).with_for_update()).all()
    for row in rows:
        if "@" in row.key:
            connection.execute(messages.update().where(_m.id == row.id).values(key=_disguised(row.key)))
    connection.execute(attempts.delete().where(attempts.c.message.in_(sa.select(_m.id).where(theirs))))
    waiting = _m.status.concat("").in_(WAITING)
    connection.execute(messages.update().where(theirs, waiting).values(dropped(ERASED)))
    wiped = dict.fromkeys(("forward_to", "body", "secrets"))
    connection.execute(
        messages.update()
        .where(theirs)
        .values(recipient=NOBODY, reason=ERASED, outdated=ERASED, dismissed=True, overruled=False, **wiped)
    )
    # An earlier address may be somebody else's by now.
    earlier = earlier_addresses(connection, address)
    vacant = [
        address,
        *(old for old in earlier if not connection.scalar(sa.exists().where(owned_by(old)).select())),
    ]
    connection.execute(flags.delete().where(flags.c.address.in_(vacant)))
    connection.execute(moves.delete().where(moves.c.present == address))
    return {row.message_id for row in rows}


def rewrite(connection: sa.Connection, address: str, change: Callable[[Message], Message]) -> set[str]:
    """Returns the Message-IDs of the mail that changed."""
    changed = set()
    for row in connection.execute(
        messages.select().where(owned_by(address), _m.body.concat("").is_not(None))
    ).all():
        if (new := change(old := unpack(row))) != old:
            unpruned = messages.update().where(_m.id == row.id, _m.body.is_not(None))
            connection.execute(unpruned.values(body=pack(new)))
            changed.add(row.message_id)
    return changed


def was_forgotten(connection: sa.Connection, key: str) -> bool:
    """Whether this key, which may hold an address, is in the log in disguise."""
    return "@" in key and bool(connection.scalar(sa.exists().where(_m.key == _disguised(key)).select()))


def _disguised(key: str) -> str:
    return f"erased:{sha256(key.encode()).hexdigest()}"
