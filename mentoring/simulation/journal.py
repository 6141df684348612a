"""What could be seen from outside the server: what members did, what reached them, and what broke."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

Fault = Literal["deploy", "crash", "database", "smtp", "refusal", "full", "loop", "reports", "clock"]


@dataclass(frozen=True)
class Person:
    id: int
    address: str
    zone: ZoneInfo
    cents_a_minute: int


@dataclass
class Slot:
    """A time for which a session stood, from its booking or move until the next move or its cancellation."""

    starts_at: datetime
    since: datetime
    until: datetime | None = None


class Bill(NamedTuple):
    minutes: int
    cents: int
    at: datetime


@dataclass
class Booking:
    topic: str
    """Unique, so that a mail which quotes it is about this booking."""
    mentor: Person
    mentee: Person
    minutes: int
    slots: list[Slot] = field(default_factory=list)
    started_at: datetime | None = None
    ended_at: datetime | None = None
    """By hand."""
    confirmed: bool = False
    bill: Bill | None = None
    """As the API shows it at the end."""
    corrections: list[Bill] = field(default_factory=list)
    """What the operator said that it should be, and when."""


@dataclass(frozen=True)
class Mail:
    at: datetime
    to: str
    subject: str
    text: str
    lost: bool = False
    """A fault cut it off after the sender had committed to it, so it never arrived."""


class Outage(NamedTuple):
    fault: Fault
    start: datetime
    end: datetime


class Alarm(NamedTuple):
    """A problem that health showed the operator, or with the key `outage`, one that the server recorded."""

    key: str
    start: datetime
    end: datetime


class Execution(NamedTuple):
    schedule: str
    tick: datetime
    attempt: int


class Payout(NamedTuple):
    """An entry that a run with steps has made, with the number that its first step drew."""

    tick: datetime
    what: str
    number: int


@dataclass
class Journal:
    start: datetime
    end: datetime
    mentors: list[Person] = field(default_factory=list)
    """Each gets the weekly report, and has scheduled their week ahead for every day at 06:00."""
    bookings: list[Booking] = field(default_factory=list)
    mails: list[Mail] = field(default_factory=list)
    outages: list[Outage] = field(default_factory=list)
    executions: list[Execution] = field(default_factory=list)
    mentees: list[Person] = field(default_factory=list)
    """Each gets the Monday mail."""
    alarms: list[Alarm] = field(default_factory=list)
    statements: dict[tuple[str, int], int] = field(default_factory=dict)
    """The cents of each month and person, as the statements have them at the end."""
    payouts: list[Payout] = field(default_factory=list)
