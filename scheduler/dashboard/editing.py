"""Changing when a schedule ticks, with its next times shown."""

from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from .. import typed
from ..errors import InvalidArgument
from ..operating.words import exact
from ..records import Schedule
from ..store.queries.history import timing_now
from ..timing import Timing
from .section import Visit

FIELDS = ("cron", "every", "timezone", "jitter")


async def page(visit: Visit) -> Response:
    scheduler, now, key = visit.scheduler, visit.scheduler.clock.now(), visit.text("key", strip=False)
    async with scheduler.reading() as connection:
        schedule = await scheduler.schedule(key, connection=connection)
        timing = await connection.run_sync(timing_now, key)
    if schedule is None:
        # A job has no row until a server has started with it.
        if not (job := scheduler.jobs.get(key)) or not job.timing:
            raise HTTPException(404, f"There is no schedule {key[:80]!r}.")
        timing = job.timing.stored(now)
        schedule = Schedule.of(key, key, timing, None, True, False, timing.first(now, None))
    values = {
        "cron": schedule.cron or "",
        "every": exact(schedule.every),
        "timezone": schedule.timezone,
        "jitter": exact(schedule.jitter),
    }
    fault = ""
    if visit.form:
        values = _texts(visit)
        try:
            start = timing.start_in(values["timezone"]) if timing else schedule.start
            timing = (
                Timing.parse(**_typed(values), start=start, end=schedule.end).ticking().stored(now, timing)
            )
        except InvalidArgument as error:
            timing, fault = None, str(error)
    ticks = [*islice(timing.ticks(timing.after(now)), 5)] if timing else []
    return visit.page("edit.html", schedule=schedule, typed=values, timing=timing, ticks=ticks, fault=fault)


async def save(visit: Visit) -> str:
    if "preview" in visit.form:
        return ""
    old = await visit.scheduler.schedule(key := visit.text("key", strip=False))
    given = _typed(_texts(visit))
    wanted = Timing.parse(**given).ticking()
    if old and not (old.warning or old.unreadable):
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


def _texts(visit: Visit) -> dict[str, str]:
    """Of a cron and an interval, one that was left as the form showed it gives way to the other."""
    texts = {name: visit.text(name) for name in FIELDS}
    if texts["cron"] and texts["every"]:
        texts |= {name: "" for name in ("cron", "every") if texts[name] == visit.text("shown")}
    return texts


def _typed(texts: dict[str, str]) -> dict[str, Any]:
    if texts["cron"] and texts["every"]:
        raise InvalidArgument("every", "both a cron and an interval are filled in: give one of the two")
    if (every := typed.duration("the interval", texts["every"])) is None and not texts["cron"]:
        raise InvalidArgument("cron", "fill in a cron, as in 0 6 * * MON, or an interval, as in 2 weeks")
    if every is not None and every < 1:
        raise InvalidArgument("every", f"the interval is {texts['every']!r}: use at least 1 second")
    jitter = typed.duration("the jitter", texts["jitter"]) or 0
    return {"cron": texts["cron"] or None, "every": every, "timezone": texts["timezone"], "jitter": jitter}
