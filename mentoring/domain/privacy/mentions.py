"""Takes a member's name out of the mail that others were sent about them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mentoring.domain.accounts.users import User
from mentoring.domain.tables import requests, sessions, users
from mentoring.domain.transaction import Transaction, owned_by
from mentoring.mail import Message

_ROLES = ("mentor", "mentee")
_FREE_TEXT = ("topic", "reason")
"""People write first names and nicknames there, which no search finds."""
_KEYWORDS = ("role", "status", "currency", "kind", "month")
"""Templates compute with these, and a name may be any word."""


@dataclass(frozen=True)
class _Eraser:
    """For the mail of one reader."""

    user: User
    stand_in: str
    names: Collection[str]
    """Each name and address that the member has had in mail."""
    meetings: Mapping[datetime, set[int]]
    """Who is booked with the reader, by the start."""

    def __call__(self, message: Message) -> Message:
        data = message.data
        if "mentor_id" not in data or "mentee_id" not in data:
            return replace(message, data=self._in_lists(data))
        if data[f"{self.user.role}_id"] != self.user.id:
            return message
        # The reader may be a namesake.
        own = {role: data[role] for role in _ROLES if role != self.user.role and role in data}
        gone = {self.user.role: self.stand_in} | ({"meeting_url": None} if self.user.role == "mentor" else {})
        data = self._without(data) | own | gone
        event = message.calendar and replace(
            message.calendar,
            summary=f"Mentoring: {data.get('mentor')} and {data.get('mentee')}",
            url=data.get("meeting_url"),
        )
        return replace(message, data=data, calendar=event)

    def _in_lists(self, value: Any) -> Any:
        """A report lists sessions by the other's name and the time, without an id."""
        if isinstance(value, list):
            return [self._in_lists(each) for each in value]
        if not isinstance(value, Mapping):
            return value
        if not isinstance(name := value.get("other"), str):
            return {key: self._in_lists(each) for key, each in value.items()}
        met = self.meetings.get(value.get("starts_at"), set())  # type: ignore[arg-type]
        if met == {self.user.id} or (name in self.names and (not met or self.user.id in met)):
            return self._without(value) | {"other": self.stand_in}
        return value

    def _without(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            kept = {key: each if key in _KEYWORDS else self._without(each) for key, each in value.items()}
            return kept | {key: "" for key in _FREE_TEXT if key in value}
        if isinstance(value, list):
            return [self._without(each) for each in value]
        if not isinstance(value, str):
            return value
        words = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{words})(?!\w)", lambda _: self.stand_in, value, flags=re.IGNORECASE)


async def remove(tx: Transaction, user: User, stand_in: str) -> None:
    """Call it before `Outbox.forget`, with the member as they were."""
    other = "mentee_id" if user.role == "mentor" else "mentor_id"
    met = sa.union(*(sa.select(t.c[other]).where(owned_by(t, user.id)) for t in (requests, sessions)))
    readers = (
        await tx.connection.execute(sa.select(users.c.id, users.c.email).where(users.c.id.in_(met)))
    ).all()
    addresses, names = await tx.outbox.known_as(tx.connection, user.email)
    names |= {user.name, *addresses}

    def note_name(message: Message) -> Message:
        if message.data.get(f"{user.role}_id") == user.id and (name := message.data.get(user.role)):
            names.add(str(name))
        return message

    await tx.outbox.rewrite(tx.connection, {reader.email: note_name for reader in readers})
    erasers = {}
    for reader in readers:
        meetings: dict[datetime, set[int]] = {}
        booked = sa.select(sessions.c.starts_at, sessions.c[f"{user.role}_id"])
        for starts_at, id in await tx.connection.execute(booked.where(sessions.c[other] == reader.id)):
            meetings.setdefault(starts_at, set()).add(id)
        erasers[reader.email] = _Eraser(user, stand_in, names, meetings)
    await tx.outbox.rewrite(tx.connection, erasers)
