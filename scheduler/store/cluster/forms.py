"""The dashboard's forms that were sent lately. The primary key lets one sending of each act."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from ...database import insert
from ...records import Row
from ..tables import forms

KEPT = timedelta(days=1)

f = forms.c


def take(connection: sa.Connection, form: str, now: datetime) -> Row | None:
    """None if this sending is the one to act, and otherwise the row of the one that was first."""
    connection.execute(forms.delete().where(f.sent_at < now - KEPT))
    new = insert(connection, forms).values(id=form, sent_at=now).on_conflict_do_nothing().returning(f.id)
    while not connection.scalar(new):
        if first := connection.execute(forms.select().where(f.id == form)).first():
            return first
    return None


def answer(connection: sa.Connection, form: str, notice: str, leads_to: str) -> None:
    connection.execute(forms.update().where(f.id == form).values(notice=notice, leads_to=leads_to))


def give_back(connection: sa.Connection, form: str) -> None:
    connection.execute(forms.delete().where(f.id == form))
