"""Commands that only read."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mentoring.cli.output import AsJson, Limit, show
from mentoring.cli.running import on_platform

if TYPE_CHECKING:
    from mentoring.wiring import Platform


def jobs(as_json: AsJson = False) -> None:
    """List the declared jobs."""
    declared = on_platform(lambda platform: platform.scheduler.declared())
    show(
        [asdict(job) for job in declared],
        "name cron timezone paused next_tick last_success every rescheduled",
        as_json=as_json,
    )


def history(
    job: Annotated[str | None, typer.Argument(help="Only this job, stored schedule or one-off key.")] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List runs, and the ticks that did not run."""
    from scheduler import RunRecord, UnknownName

    async def read(platform: "Platform") -> list[RunRecord]:
        scheduler = platform.scheduler
        found = await scheduler.history(job, limit=limit)
        if found or not job or job in scheduler.jobs:
            return found
        # A deleted schedule is known only by its runs, as a retired job is.
        found = await scheduler.history(schedule=job, limit=limit)
        if not found and not await scheduler.schedule(job):
            raise UnknownName("job", job, scheduler.jobs)
        return found

    runs = on_platform(read)
    columns = "job tick status attempt started_at duration_ms metrics error id origin progress"
    show([asdict(run) for run in runs], columns, as_json=as_json)


def mail(
    to: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Only this recipient.")] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List the mail log."""
    from mentoring.mail import MailLog

    entries = on_platform(lambda platform: MailLog(platform.context.database).entries(to, limit=limit))
    columns = "recipient template status message_id sent_at reason"
    show([asdict(entry) for entry in entries], columns, as_json=as_json)


def token(kind: Annotated[Literal["admin", "watchdog"], typer.Argument(case_sensitive=False)]) -> None:
    """Print the admin's or the watchdog's token."""

    async def read(platform: "Platform") -> str:
        return platform.admin_token if kind == "admin" else platform.watchdog_token

    print(on_platform(read))
