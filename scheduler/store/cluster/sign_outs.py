"""The dashboard's sign-ins that were ended before their time."""

from collections.abc import Mapping
from datetime import datetime

import sqlalchemy as sa

from ...database import insert
from ..tables import sign_outs

ALWAYS_KEPT = 1_000
"""So that a clock that is far ahead for a while revives no sign-in."""

o = sign_outs.c
_FIND = sa.select(o.digest).where(o.digest == sa.bindparam("digest"))


def has_ended(connection: sa.Connection, digest: str) -> bool:
    return connection.scalar(_FIND, {"digest": digest}) is not None


def end(connection: sa.Connection, expiries: Mapping[str, datetime], now: datetime) -> None:
    rows = [{"digest": digest, "expires_at": at} for digest, at in expiries.items()]
    connection.execute(insert(connection, sign_outs).on_conflict_do_nothing(), rows)
    latest = sa.select(o.digest).order_by(o.expires_at.desc()).limit(ALWAYS_KEPT)
    connection.execute(sign_outs.delete().where(o.expires_at < now, o.digest.not_in(latest)))
