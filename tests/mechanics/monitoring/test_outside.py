"""What tells a service outside that the scheduler is alive: the ping, and Sentry's check-ins."""

import gzip
import json

import pytest
from structlog.testing import capture_logs

from scheduler import InvalidArgument, Scheduler, job
from scheduler.channels import Sentry
from scheduler.monitoring import ping
from tests.support.server import eventually
from tests.support.watchdog import Site


@pytest.fixture
def service():
    with Site((200, b"{}")) as site:
        yield site


async def test_each_heartbeat_pings_and_silence_does_not(database, clock, service):
    async with Scheduler(database, clock=clock, ping_url=service.url) as scheduler:
        await clock.advance(minutes=10)
        assert [(each.command, each.path) for each in service.requests] == [("GET", "/health")] * 2
        await scheduler.pause("heartbeat")
        await clock.advance(minutes=10)
    assert len(service.requests) == 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, b""), "404"),
        ((404, b""), "no answer"),
        ((200, b"OK (not found)"), "not found"),
        ((200, b"OK (rate limited)"), "rate limited"),
    ],
)
async def test_a_failed_ping_is_logged_without_its_address(
    database, clock, service, monkeypatch, answer, cause
):
    drip = cause == "no answer"
    monkeypatch.setattr(ping, "TIMEOUT", 0.3 if drip else 10)
    service.answer, service.drip = answer, drip
    with capture_logs() as logs:
        record = await Scheduler(database, clock=clock, ping_url=service.url).run_now("heartbeat", wait=True)
    (failure,) = [line["error"] for line in logs if line["event"] == "ping.failed"]
    assert record.status == "succeeded" and cause in failure and "/health" not in str(logs)


@pytest.mark.parametrize("url", ["example.com/secret", "file:///secret", "https://a:secret@example.com", 7])
def test_a_ping_url_that_cannot_work_is_refused(database, url):
    with pytest.raises(InvalidArgument, match="ping_url cannot be read") as refusal:
        Scheduler(database, ping_url=url)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("crons", [True, False])
async def test_declared_jobs_check_in_with_sentry_if_asked_to(database, clock, service, crons):
    @job("Tidy.up", "0 9 * * *", timezone="Europe/Paris")
    async def tidy(run):
        pass

    @job("sync", every=60, jitter=1)
    async def sync(run):
        raise ValueError("no")

    @job("quick", "30 1 * * * *")
    async def quick(run):
        pass

    sentry = Sentry(f"http://key@127.0.0.1:{service.server_port}/7", crons=crons)
    async with Scheduler(database, [tidy, sync, quick], clock=clock, alert_channels=[sentry]) as scheduler:
        await scheduler.reschedule("Tidy.up", cron="1 * * * *")
        await scheduler.enqueue("Tidy.up")
        await clock.advance(seconds=100)
    sentry._client.flush()

    def check_ins():
        bodies = [gzip.decompress(request.body).splitlines() for request in service.requests]
        return [json.loads(body[2]) for body in bodies if json.loads(body[1])["type"] == "check_in"]

    eventually(lambda: service.requests)
    by_slug = {}
    for each in check_ins():
        by_slug.setdefault(each["monitor_slug"], []).append(each)
    statuses = {slug: [each["status"] for each in found] for slug, found in by_slug.items()}
    assert statuses == ({"tidy-up": ["in_progress", "ok"], "sync": ["in_progress", "error"]} if crons else {})
    if crons:
        start, end = by_slug["tidy-up"]
        assert start["check_in_id"] == end["check_in_id"]
        assert start["monitor_config"] == {
            "schedule": {"type": "crontab", "value": "1 * * * *"},
            "timezone": "Europe/Paris",
            "checkin_margin": 5,
            "max_runtime": 6,
        }
        every = by_slug["sync"][0]["monitor_config"]["schedule"]
        assert every == {"type": "interval", "value": 1, "unit": "minute"}
