"""What a job or a request hands to the outbox."""

import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any

import sqlalchemy as sa

from scheduler.cron.zones import find_zone


class Priority(IntEnum):
    URGENT = 0
    NORMAL = 1
    BULK = 2


@dataclass(frozen=True)
class CalendarEvent:
    uid: str
    starts_at: datetime
    ends_at: datetime
    summary: str
    url: str | None = None
    sequence: int = 0
    """Calendars replace the event of the same `uid` only when this has grown."""
    cancelled: bool = False


@dataclass(frozen=True)
class Message:
    key: str
    """Names the occasion and the person. A key is mailed once, ever."""
    recipient: str
    template: str
    data: Mapping[str, Any]
    """JSON values and aware datetimes."""
    _: KW_ONLY
    name: str = ""
    timezone: str = "UTC"
    priority: Priority = Priority.NORMAL
    expires_at: datetime | None = None
    owed_since: datetime | None = None
    """When a job could first have queued this. If that is before a restore, it may have gone already."""
    topic: str | None = None
    unsubscribe_url: str | None = None
    secrets: Mapping[str, str] | None = None
    """Template data that no log or preview shows, and that is wiped when the mail leaves the queue."""
    calendar: CalendarEvent | None = None
    critical: bool = False
    """Two failed attempts make a critical problem."""
    pinned: bool = False
    """It stays with this address, even if its recipient changes theirs."""


HIDDEN = "[hidden]"


def pack(message: Message) -> str:
    """All that rendering needs, with a placeholder for each secret."""
    body = {
        "data": {**message.data, **dict.fromkeys(message.secrets or (), HIDDEN)},
        "name": message.name,
        "timezone": find_zone(message.timezone).key,
        "unsubscribe_url": message.unsubscribe_url,
        "calendar": message.calendar and vars(message.calendar),
    }
    return json.dumps(body, default=_pack_instant)


def unpack(row: sa.Row[*tuple[Any, ...]]) -> Message:
    body = json.loads(row.body, object_hook=_unpack_instant)
    calendar = body.pop("calendar")
    return Message(
        row.key,
        row.recipient,
        row.template,
        secrets=row.secrets,
        calendar=calendar and CalendarEvent(**calendar),
        **body,
    )


def _pack_instant(value: object) -> dict[str, str]:
    if not isinstance(value, datetime) or value.tzinfo is None:
        raise ValueError(f"a mail's data cannot hold {value!r}: use JSON values and datetimes with a zone")
    return {"$instant": value.isoformat()}


def _unpack_instant(value: dict[str, Any]) -> object:
    return datetime.fromisoformat(value["$instant"]) if "$instant" in value else value
