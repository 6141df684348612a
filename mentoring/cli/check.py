"""Tries everything that a start depends on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from mentoring.cli.running import on_platform

if TYPE_CHECKING:
    from mentoring.wiring import Platform


def check(
    send_to: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Also send a test mail.")] = None,
    test_alert: Annotated[
        bool, typer.Option("--test-alert", help="Also send a test through each alert channel, and ping.")
    ] = False,
) -> None:
    """Try the settings, database, SMTP login and queue, and the stagger. Exits 1 if one fails."""
    from mentoring.config.environment import configure
    from mentoring.errors import Refusal, database_fault
    from mentoring.mail.address import Mailbox

    try:
        recipient = None if send_to is None else Mailbox.parse(send_to).address
    except ValueError as error:
        raise Refusal(f"--send-to {error}") from None
    settings = configure()
    _report("settings", True, f"links start with {settings.base_url}")
    try:
        passed = on_platform(lambda platform: _try_platform(platform, recipient, test_alert), settings)
    except Exception as error:
        if not (cause := database_fault(error)):
            raise
        passed = _report("database", False, f"{cause}: check MENTORING_DATABASE_URL")
    raise typer.Exit(0 if passed else 1)


async def _try_platform(platform: Platform, send_to: str | None, test_alert: bool) -> bool:
    from mentoring.mail import probe
    from mentoring.wiring import delivery_for
    from scheduler import SchedulerError

    settings, database = platform.context.settings, platform.context.database
    _report(
        "database",
        True,
        str(
            database.path
            or f"{database.url.database} on {database.url.host or database.url.query.get('host')}"
        ),
    )
    reply = await probe(delivery_for(settings), outbox=platform.context.outbox, send_to=send_to)
    passed = reply.ok
    if passed and not settings.smtp_server:
        _report(
            "mail", None, f"it stays in {settings.data_dir / 'Maildir'}: set MENTORING_SMTP_HOST to send it"
        )
    else:
        _report("mail", passed, reply.text)
    try:
        if settings.queue_url:
            await platform.scheduler.check_queue()
        _report("queue", True, "Redis answers" if settings.queue_url else "none: jobs run in the server")
    except SchedulerError as error:
        passed = _report("queue", False, str(error))
    clashes = await platform.scheduler.stagger_warnings()
    for clash in clashes:
        _report("stagger", None, clash)
    if not clashes:
        _report("stagger", True, "no two jobs start in the same minute")
    return await _try_alerts(platform) and passed if test_alert else passed


async def _try_alerts(platform: Platform) -> bool:
    from mentoring.wiring import alert_channels
    from scheduler.channels import Sentry, send_test

    settings, verdicts = platform.context.settings, []
    for channel in alert_channels(settings):
        name = type(channel).__name__.lower()
        if failure := await send_test(channel):
            verdicts.append(_report(name, False, f"{failure}: check MENTORING_ALERT_URL"))
        elif isinstance(channel, Sentry):
            _report(name, None, "its library does not say whether the test arrives: look in Sentry")
            verdicts.append(True)
        else:
            verdicts.append(_report(name, True, "it took a test alert"))
    if settings.ping_url:
        failure = await platform.scheduler.send_ping()
        detail = f"{failure}: check MENTORING_PING_URL" if failure else "it was answered"
        verdicts.append(_report("ping", not failure, detail))
    return (
        all(verdicts) if verdicts else _report("alerts", False, "no channel is set: set MENTORING_ALERT_URL")
    )


def _report(part: str, passed: bool | None, detail: str) -> bool:
    from scheduler.cli.output import printable

    verdict = {True: "ok", None: "warning", False: "FAILED"}[passed]
    print(f"{verdict:<8}{part:<10}{printable(detail)}", flush=True)
    return bool(passed)
