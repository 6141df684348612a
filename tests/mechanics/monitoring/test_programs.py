"""Two programs on one database, each with its own services, checks, channels and pings."""

import json
from functools import partial

import pytest

from scheduler import Problem
from scheduler.channels import Apprise, Sentry, Webhook
from scheduler.monitoring.telling import channel_name
from scheduler.problem import Loss
from scheduler.store.tables import duties, incidents
from tests.support.ledger import Probe, execute
from tests.support.watchdog import Site

everywhere = pytest.mark.stages("sqlite", "postgres")


@pytest.fixture
def sites():
    with Site((200, b"OK")) as one, Site((200, b"OK")) as other:
        yield one, other


def told(site):
    alerts = (alert for request in site.requests for alert in json.loads(request.body)["alerts"])
    return [("-" if alert["ended"] else "+") + alert["key"] for alert in alerts]


async def minutes(clock, count):
    for _ in range(count):
        await clock.advance(60)


async def look_for(key, standing, now):
    return [Problem(key, "It is wrong.", "Mend it.")] if key in standing else []


@everywhere
async def test_each_service_runs_once_among_those_who_have_it(start, clock):
    serving = []

    async def serve(name, shift):
        serving.append(name)
        await shift.rest(3600)
        serving.remove(name)

    async def relay(shift):
        await serve("relay", shift)

    async def sender(shift):
        await serve("sender", shift)

    await start()
    script = await start(services=[relay])
    await start(services=[sender, relay])
    await start(services=[sender])
    assert serving == ["relay", "sender"]
    await script.stop()
    await clock.advance(5)
    assert serving == ["sender", "relay"]


@everywhere
async def test_every_channel_hears_once_of_what_any_program_finds(start, clock, sites):
    standing, hooks = {"disk", "mail"}, [Webhook(site.url) for site in sites]
    await start(Probe(cron="1 0 * * *", raises=ValueError()))
    await start(checks=[partial(look_for, "disk", standing)], alert_channels=hooks[:1])
    last = await start(checks=[partial(look_for, "mail", standing)], alert_channels=hooks)
    await minutes(clock, 3)
    standing.clear()
    await minutes(clock, 3)
    for site in sites:
        assert sorted(told(site)) == ["+disk", "+job-failed:tidy", "+mail", "-disk", "-mail"]
    assert str(sites[0].server_port) + "/" not in str(await execute(last, duties.select()))


@everywhere
async def test_two_checks_that_find_one_problem_at_once_make_one_incident(start, clock, sites):
    async def other(now):
        return await look_for("disk", standing, now)

    standing = set()
    await start(checks=[partial(look_for, "disk", standing)], alert_channels=[Webhook(sites[0].url)])
    last = await start(checks=[other], alert_channels=[Webhook(sites[1].url)])
    standing.add("disk")
    await minutes(clock, 3)
    assert [told(site) for site in sites] == [["+disk"]] * 2
    assert len(await execute(last, incidents.select())) == 1


async def test_what_only_a_stopped_program_can_see_stands_until_it_has_been_gone_for_a_day(
    start, clock, sites
):
    await start(alert_channels=[Webhook(sites[0].url)])
    tidy = Probe(cron="1 0 * * *", raises=ValueError(), critical=True)
    for _ in range(2):
        platform = await start(tidy, checks=[partial(look_for, "mail", {"mail"})])
        await minutes(clock, 3)
        await platform.stop()
        await minutes(clock, 10)
    assert told(sites[0]) == ["+mail", "+job-failed:tidy"]
    assert "CRITICAL: The last run of tidy" in sites[0].requests[-1].body.decode()
    await clock.advance(days=1)
    await minutes(clock, 7)
    assert told(sites[0])[2:] == ["-mail", "-job-failed:tidy"]


async def test_each_program_tells_its_own_channel_once_of_a_lost_database(start, clock, sites):
    async def rename(old, new):
        async with first.database.write() as connection:
            await connection.exec_driver_sql(f"ALTER TABLE scheduler_{old} RENAME TO scheduler_{new}")

    first, *_ = [await start(alert_channels=hooks) for hooks in ([], *([Webhook(it.url)] for it in sites))]
    await rename("identity", "away")
    await clock.advance(15)
    await rename("away", "identity")
    await minutes(clock, 3)
    assert [told(site) for site in sites] == [["+database", "-database"]] * 2


async def test_an_outage_is_told_by_the_program_that_knows_what_it_cost(start, make_scheduler, clock, sites):
    async def mail(start, end):
        return Loss("Mail expired.")

    options = {"losses": [mail], "alert_channels": [Webhook(sites[0].url)]}
    await (await start(**options)).stop()
    await clock.advance(100)
    await make_scheduler().start()
    await clock.settle()
    await make_scheduler(**options).start()
    await clock.settle()
    await minutes(clock, 2)
    assert told(sites[0]) == ["-outage:1"] and b"Mail expired." in sites[0].requests[0].body


async def test_each_url_gets_one_ping_for_each_heartbeat_whoever_writes_it(start, clock, sites):
    await start()
    *_, last = [await start(ping_url=site.url) for site in (sites[0], *sites)]
    await clock.advance(minutes=30)
    await last.stop()
    await clock.advance(minutes=10)
    assert [len(site.requests) for site in sites] == [8, 6]


@pytest.mark.parametrize(
    ("kind", "address"),
    [
        (Webhook, "https://example.com/{}"),
        (Apprise, "json://example.com/{}"),
        (Sentry, "http://k@127.0.0.1/{}"),
    ],
)
def test_a_channel_is_known_by_its_address(kind, address):
    one, same, other = (channel_name(kind(address.format(number))) for number in (1, 1, 2))
    assert one == same != other
