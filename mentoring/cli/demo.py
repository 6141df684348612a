"""Sample data that gives each job something to do, and schedules that show it within seconds."""

import shlex
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from secrets import token_hex

import sqlalchemy as sa

from mentoring.config.environment import load_settings, read_variables
from mentoring.domain import requests, sessions, tables
from mentoring.domain.accounts import users
from mentoring.domain.bookings import NewBooking
from mentoring.domain.reports import schedules
from mentoring.domain.transaction import Transaction
from mentoring.settings import Settings
from mentoring.transactions import write
from mentoring.wiring import Platform
from scheduler import AlreadyRunning

CRONS = {
    "CRON_HEARTBEAT": "0/15 * * * * *",
    "CRON_SESSION_REMINDERS": "2/15 * * * * *",
    "CRON_EXPIRE_REQUESTS": "4/15 * * * * *",
    "CRON_AUTO_END_SESSIONS": "6/15 * * * * *",
    "CRON_PURGE_TOKENS": "8/15 * * * * *",
    "CRON_WEEKLY_REPORTS": "10/30 * * * * *",
}
MENTOR = {"role": "mentor", "hourly_rate": 9000, "meeting_url": "https://meet.example.com/mentoring"}
PEOPLE = (
    {"name": "Amara Okafor", "timezone": "Europe/London", "currency": "GBP", **MENTOR},
    {"name": "Kenji Mori", "timezone": "Asia/Tokyo", "currency": "USD", **MENTOR},
    {"name": "Lucia Herrera", "timezone": "America/Mexico_City", "role": "mentee"},
    {"name": "Ravi Menon", "timezone": "Asia/Kolkata", "role": "mentee"},
)
HOUR = timedelta(hours=1)


def demo_settings(folder: Path, url: str) -> Settings:
    """Only the log's settings are taken over: the rest may name the real database, mail server or tokens."""
    log = {name: value for name, value in read_variables().items() if name.startswith("LOG_")}
    return load_settings({"DATA_DIR": str(folder), "BASE_URL": url, "LEASE": "15", **CRONS, **log})


def welcome(platform: Platform) -> str:
    settings = platform.context.settings
    history = shlex.join([sys.executable, "-m", "mentoring", "history"])  # `mentoring` may not be on the PATH
    return (
        f"\nDashboard:  {settings.base_url}/scheduler/sign-in#token={platform.admin_token}\n"
        f"Members:    {settings.base_url}/account/ (ask for a link for lucia@example.com)\n"
        f"Mail:       {settings.data_dir / 'Maildir' / 'new'}\n"
        f"Commands:   MENTORING_DATA_DIR={settings.data_dir.name} {history}\n"
    )


async def queue_first_runs(platform: Platform) -> None:
    for variable in CRONS:
        # The last demo may have been killed with a run still going.
        with suppress(AlreadyRunning):
            await platform.scheduler.run_now(variable.removeprefix("CRON_").lower().replace("_", "-"))


async def add_samples(platform: Platform) -> None:
    """Every start adds its own people, so that the jobs have work again and nobody is double-booked."""
    async with write(platform) as tx:
        amara, kenji, lucia, ravi = await _add_people(_earlier(tx, hours=24 * 30))

        def booking(mentor: int, mentee: int, hours_ahead: float, topic: str) -> NewBooking:
            starts_at = (tx.now + hours_ahead * HOUR).replace(second=0, microsecond=0)
            return NewBooking(mentor_id=mentor, mentee_id=mentee, starts_at=starts_at, topic=topic)

        await sessions.book(tx, booking(amara, lucia, 0.75, "Preparing for a design interview"))
        await sessions.book(tx, booking(kenji, ravi, 50, "Leading a first project"))
        await requests.create(_earlier(tx, hours=49), booking(amara, ravi, 72, "Reviewing a CV"))
        await requests.create(tx, booking(kenji, lucia, 96, "Negotiating an offer"))

        forgotten = await sessions.book(_earlier(tx, hours=24), booking(kenji, ravi, -4, "Giving feedback"))
        await sessions.start(_earlier(tx, hours=4), forgotten.id)
        for mentor, mentee, hours in ((amara, lucia, 26), (amara, ravi, 50), (kenji, lucia, 74)):
            held = await sessions.book(
                _earlier(tx, hours=100), booking(mentor, mentee, -hours, "Career plans")
            )
            await sessions.start(_earlier(tx, hours), held.id)
            await sessions.end(_earlier(tx, hours - 0.75), held.id)

        week_ahead = {"user_id": amara, "report": "upcoming_sessions", "cron": "0 6 * * MON"}
        await schedules.create(tx, schedules.NewSchedule.model_validate(week_ahead))

        expired = [
            {"hash": token_hex(32), "kind": kind, "user_id": lucia, "expires_at": tx.now - 48 * HOUR}
            for kind in ("magic_link", "email_verification", "password_reset")
        ]
        await tx.connection.execute(tables.tokens.insert(), expired)


async def _add_people(tx: Transaction) -> list[int]:
    taken = await tx.connection.scalar(sa.select(sa.func.max(tables.users.c.id)))
    ids = []
    for person in PEOPLE:
        email = f"{str(person['name']).split()[0].lower()}{taken or ''}@example.com"
        ids.append((await users.create(tx, users.NewUser.model_validate({**person, "email": email}))).id)
    return ids


def _earlier(tx: Transaction, hours: float) -> Transaction:
    return replace(tx, now=tx.now - hours * HOUR)
