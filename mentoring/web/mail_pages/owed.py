"""The mail that a member expects from the jobs: what became of the last, and when the next is due."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.domain.accounts.users import monday_key, weekly_key
from mentoring.domain.reports.contents import WEEK, schedule_key
from mentoring.domain.sessions import REMINDER_WINDOW
from mentoring.domain.tables import report_schedules, sessions
from mentoring.domain.transaction import own_status, owned_by
from mentoring.mail import Entry, Status
from mentoring.mail.log import ENTRIES, read_entries
from mentoring.mail.tables import Row, messages
from scheduler import InvalidSchedule, Scheduler
from scheduler.cron.zones import find_zone

SHOWN = 5
DAY = timedelta(days=1)

_REMINDERS = (
    ("session_day_reminder", "The day's reminder", ("day", "both"), REMINDER_WINDOW + timedelta(hours=23)),
    ("session_reminder", "The reminder", ("hour", "both"), REMINDER_WINDOW),
)
_FATES = {
    Status.QUEUED: ("info", "is waiting to be sent"),
    Status.SENDING: ("info", "is on its way"),
    Status.FAILED: ("bad", "could not be delivered"),
    Status.BOUNCED: ("bad", "bounced"),
    Status.UNCONFIRMED: ("warn", "may or may not have arrived"),
    Status.DROPPED: ("warn", "was dropped"),
    Status.CAPTURED: ("warn", "was captured"),
    Status.HELD: ("warn", "is held"),
}
_m, _s = messages.c, sessions.c


@dataclass(frozen=True)
class Finding:
    tone: str
    label: str
    sentence: str
    message: Entry | None = None


@dataclass(frozen=True)
class Owed:
    connection: AsyncConnection
    scheduler: Scheduler
    user: Row
    at: Callable[[datetime], str]

    async def findings(self) -> list[Finding]:
        now = self.scheduler.clock.now()
        parts = self._reminders(now), self._monday(now), self._reports(now)
        return [finding for part in parts async for finding in part]

    async def _reminders(self, now: datetime) -> AsyncIterator[Finding]:
        if self.user.reminders == "none":
            yield Finding("idle", "Switched off", "This member has chosen to get no reminders.")
        theirs = sessions.select().where(owned_by(sessions, self.user.id))
        recent = theirs.where(_s.starts_at.between(now - DAY, now)).order_by(_s.starts_at.desc())
        ahead = theirs.where(
            _s.starts_at > now, (own_status(sessions) == "scheduled") | (_s.starts_at <= now + DAY)
        )
        past = (await self.connection.execute(recent.limit(SHOWN))).all()
        coming = (await self.connection.execute(ahead.order_by(_s.starts_at).limit(SHOWN))).all()
        for session in [*past[::-1], *coming]:
            for template, name, choices, window in _REMINDERS:
                what = f"{name} of “{session.topic or 'Mentoring'}”, booked for {self.at(session.starts_at)},"
                this_time = f"{template}:{session.id}:{session.starts_at.isoformat()}:%:{self.user.id}"
                mail = await self._latest(f"session-{session.id}", _m.key.like(this_time))
                open_ = session.status == "scheduled" and session.starts_at > now
                # Reopening calls the reminder off, and a new one is owed.
                if mail and not (open_ and mail.outdated and not session.reminded_at):
                    yield self._fate(what, mail)
                elif self.user.reminders in choices and open_:
                    yield await self._reminder(what, session, window, now)
        if not any(session.status == "scheduled" for session in coming):
            yield Finding("idle", "No session", "No session is booked ahead, so no reminder is owed.")

    async def _reminder(self, what: str, session: Row, window: timedelta, now: datetime) -> Finding:
        early = window > REMINDER_WINDOW
        if turn := session.reminded_at or (early and session.day_reminded_at):
            return Finding(
                "idle", "Not owed", f"{what} was not queued when its turn came at {self.at(turn)}."
            )
        if early and self.user.reminders == "both" and session.starts_at <= now + REMINDER_WINDOW:
            return Finding("idle", "Not owed", f"{what} gives way to the hour's.")
        job = await self.scheduler.schedule("session-reminders", connection=self.connection)
        if job is None or job.next_tick is None:
            return _stopped(what, "session-reminders")
        after = max(session.starts_at - window, job.next_tick) - window.resolution
        due = await self.scheduler.next_ticks(job.key, 1, after=after, connection=self.connection)
        if due and due[0] < session.starts_at:
            return self._due(what, due[0], now)
        return Finding("idle", "Too late", f"{what} will not be sent: the job next runs after the start.")

    async def _monday(self, now: datetime) -> AsyncIterator[Finding]:
        if mail := await self._latest(monday_key(self.user.id)):
            yield self._fate(f"The Monday mail of {self.at(mail.queued_at)}", mail)
        if not self.user.monday_mail:
            yield Finding("idle", "Switched off", "The Monday mail is switched off.")
            return
        job = await self.scheduler.schedule("monday-mail", connection=self.connection)
        if job is None or job.next_tick is None:
            yield _stopped("The Monday mail", "monday-mail")
            return
        try:
            local = now.astimezone(find_zone(self.user.timezone))
        except InvalidSchedule as error:
            yield Finding("bad", "Unreadable", f"The Monday mail cannot be timed: {error}")
            return
        six = datetime.combine(local.date() + DAY * (-local.weekday() % 7), time(6), local.tzinfo)
        # The job's runs are a quarter of an hour apart, and it makes up for downtime all that day.
        passed = six + timedelta(minutes=15) <= now and job.next_tick > now
        if (mailed := mail and mail.queued_at >= six) or passed:
            if not mailed:
                rule = "It needs a session that was booked by 06:00, and no report of their own that day."
                yield Finding("idle", "None today", f"No Monday mail was queued today. {rule}")
            six += WEEK
        week = sa.exists().where(
            owned_by(sessions, self.user.id),
            own_status(sessions) == "scheduled",
            _s.starts_at.between(six, six + WEEK),
        )
        if await self.connection.scalar(week.select()):
            unless = "It is left out if a report of their own lists that week on the same day."
            yield self._due("The Monday mail", six, now if job.next_tick < now else six, unless)
        else:
            why = f"no session is booked in the week from {self.at(six)}"
            yield Finding("idle", "Not owed", f"No Monday mail is owed so far: {why}.")

    async def _reports(self, now: datetime) -> AsyncIterator[Finding]:
        if self.user.role == "mentor":
            if mail := await self._latest(weekly_key(self.user.id)):
                yield self._fate(f"The weekly report of {self.at(mail.queued_at)}", mail)
            job = await self.scheduler.schedule("weekly-reports", connection=self.connection)
            if not self.user.weekly_report:
                yield Finding("idle", "Switched off", "The weekly report is switched off.")
            elif job and job.next_tick:
                yield self._due("The weekly report", job.next_tick, now)
            else:
                yield _stopped("The weekly report", "weekly-reports")
        rows = await self.connection.execute(report_schedules.select().filter_by(user_id=self.user.id))
        reports = {schedule_key(row.id): row for row in rows}
        for schedule in await self.scheduler.schedules(reports, connection=self.connection):
            report = reports[schedule.key]
            what = f"The {report.report.replace('_', ' ')} report ({schedule.key})"
            if mail := await self._latest(schedule.key):
                yield self._fate(f"{what} of {self.at(mail.queued_at)}", mail)
            if not report.subscribed:
                yield Finding("idle", "Unsubscribed", f"{what} is switched off by the member.")
            elif schedule.paused:
                yield Finding("warn", "Paused", f"{what} is paused.")
            elif schedule.next_tick is None and not schedule.unreadable:
                yield Finding("idle", "Ended", f"{what} has had its last time.")
            elif schedule.next_tick is None:
                yield Finding("bad", "Unreadable", f"{what} has a schedule that cannot be read.")
            else:
                yield self._due(what, schedule.next_tick, now, "An empty report is not mailed.")

    async def _latest(self, topic: str, *among: sa.ColumnElement[bool]) -> Entry | None:
        # `+ 0` keeps the database on the topic's index, rather than going back through all mail.
        query = ENTRIES.where(_m.topic == topic, *among).order_by((_m.id + 0).desc()).limit(1)
        return next(iter(await self.connection.run_sync(read_entries, query)), None)

    def _fate(self, what: str, mail: Entry) -> Finding:
        if mail.status == Status.SENT and mail.sent_at:
            return Finding("good", "Sent", f"{what} was sent at {self.at(mail.sent_at)}.", mail)
        tone, fate = _FATES[Status(mail.status)]
        return Finding(tone, mail.status.capitalize(), f"{what} {fate}.", mail)

    def _due(self, what: str, due: datetime, now: datetime, unless: str = "") -> Finding:
        if due < now:
            return Finding("warn", "Overdue", f"{what} was due at {self.at(due)}, and its job has not run.")
        return Finding("info", "Not yet due", f"{what} is due at {self.at(due)}. {unless}".strip())


def _stopped(what: str, job: str) -> Finding:
    return Finding("warn", "Stopped", f"{what} waits for the job {job}, which is not running.")
