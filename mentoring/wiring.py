"""The one place where the server, the commands and the tests put the platform together."""

import re
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from mentoring.config.environment import suggest
from mentoring.config.secrets import with_secrets
from mentoring.context import Context
from mentoring.domain.reports.contents import members_of
from mentoring.domain.stale_mail import review
from mentoring.errors import Refusal
from mentoring.mail import (
    Delivery,
    MailCheck,
    Maildir,
    Outbox,
    Sender,
    Smtp,
    Templates,
    is_loopback,
)
from mentoring.mail.losses import expired_mail
from mentoring.settings import PREFIX, Settings
from mentoring.storage.backups import nightly_backup
from mentoring.storage.file_lock import lock_file
from mentoring.storage.schema import MIGRATIONS, VERSION_TABLE, hide_tables
from scheduler import (
    Clock,
    Cron,
    Database,
    InvalidSchedule,
    Job,
    Scheduler,
    SchedulerError,
    discover,
    migrations,
)
from scheduler.channels import Apprise, Channel, Sentry, Webhook
from scheduler.errors import describe_error


@dataclass(frozen=True)
class Platform:
    context: Context
    scheduler: Scheduler

    @property
    def admin_token(self) -> str:
        return self.context.settings.admin_token

    @property
    def watchdog_token(self) -> str:
        return self.context.settings.watchdog_token


@asynccontextmanager
async def open_platform(
    settings: Settings,
    clock: Clock | None = None,
    database: Database | None = None,
    *,
    delivery: Delivery | None = None,
    worker: bool = False,
) -> AsyncIterator[Platform]:
    """Migrate and give the platform, its scheduler not started. A database that is passed in stays open."""
    jobs = _find_jobs(settings)
    crons = _cron_overrides(settings, jobs)
    clock = clock or Clock()
    async with AsyncExitStack() as stack:
        if file := database.path if database else settings.sqlite_file:
            stack.enter_context(lock_file(file))
            if not file.exists():
                # It will hold password hashes and unsent sign-in links. SQLite gives its log the same mode.
                file.touch(0o600)
        if database is None:
            database = Database(settings.database_url)
            stack.push_async_callback(database.close)
        # The scheduler's first: if it refuses because an older process lives, nothing may have changed.
        await database.migrate(migrations.VERSIONS, migrations.VERSION_TABLE)
        await database.migrate(MIGRATIONS, VERSION_TABLE)
        if not database.path:
            await database.transact(hide_tables)
        settings = await with_secrets(settings, database)
        templates = Templates(["jobs", *settings.job_modules], base_url=settings.base_url)
        outbox = Outbox(
            database,
            clock,
            templates,
            mail_from=settings.mail_from,
            review=lambda connection, mail, now: review(scheduler, connection, mail, now),
            maildir=settings.data_dir / "Maildir",
        )
        context = Context(database, settings, clock, outbox)
        sender = Sender(
            outbox,
            delivery or delivery_for(settings),
            interval=settings.mail_interval,
            date_in_doubt=lambda connection: scheduler.sync.date_in_doubt(connection=connection),
        )
        scheduler: Scheduler = Scheduler(
            database,
            jobs,
            context=context,
            clock=clock,
            checks=[MailCheck(database, local=is_loopback(urlsplit(settings.base_url).hostname or ""))],
            services=[sender],
            losses=[partial(expired_mail, database)],
            whose=members_of,
            concurrency=settings.concurrency,
            crons=crons,
            enabled=settings.crons_enabled,
            lease=settings.lease,
            shutdown_timeout=settings.shutdown_timeout,
            history_days=settings.history_days,
            alert_channels=alert_channels(settings),
            ping_url=settings.ping_url,
            queue_url=settings.queue_url,
            worker=worker,
        )
        await scheduler.migrate()
        yield Platform(context, scheduler)


def delivery_for(settings: Settings) -> Smtp | Maildir:
    if server := settings.smtp_server:
        return Smtp(server, settings.mail_from, greeting=settings.smtp_greeting)
    return Maildir(settings.data_dir / "Maildir")


def alert_channels(settings: Settings) -> list[Channel]:
    channels: list[Channel] = []
    url, source = settings.alert_url, f"{settings.base_url}/scheduler/"
    if url and url.lower().startswith(("http://", "https://")):
        channels.append(Webhook(url, source=source))
    elif url:
        what = f"{PREFIX}ALERT_URL starts with {url.partition('://')[0]}://"
        try:
            channels.append(Apprise(url, source=source))
        except ImportError:
            raise Refusal(f"{what}, which needs Apprise: pip install -e '.[apprise]'") from None
        except ValueError:
            raise Refusal(
                f"{what}, and Apprise cannot read it: write it as Apprise's documentation shows, "
                "or give a webhook's address with https://"
            ) from None
    if settings.sentry_dsn:
        try:
            channels.append(Sentry(settings.sentry_dsn, crons=settings.sentry_crons))
        except ImportError:
            raise Refusal(f"{PREFIX}SENTRY_DSN needs its library: pip install -e '.[sentry]'") from None
        except ValueError:
            raise Refusal(f"{PREFIX}SENTRY_DSN is not a DSN: write it as https://key@host/project") from None
    return channels


def _find_jobs(settings: Settings) -> list[Job]:
    if settings.job_modules and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    for module in settings.job_modules:
        try:
            discover(module)
        except (Exception, SystemExit) as error:
            cause = error if isinstance(error, SchedulerError) else describe_error(error)
            raise Refusal(f"{PREFIX}JOB_MODULES names {module!r}, which cannot be loaded: {cause}") from None
    return discover("jobs", *settings.job_modules) + ([nightly_backup] if settings.backup_dir else [])


def _cron_overrides(settings: Settings, jobs: list[Job]) -> dict[str, str]:
    def variable(name: str) -> str:
        return "CRON_" + re.sub(r"\W", "_", name).upper()

    declared = {variable(job.name): job.name for job in jobs if job.timing}
    overrides = {}
    for typed, cron in settings.crons.items():
        name = variable(typed)
        if name not in declared:
            advice = suggest(name, list(declared)) or f"; choose from {', '.join(sorted(declared))}"
            raise Refusal(f"{PREFIX}{name} names no job that has a cron{advice}")
        try:
            Cron.parse(cron)
        except InvalidSchedule as error:
            raise Refusal(f"{PREFIX}{name}: {error}") from None
        overrides[declared[name]] = cron
    return overrides
