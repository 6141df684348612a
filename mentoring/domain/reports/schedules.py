"""Members' report schedules.

The timing and the pause live only in the scheduler's row, and change in the same commit as ours. Ours says
whether the member wants the report, so that no operator's Resume can subscribe them again.
"""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import Field

from mentoring.domain.accounts import users as members
from mentoring.domain.accounts.users import User, UserChange
from mentoring.domain.fields import Change, Id, Input, Keyword, OneLine, Record, Zone, unchanged
from mentoring.domain.refusals import Conflict, Invalid, NotFound
from mentoring.domain.reports import delivery, unreported
from mentoring.domain.reports.contents import schedule_key
from mentoring.domain.reports.limits import check_cron
from mentoring.domain.reports.mondays import ticks_on_mondays
from mentoring.domain.tables import report_schedules, users
from mentoring.domain.transaction import Page, Transaction
from scheduler import Cron, InvalidSchedule, Schedule
from scheduler.cron.zones import find_zone

JOB = "scheduled-report"
RECENT_RUNS = 75
FORTNIGHT = timedelta(weeks=2)

Report = Annotated[Literal["summary", "upcoming_sessions"], Keyword]
CronLine = Annotated[str, Field(max_length=200), OneLine]


class NewSchedule(Input):
    user_id: Id | None = Field(None, description="A member may leave it out.")
    report: Report
    cron: CronLine
    timezone: Zone | None = Field(None, description="By default the user's, as it is now.")
    enabled: bool = True
    fortnightly: bool = Field(default=False, description="Every second time of a weekly cron, from its next.")


class ScheduleChange(Change):
    report: Report = unchanged()
    cron: CronLine = unchanged()
    timezone: Zone = unchanged()
    enabled: bool = unchanged()
    fortnightly: bool = unchanged()


class SchedulePage(Page):
    user_id: Id | None = None


class Subscription(Record):
    """The half of a report schedule that is in our own table."""

    id: int
    user_id: int
    report: Report
    subscribed: bool = Field(description="False if the member has switched it off, and not an operator.")
    reported_until: datetime

    @property
    def key(self) -> str:
        return schedule_key(self.id)


class ReportSchedule(Subscription):
    cron: str = Field(description="Empty for an interval that an operator has set.")
    timezone: str
    enabled: bool
    fortnightly: bool
    description: str
    next_tick: datetime | None


class ReportRun(Record):
    tick: datetime
    status: str
    attempt: int
    mailed: bool = Field(description="It queued a mail, which has not been dropped or refused.")
    mail: str | None = Field(None, exclude=True, description="That mail's status, for the member's page.")
    reason: str | None = Field(None, description="Why a run that succeeded sent nothing.")


class ScheduleActivity(Record):
    next_ticks: list[datetime] = Field(
        description="The next five, in the schedule's zone. Empty while it is off."
    )
    runs: list[ReportRun] = Field(description="Newest first.")


async def create(tx: Transaction, new: NewSchedule) -> ReportSchedule:
    """Schedule a report. It is first sent at the next tick."""
    user_id = new.user_id or tx.actor.user_id
    if user_id is None:
        raise Invalid(user_id="this field is required")
    tx.actor.must_be(user_id, "that user")
    try:
        # The lock makes two creations take turns at the count.
        user = await tx.get(User, users, user_id, lock=True)
    except NotFound as error:
        raise Invalid(user_id=str(error)) from None
    most = tx.settings.max_schedules
    count = await tx.connection.scalar(
        sa.select(sa.func.count()).where(report_schedules.c.user_id == user_id)
    )
    if (count or 0) >= most:
        raise Conflict(
            f"a member may have at most {most} report schedules; edit or delete one of them"
        ).plainly(f"You can have at most {most} reports. Edit or delete one of them.")
    check_cron(new.cron, tx.settings.max_cron_fields, tx.settings.min_schedule_interval)
    timezone = new.timezone or user.timezone
    subscription = {"report": new.report, "subscribed": new.enabled or tx.actor.is_admin}
    row = await tx.insert(
        Subscription, report_schedules, user_id=user_id, reported_until=tx.now, **subscription
    )
    start = _first_of_fortnight(new.cron, timezone, tx.now) if new.fortnightly else None
    return _join(row, await _put(tx, row, new.cron, timezone, start, paused=not new.enabled))


async def get(tx: Transaction, id: int) -> ReportSchedule:
    """Show a report schedule."""
    return await _find(tx, id, lock=False)


async def listing(tx: Transaction, page: SchedulePage) -> list[ReportSchedule]:
    """List report schedules."""
    return await _with_timing(tx, await tx.page(Subscription, report_schedules, page))


async def activity(tx: Transaction, id: int) -> ScheduleActivity:
    """Show a report schedule's next five times and its recent runs."""
    return await activity_of(tx, await get(tx, id), RECENT_RUNS)


async def activity_of(tx: Transaction, schedule: ReportSchedule, most_runs: int) -> ScheduleActivity:
    coming = (
        await tx.scheduler.next_ticks(schedule.key, connection=tx.connection) if schedule.next_tick else []
    )
    ticks = [tick.astimezone(find_zone(schedule.timezone)) for tick in coming]
    history = await tx.scheduler.history(schedule=schedule.key, limit=most_runs, connection=tx.connection)
    mail = await delivery.mail_of(tx, schedule.key, history)
    runs = [
        ReportRun(
            tick=run.tick,
            status=run.status,
            attempt=run.attempt,
            mailed=run.metrics.get("reports") == 1 and mail.get(run.id) not in delivery.LOST,
            mail=mail.get(run.id),
            reason=delivery.LOST.get(mail.get(run.id), run.metrics.get("reason")),
        )
        for run in history
    ]
    return ScheduleActivity(next_ticks=ticks, runs=runs)


async def update(tx: Transaction, id: int, change: ScheduleChange) -> ReportSchedule:
    """Edit a report schedule, or switch it off or on. An edit never sends a report at once."""
    if change.enabled is False:
        await _spare_monday_mail(tx, id)
    old = await _find(tx, id, lock=True)
    new = old.model_copy(update=change.given())
    try:
        await _retime(tx, old, new)
        if change.enabled is not None:
            await (tx.scheduler.resume if new.enabled else tx.scheduler.pause)(
                old.key, connection=tx.connection
            )
    except InvalidSchedule as error:
        raise Invalid(cron=str(error)).plainly("That report's time cannot be used. Choose it anew.") from None
    if not new.enabled:
        await tx.outbox.drop(tx.connection, old.key, "the report was switched off")
    if change.enabled or (change.enabled is False and not tx.actor.is_admin):
        await tx.update(Subscription, report_schedules, id, subscribed=change.enabled)
    if new.report != old.report:
        await unreported.clear(tx, old.key)
        await tx.update(Subscription, report_schedules, id, report=new.report, reported_until=tx.now)
    return await get(tx, id)


async def delete(tx: Transaction, id: int) -> None:
    """Delete a report schedule. It sends nothing more, even if a run or a mail was queued."""
    await _spare_monday_mail(tx, id)
    key = (await tx.get(Subscription, report_schedules, id, lock=True)).key
    await tx.scheduler.delete_schedule(key, connection=tx.connection)
    await tx.outbox.drop(tx.connection, key, "the report was deleted")
    await unreported.clear(tx, key)
    await tx.connection.execute(report_schedules.delete().where(report_schedules.c.id == id))


async def holds_back_monday_mail(tx: Transaction, id: int) -> bool:
    """Whether the member would begin to get the Monday mail if this report stopped."""
    row = await tx.get(Subscription, report_schedules, id)
    user = await tx.get(User, users, row.user_id)
    timing = await tx.scheduler.schedule(row.key, connection=tx.connection)
    return bool(
        row.subscribed and user.monday_mail and timing and ticks_on_mondays(timing, user.timezone, tx.now)
    )


async def _spare_monday_mail(tx: Transaction, id: int) -> None:
    """Call it before locking the report, since erasure locks the member first."""
    if not tx.actor.is_admin and await holds_back_monday_mail(tx, id):
        await members.update(tx, tx.actor.member_id, UserChange(monday_mail=False))


async def _retime(tx: Transaction, old: ReportSchedule, new: ReportSchedule) -> None:
    """A timing that is not edited stays as it is, whatever an operator has made of it."""
    if (new.cron, new.timezone, new.fortnightly) == (old.cron, old.timezone, old.fortnightly):
        return
    if not (new.cron or old.cron or new.fortnightly):
        await tx.scheduler.reschedule(old.key, timezone=new.timezone, connection=tx.connection)
        return
    if not new.cron:
        raise Invalid(cron="this field is required, as in '0 6 * * MON'")
    if new.cron != old.cron:
        check_cron(new.cron, tx.settings.max_cron_fields, tx.settings.min_schedule_interval)
    # An edit of the time keeps the week.
    since = max(tx.now, old.next_tick - FORTNIGHT / 4) if old.fortnightly and old.next_tick else tx.now
    start = _first_of_fortnight(new.cron, new.timezone, since) if new.fortnightly else None
    await _put(tx, old, new.cron, new.timezone, start)


async def _find(tx: Transaction, id: int, *, lock: bool) -> ReportSchedule:
    for schedule in await _with_timing(tx, [await tx.get(Subscription, report_schedules, id, lock=lock)]):
        return schedule
    raise NotFound(f"there is no report schedule {id}").plainly("That report could not be found.")


async def _with_timing(tx: Transaction, rows: list[Subscription]) -> list[ReportSchedule]:
    keys = [row.key for row in rows]
    found = await tx.scheduler.schedules(keys, limit=len(keys), connection=tx.connection) if keys else []
    timings = {timing.key: timing for timing in found}
    # A reader may see one half of a schedule that is being deleted.
    return [_join(row, timings[row.key]) for row in rows if row.key in timings]


async def _put(
    tx: Transaction,
    row: Subscription,
    cron: str,
    timezone: str,
    start: datetime | None,
    paused: bool | None = None,
) -> Schedule:
    """With a `start` it is every two weeks from then."""
    return await tx.scheduler.put_schedule(
        row.key,
        job=JOB,
        cron=None if start else cron,
        every=FORTNIGHT if start else None,
        start=start,
        timezone=timezone,
        args={"id": row.id},
        paused=paused,
        connection=tx.connection,
    )


def _first_of_fortnight(line: str, timezone: str, after: datetime) -> datetime:
    cron = Cron.parse(line, timezone)
    if not re.fullmatch(r"\d+ \d+ \* \* (\d|[A-Z]{3})", cron.expression):
        raise Invalid(
            cron=(
                f"{line!r} is not weekly; for every two weeks name one time and one weekday, as "
                "in '0 6 * * MON'"
            )
        ).plainly("For a report every two weeks, choose one weekday and one time.")
    # Not a tick that daylight saving has moved, or all would keep its time.
    hour = int(cron.expression.split()[1])
    return next(tick for tick in cron.ticks(after) if tick.astimezone(cron.zone).hour == hour)


def _join(row: Subscription, timing: Schedule) -> ReportSchedule:
    cron, description = timing.cron or "", timing.description
    start = timing.start or timing.next_tick
    fortnightly = bool(start) and timing.every == FORTNIGHT.total_seconds() and not timing.unreadable
    if fortnightly and start:
        cron = f"{(local := start.astimezone(find_zone(timing.timezone))).minute} {local.hour} * * {local:%w}"
        description = f"{Cron.parse(cron).describe()}, every two weeks"
    return ReportSchedule(
        **row.model_dump(include=set(Subscription.model_fields)),
        cron=cron,
        timezone=timing.timezone,
        enabled=row.subscribed and not timing.paused,
        fortnightly=fortnightly,
        description=description,
        next_tick=timing.next_tick if row.subscribed else None,
    )
