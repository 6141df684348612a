"""What a failure and an alert leave in the ledger, the channels, the host's log and the host's Sentry."""

import asyncio
import gzip
import json
import logging

import httpx
import pytest
import requests
import sentry_sdk
import structlog
from sentry_sdk.integrations.logging import LoggingIntegration

from scheduler import job
from scheduler.channels import Alert, Apprise, Sentry, Webhook
from scheduler.problem import Problem
from tests.support.ledger import MINUTELY
from tests.support.watchdog import Site

SECRET = "hunter"


@pytest.fixture
def site():
    with Site((200, b"{}")) as site:
        yield site


@pytest.fixture
def host_log(caplog, monkeypatch):
    monkeypatch.setattr(structlog, "is_configured", lambda: False)
    caplog.set_level(1)
    for name in ("httpx", "httpcore", "apprise", "urllib3"):
        caplog.set_level(1, name)
    return caplog


def sent_to_sentry(site):
    bodies = (gzip.decompress(each.body) for each in site.requests if "envelope" in each.path)
    return [json.loads(body.splitlines()[2]) for body in bodies]


async def test_no_secret_of_an_error_is_stored_or_told(start, clock, site, host_log):
    request = httpx.Request("GET", f"https://me:{SECRET}1@host/?token={SECRET}2&api_key={SECRET}3")

    def fail():
        httpx.Response(401, request=request).raise_for_status()

    @job("fetch", MINUTELY)
    async def fetch(run):
        fail()

    @job("rows", MINUTELY)
    async def rows(run):
        run.progress(1, 2, str(request.url))
        run.pass_over(str(request.url), ValueError(request.url))

    async def raises(now):
        fail()

    async def quotes(now):
        return [Problem("crm", f"{request.url} is down", "Wait.")]

    sentry = Sentry(f"http://key@127.0.0.1:{site.server_port}/7")
    scheduler = await start(fetch, rows, checks=[raises, quotes], alert_channels=[Webhook(site.url), sentry])
    await clock.advance(minutes=2, seconds=30)
    sentry._client.flush()
    told = {
        "ledger": [(each.error, each.stack, each.progress) for each in await scheduler.history()],
        "health": await scheduler.health(),
        "chat": [json.loads(each.body) for each in site.requests if each.path == "/health"],
        "sentry": sent_to_sentry(site),
        "log": host_log.text,
    }
    for place, text in told.items():
        assert "https://…@host/?token=…&api_key=…" in str(text), place
        assert not any(f"{SECRET}{n}" in str(text) for n in (1, 2, 3)), place
    first, second = [each for each in host_log.records if getattr(each, "event", "") == "run.failed"]
    assert first.msg == second.msg and first.getMessage() != second.getMessage()
    assert first.exc_info[0].__name__ == "HTTPStatusError"


async def test_structlog_gets_the_exception_without_its_variables(start, clock, scheduler_log):
    @job("plain", MINUTELY)
    async def plain(run):
        key = SECRET.upper()
        raise KeyError(len(key))

    await start(plain)
    await clock.advance(60)
    (error,) = [each["exc_info"] for each in scheduler_log if each["event"] == "run.failed"]
    told = str(structlog.tracebacks.ExceptionDictTransformer()((type(error), error, error.__traceback__)))
    assert isinstance(error, KeyError) and "'plain'" in told and SECRET.upper() not in told


@pytest.mark.parametrize(("channel", "scheme"), [(Webhook, "http"), (Apprise, "json")])
async def test_an_alerts_address_is_not_logged_but_the_hosts_requests_are(site, host_log, channel, scheme):
    channel = channel(f"{scheme}://127.0.0.1:{site.server_port}/{SECRET}")
    alerts = [Alert(Problem("disk", "It is full.", "Grow it."), False)]
    await channel.send(alerts)
    site.answer = (403, b"")
    with pytest.raises(ConnectionError, match="answered 403"):
        await channel.send(alerts)
    assert SECRET not in host_log.text
    httpx.get(site.url)
    assert site.url in host_log.text


async def test_each_run_has_its_own_scope_in_the_hosts_sentry(start, clock, host_log):
    events = []

    @job("named", MINUTELY, timeout=5)
    async def named(run):
        sentry_sdk.set_user({"id": "ada"})
        await clock.sleep(10)

    @job("plain", "2 * * * *")
    def plain(run):
        raise ValueError(f"token={SECRET}1")

    options = {"default_integrations": False, "integrations": [LoggingIntegration(event_level=logging.ERROR)]}
    client = sentry_sdk.Client(
        "http://key@127.0.0.1:9/1", before_send=lambda e, _: events.append(e), **options
    )
    with sentry_sdk.isolation_scope() as scope:
        scope.set_client(client)
        await start(named, plain)
        await clock.advance(minutes=2, seconds=1)
        sentry_sdk.capture_message("the host's own")
    failures = [each for each in events if "exception" in each]
    assert [(each["tags"]["job"], each.get("user")) for each in failures] == [
        ("named", {"id": "ada"}),
        ("plain", None),
    ]
    assert not events[-1].get("user") and not events[-1].get("tags")
    assert f"{SECRET}1" not in str(events)


@pytest.fixture
def posted(site, monkeypatch):
    """The services' addresses are built into Apprise, so its requests are led to our own server."""
    send = requests.Session.send

    def send_here(session, request, **options):
        request.url = f"http://127.0.0.1:{site.server_port}{request.path_url}"
        return send(session, request, **options | {"proxies": {}})

    monkeypatch.setattr(requests.Session, "send", send_here)
    return lambda: [json.loads(each.body) for each in site.requests]


DISK, MAIL = Problem("disk", "It is full.", "Grow it."), Problem("mail", "It is stuck.", "Look.")


@pytest.mark.parametrize(
    ("address", "name", "action", "resolved"),
    [
        ("pagerduty://routing@key", "dedup_key", "event_action", "resolve"),
        ("splunk://routing@key", "entity_id", "message_type", "RECOVERY"),
        ("pagertree://int_abcdefghi", "id", "event_type", "resolve"),
        ("signl4://secret", "X-S4-ExternalID", "X-S4-Status", "resolved"),
    ],
)
async def test_a_problems_end_resolves_its_own_incident(posted, address, name, action, resolved):
    await Apprise(address).send([Alert(DISK, False), Alert(MAIL, False)])
    await Apprise(address).send([Alert(DISK, True)])
    await Apprise(address).send([Alert(Problem("outage:1", "It was down.", "Look."), True)])
    *opened, closed, notice = posted()
    (disk,) = [each for each in opened if "It is full" in str(each)]
    assert (closed[name], closed[action]) == (disk[name], resolved)
    assert len({each[name] for each in (*opened, notice)}) == 3
    assert resolved not in {each.get(action) for each in (*opened, notice)}


async def test_opsgenie_closes_the_alert_that_it_opened(posted, site):
    channel = Apprise("opsgenie://key")
    for problem in (DISK, MAIL):
        site.answer = (202, json.dumps({"requestId": problem.key}).encode())
        await channel.send([Alert(problem, False)])
    await channel.send([Alert(DISK, True)])
    assert [each.path.partition("?")[0] for each in site.requests[2:]] == ["/v2/alerts/disk/close"]


async def test_a_service_that_can_only_open_incidents_hears_of_no_end(posted):
    channel = Apprise(f"spike://{'a' * 32}")
    await asyncio.gather(channel.send([Alert(DISK, True)]), channel.send([Alert(MAIL, False)]))
    assert ["It is stuck" in each["description"] for each in posted()] == [True]
