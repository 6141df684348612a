"""The one rule for whether a mail is out of date: for sending, resending and releasing alike."""

from collections.abc import Callable
from datetime import datetime

import sqlalchemy as sa

from mentoring.mail.tables import Row

Review = Callable[[sa.Connection, Row, datetime], str | None]
"""Compares a row of the log with what it is about, and says why it is no longer true."""

EXPIRED = "It has expired."


def why_outdated(connection: sa.Connection, row: Row, now: datetime, review: Review | None) -> str | None:
    if row.outdated not in (None, EXPIRED):
        return sentence(row.outdated)
    if row.has_secrets and row.forward_to and not row.pinned:
        return "Its link was for an address that has been changed since."
    if review and (reason := review(connection, row, now)):
        return reason
    return EXPIRED if row.outdated or (row.expires_at and row.expires_at <= now) else None


def sentence(reason: str) -> str:
    return f"{reason[:1].upper()}{reason[1:].removesuffix('.')}."
