"""Changing when a schedule ticks, with its next times shown."""

from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from .. import typed
from ..errors import InvalidArgument
from ..store.queries.history import timing_now
from ..timing import Timing
from .section import Visit
from .words import exact

FIELDS = ("cron", "every", "timezone", "jitter")


async def page(visit: Visit) -> Response:
    scheduler, now, key = visit.scheduler, visit.scheduler.clock.now(), visit.text("key", strip=False)
    async with scheduler.reading() as connection:
        schedule = await scheduler.schedule(key, connection=connection)
        timing = await connection.run_sync(timing_now, key)
    if schedule is None:
        raise HTTPException(404, f"There is no schedule {key[:80]!r}.")
    values = {
        "cron": schedule.cron or "",
        "every": exact(schedule.every),
        "timezone": schedule.timezone,
        "jitter": exact(schedule.jitter),
    }
    fault = ""
    if visit.form:
        values = {name: visit.text(name) for name in FIELDS}
        try:
            start = timing.start_in(values["timezone"]) if timing else schedule.start
            timing = (
                Timing.parse(**_typed(visit), start=start, end=schedule.end).ticking().stored(now, timing)
            )
        except InvalidArgument as error:
            timing, fault = None, str(error)
    ticks = [*islice(timing.ticks(timing.after(now)), 5)] if timing else []
    return visit.page("edit.html", schedule=schedule, typed=values, timing=timing, ticks=ticks, fault=fault)


async def save(visit: Visit) -> str:
    if "preview" in visit.form:
        return ""
    given = _typed(visit)
    wanted, key = Timing.parse(**given).ticking(), visit.text("key", strip=False)
    if (old := await visit.scheduler.schedule(key)) and not (old.warning or old.unreadable):
        cron = wanted.cron and wanted.cron.expression
        if (cron, wanted.every, wanted.timezone, wanted.jitter) == (
            old.cron,
            old.every,
            old.timezone,
            old.jitter,
        ):
            return f"{key} is as it was."
    schedule = await visit.scheduler.reschedule(key, **given)
    return f"{schedule.key} is saved: {schedule.description}."


async def reset(visit: Visit) -> str:
    schedule = await visit.scheduler.reschedule(visit.text("key", strip=False))
    return f"{schedule.key} follows the code again: {schedule.description}."


def _typed(visit: Visit) -> dict[str, Any]:
    if visit.text("cron") and visit.text("every"):
        raise InvalidArgument("every", "both a cron and an interval are filled in: give one of the two")
    if not (visit.text("cron") or visit.text("every")):
        raise InvalidArgument("cron", "fill in a cron, as in 0 6 * * MON, or an interval, as in 2 weeks")
    return {
        "cron": visit.text("cron") or None,
        "every": typed.duration("every", visit.text("every")),
        "timezone": visit.text("timezone"),
        "jitter": typed.duration("jitter", visit.text("jitter")) or 0,
    }
