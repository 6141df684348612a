"""Mentors and mentees, who do what the API lets them, at random."""

import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from random import Random
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from sqlalchemy.exc import OperationalError

from mentoring.domain import requests, sessions
from mentoring.domain.accounts import users
from mentoring.domain.bookings import NewBooking
from mentoring.domain.fields import Role
from mentoring.domain.money import statement
from mentoring.domain.refusals import Conflict
from mentoring.domain.reports import schedules
from mentoring.simulation.hosting import HOUR, MINUTE, Hosting
from mentoring.simulation.journal import Bill, Booking, Journal, Person, Slot
from mentoring.transactions import write
from scheduler import Clock, Database

T = TypeVar("T")

ZONES = """
    Pacific/Pago_Pago Pacific/Honolulu Pacific/Marquesas America/Anchorage America/Los_Angeles America/Phoenix
    America/Denver America/Mexico_City America/Chicago America/New_York America/Havana America/Santiago
    America/Halifax America/St_Johns America/Sao_Paulo America/Nuuk Atlantic/Azores UTC Europe/London
    Europe/Dublin Africa/Casablanca Africa/Lagos Europe/Paris Europe/Helsinki Africa/Cairo Asia/Jerusalem
    Asia/Beirut Europe/Moscow Asia/Tehran Asia/Dubai Asia/Kolkata Asia/Kathmandu Asia/Shanghai Asia/Tokyo
    Australia/Adelaide Australia/Sydney Australia/Lord_Howe Pacific/Auckland Pacific/Chatham
    Pacific/Kiritimati
"""


class Members:
    def __init__(self, hosting: Hosting, clock: Clock, journal: Journal) -> None:
        self._hosting, self._clock, self._journal = hosting, clock, journal
        self._sessions: dict[int, Booking] = {}

    async def join(self) -> None:
        """A mentor and a mentee in each zone."""
        for number, zone in enumerate(ZONES.split(), 1):
            self._journal.mentees.append(await self._add("mentee", number, zone))
            self._journal.mentors.append(mentor := await self._add("mentor", number, zone))
            daily = schedules.NewSchedule(
                user_id=mentor.id, report="upcoming_sessions", cron="0 6 * * *", timezone=zone
            )
            await self._call(schedules.create, daily)

    async def book(self, number: int, chance: Random) -> None:
        """One booking's life. It goes no further if the server is down or the mentor's time is taken."""
        mentor, mentee = chance.choice(self._journal.mentors), chance.choice(self._journal.mentees)
        booking = Booking(f"Topic {number:06}", mentor, mentee, chance.choice([30, 45, 60, 90]))
        self._journal.bookings.append(booking)
        with suppress(Conflict, sqlite3.OperationalError, OperationalError):
            if session := await self._arrange(booking, chance):
                self._sessions[session.id] = booking
                booking.slots.append(Slot(session.starts_at, self._clock.now()))
                if await self._change_plans(session.id, booking, chance):
                    await self._meet(session.id, booking, chance)
                    await self._complain(session.id, booking, chance)

    async def read_bills(self) -> None:
        for id, booking in self._sessions.items():
            session = await self._call(sessions.get, id)
            if session.billed_at:
                booking.bill = Bill(
                    session.billed_minutes or 0, session.billed_amount or 0, session.billed_at
                )

    async def read_statements(self, database: Database) -> None:
        start = self._journal.start
        days = (start + timedelta(days=n) for n in range((self._clock.now() - start).days + 2))
        for month in sorted(set(map(statement.month_of, days))):
            for side in ("mentor", "mentee"):
                for total in await statement.people(database, month, side):
                    self._journal.statements[month, total.user_id] = total.amount

    async def _add(self, role: Role, number: int, zone: str) -> Person:
        address, cents = f"{role}{number}@example.com", 50 + number
        new = users.NewUser(
            email=address, name=f"{role.title()} {number}", role=role, timezone=zone, hourly_rate=60 * cents
        )
        return Person((await self._call(users.create, new)).id, address, ZoneInfo(zone), cents)

    async def _arrange(self, booking: Booking, chance: Random) -> sessions.Session | None:
        new = NewBooking(
            mentor_id=booking.mentor.id,
            mentee_id=booking.mentee.id,
            starts_at=self._some_time(chance),
            minutes=booking.minutes,
            topic=booking.topic,
        )
        if chance.random() < 0.5:
            return await self._call(sessions.book, new)
        request = await self._call(requests.create, new)
        await self._clock.sleep(chance.uniform(1, 12 * 3600))
        answer = chance.choices(["accept", "decline", "ignore"], [8, 1, 1])[0]
        if answer == "decline":
            await self._call(requests.decline, request.id)
        return await self._call(requests.accept, request.id) if answer == "accept" else None

    async def _change_plans(self, id: int, booking: Booking, chance: Random) -> bool:
        """Whether the session is still on. Half of all changes come after the reminder has fallen due."""
        while (change := chance.choices(["keep", "move", "cancel"], [7, 2, 1])[0]) != "keep":
            slot = booking.slots[-1]
            await self._sleep_until(slot.starts_at - chance.uniform(1, 150) * MINUTE)
            if change == "cancel":
                await self._call(sessions.cancel, id)
                slot.until = self._clock.now()
                return False
            # A second move to one time would be announced in the same words, and pass for a duplicate.
            if (time := self._some_time(chance)) not in [earlier.starts_at for earlier in booking.slots]:
                await self._call(sessions.reschedule, id, sessions.Move(starts_at=time))
                slot.until = self._clock.now()
                booking.slots.append(Slot(time, slot.until))
        return True

    async def _meet(self, id: int, booking: Booking, chance: Random) -> None:
        how = chance.choices(["end", "forget to end", "forget to start", "stay away"], [14, 3, 1, 2])[0]
        await self._sleep_until(booking.slots[-1].starts_at + chance.uniform(0, 5) * MINUTE)
        if how in ("end", "forget to end"):
            await self._call(sessions.start, id)
            booking.started_at = self._clock.now()
        if how == "end":
            await self._clock.sleep(60 * chance.randint(10, booking.minutes + 20))
            await self._call(sessions.end, id)
            booking.ended_at = self._clock.now()
        elif how == "forget to start":
            await self._clock.sleep(chance.uniform(4, 24) * 3600)
            await self._call(sessions.confirm, id)
            booking.confirmed = True

    async def _complain(self, id: int, booking: Booking, chance: Random) -> None:
        """One bill in five is corrected, some more than once, by an operator who clicks twice."""
        while chance.random() < 0.2:
            await self._clock.sleep(chance.uniform(0.1, chance.choice([6, 240])) * 3600)
            # A report that runs late counts a bill as it stands by then, which the audit cannot know.
            if (now := self._clock.now()).weekday() == 4 and 6 <= now.hour < 18:
                continue
            before = await self._call(sessions.get, id)
            minutes, cents = before.billed_minutes or 0, chance.randrange(10_000)
            figure = {"billed_amount": cents}
            if chance.random() < 0.5:
                minutes = chance.randint(0, booking.minutes)
                cents, figure = minutes * booking.mentor.cents_a_minute, {"billed_minutes": minutes}
            correction = sessions.Correction.parse(
                figure | {"reason": f"Complaint {len(booking.corrections)}."}
            )
            await self._call(sessions.correct, id, correction)
            if (minutes, cents) != (before.billed_minutes, before.billed_amount):
                booking.corrections.append(Bill(minutes, cents, self._clock.now()))
            await self._call(sessions.correct, id, correction)

    def _some_time(self, chance: Random) -> datetime:
        """On a five-minute mark; at short notice for one booking in five."""
        time = self._clock.now() + 6 * MINUTE + chance.uniform(0, 2 if chance.random() < 0.2 else 72) * HOUR
        return time.replace(minute=time.minute // 5 * 5, second=0, microsecond=0)

    async def _sleep_until(self, instant: datetime) -> None:
        await self._clock.sleep(max(instant - self._clock.now(), timedelta(seconds=1)).total_seconds())

    async def _call(self, action: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        if self._hosting.server is None:
            raise sqlite3.OperationalError("the simulated server is down")
        async with write(self._hosting.server.platform) as tx:
            return await action(tx, *arguments)
