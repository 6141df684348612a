"""/metrics, for Prometheus. All of it comes from the database, so every replica gives the same answer."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from types import SimpleNamespace
from typing import Any

from .endpoints import has_token
from .errors import describe_error, needs_extra
from .health import Health
from .log import log
from .monitoring.checks import POOL_SILENCE
from .scheduler import Scheduler
from .store.cluster.processes import list_processes
from .store.queries.backlog import overdue
from .store.queries.summaries import JobSummary, summarize
from .store.tables import ENDINGS

with needs_extra("dashboard", "Serving metrics"):
    from starlette.requests import Request
    from starlette.responses import PlainTextResponse, Response
    from starlette.routing import Route


@dataclass(frozen=True)
class Gauge:
    name: str
    help: str
    labels: Sequence[str]
    values: Mapping[Any, float | None]
    """By the tuple of the labels' values. None leaves a series out."""


Source = Callable[[], Awaitable[Iterable[Gauge]]]


def metrics_route(scheduler: Scheduler, tokens: Iterable[str], sources: Iterable[Source] = ()) -> Route:
    """It needs one of `tokens` as its bearer token. `sources` add the host's own gauges."""
    tokens = list(tokens)

    async def own() -> list[Gauge]:
        async with scheduler.reading() as connection:
            jobs = await connection.run_sync(summarize, scheduler.jobs, scheduler.clock.now())
            late = await connection.run_sync(overdue, now := scheduler.clock.now(), now - POOL_SILENCE)
            processes = await connection.run_sync(list_processes)
        leases = {("server",): 0, ("worker",): 0} | Counter((each.role,) for each in processes)
        return [
            *_of_jobs(jobs, late.one_offs),
            Gauge("scheduler_processes", "Processes with a lease.", ["role"], leases),
        ]

    sources = [own, *sources]

    async def metrics(request: Request) -> Response:
        if not has_token(request, tokens):
            advice = "Send the admin or watchdog token, as in: Authorization: Bearer TOKEN\n"
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        health = await scheduler.health()
        found = await asyncio.gather(*map(_contained, sources if health.database_id else ()))
        return _exposition(chain(_of_health(health), *found))

    return Route("/metrics", metrics)


async def _contained(source: Source) -> list[Gauge]:
    try:
        return list(await source())
    except Exception as error:
        log.error("metrics.failed", error=describe_error(error))
        return []


def _of_health(health: Health) -> Iterator[Gauge]:
    verdicts = {(status,): status == health.status for status in ("ok", "degraded", "down")}
    yield Gauge("scheduler_status", "1 for the verdict that holds.", ["status"], verdicts)
    problems = {(each.key, str(each.critical).lower()): 1 for each in health.problems}
    yield Gauge("scheduler_problem", "1 for each problem that stands.", ["key", "critical"], problems)
    for name, text, value in (
        ("database_up", "1 if the database can be read.", health.database_id is not None),
        ("heartbeat_age_seconds", "Since the last heartbeat.", health.heartbeat_age),
        ("watchdog_seen_timestamp_seconds", "The watchdog's last check-in.", _stamp(health.watchdog_seen_at)),
    ):
        yield Gauge(f"scheduler_{name}", text, [], {(): value})


def _of_jobs(jobs: Sequence[JobSummary], overdue: Mapping[str, int]) -> Iterator[Gauge]:
    # The label is `name` because Prometheus keeps `job` for the target that it scrapes.
    def gauge(name: str, text: str, value: Callable[[JobSummary], float | None]) -> Gauge:
        return Gauge(f"scheduler_job_{name}", text, ["name"], {(job.name,): value(job) for job in jobs})

    yield gauge("last_success_timestamp_seconds", "Its last success.", lambda job: _stamp(job.last_success))
    yield gauge("next_tick_timestamp_seconds", "When it is next due.", lambda job: _stamp(job.next_tick))
    yield gauge("paused", "1 while it is paused.", lambda job: job.schedule.paused if job.schedule else None)
    yield gauge("running", "Runs in progress.", lambda job: job.unfinished.get("running", 0))
    yield gauge("queued", "Runs that wait.", lambda job: job.unfinished.get("queued", 0))
    yield gauge("stuck", "Runs that will not stop.", lambda job: job.unfinished.get("stuck", 0))
    yield gauge(
        "one_offs_failed", "Failed for good, and neither retried nor dismissed.", lambda job: job.unresolved
    )
    yield gauge("one_offs_overdue", "Due for over 15 minutes.", lambda job: overdue.get(job.name, 0))
    yield gauge(
        "rescheduled",
        "1 while it differs from the code.",
        lambda job: job.schedule.rescheduled if job.schedule else None,
    )
    yield gauge(
        "average_duration_seconds",
        "Over the past week.",
        lambda job: job.average_ms and job.average_ms / 1000,
    )
    ended = {(job.name, how): job.today.get(how, 0) for job in jobs for how in ENDINGS}
    yield Gauge("scheduler_job_runs_past_day", "Attempts in the past 24 hours.", ["name", "status"], ended)


def _stamp(instant: datetime | None) -> float | None:
    return instant.timestamp() if instant else None


def _exposition(gauges: Iterable[Gauge]) -> Response:
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
    from prometheus_client.core import GaugeMetricFamily

    families = []
    for gauge in gauges:
        families.append(family := GaugeMetricFamily(gauge.name, gauge.help, labels=gauge.labels))
        for labels, value in gauge.values.items():
            if value is not None:
                family.add_metric(labels, float(value))
    text = generate_latest(SimpleNamespace(collect=lambda: families))
    return Response(text, headers={"Cache-Control": "no-store"}, media_type=CONTENT_TYPE_PLAIN_0_0_4)
