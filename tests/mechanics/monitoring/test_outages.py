"""Times without a server: their record, their one notice, and crash loops."""

from datetime import timedelta

import pytest

from scheduler.channels import Channel
from scheduler.database import EPOCH
from scheduler.problem import Loss
from scheduler.store.cluster import outages
from scheduler.store.tables import exits
from scheduler.testing import crash
from tests.support.ledger import HOURLY, MINUTELY, OwnClock, Probe, at, execute, ledger, problems, short

everywhere = pytest.mark.stages("sqlite", "postgres")


class Heard(Channel):
    def __init__(self):
        self.alerts = []

    async def send(self, alerts):
        self.alerts += alerts

    @property
    def keys(self):
        return [alert.problem.key for alert in self.alerts]


@pytest.fixture
def heard():
    return Heard()


@pytest.fixture
def serve(start, heard):
    return lambda *jobs, **options: start(*jobs, alert_channels=[heard], **options)


async def recorded(scheduler):
    async with scheduler.reading() as connection:
        found = await connection.run_sync(outages.between, EPOCH, EPOCH.replace(year=9000), deploys=True)
    return [f"{short(each.start)}..{short(each.end)} {each.cause}" for each in reversed(found)]


@everywhere
async def test_nine_minutes_without_a_server_are_recorded_and_told_once(serve, clock, heard):
    async def mail(start, end):
        return Loss(f"Mail expired from {short(start)} to {short(end)}.")

    jobs = Probe(), Probe("report", None)
    first = await serve(*jobs)
    for key in "ab":
        await first.put_schedule(key, job="report", cron="*/2 * * * *")
    await clock.advance(90)
    await first.stop()
    await clock.advance(minutes=9)
    second = await serve(*jobs, losses=[mail])
    await clock.advance(60)
    await second.stop()
    await clock.advance(5)
    third = await serve(*jobs)
    await clock.advance(120)
    assert await recorded(third) == ["00:01:30..00:10:30 stop", "00:11:30..00:11:35 deploy"]
    assert [alert.problem.summary for alert in heard.alerts] == [
        "Outage of 9 minutes, from 2026-01-05 00:01 to 00:10 UTC. The server was stopped cleanly. "
        "Mail expired from 00:01:30 to 00:10:30. Missed ticks: heartbeat (1), report (8), tidy (8)."
    ]
    assert (await third.health()).status == "ok"


@everywhere
@pytest.mark.parametrize(
    ("same_host", "cause", "words"), [(True, "crash", "killed"), (False, "silence", "ran out")]
)
async def test_a_crash_is_told_as_one(serve, clock, heard, same_host, cause, words):
    first = await serve()
    await clock.advance(60)
    await crash(first, same_host=same_host)
    await clock.advance(20)
    second = await serve()
    for _ in range(3):
        await clock.advance(60)
    assert await recorded(second) == [f"00:01..00:01:20 {cause}"]
    (notice,) = heard.alerts
    assert "20 seconds" in notice.problem.summary and words in notice.problem.summary


@everywhere
async def test_there_is_no_outage_while_another_server_is_at_work(serve, clock, heard):
    servers = [await serve() for _ in range(3)]
    await clock.advance(62)
    await crash(servers[0], same_host=True)
    await servers[1].stop()
    await clock.advance(1)
    await serve()
    await clock.advance(minutes=5)
    assert (await recorded(servers[2]), heard.keys) == ([], [])


@everywhere
async def test_servers_that_die_or_freeze_together_make_one_outage(serve, clock, heard):
    servers = [await serve() for _ in range(3)]
    await clock.advance(60)
    for server in servers:
        await crash(server, same_host=True)
    await clock.advance(120)
    own = OwnClock(clock)
    server, _ = await serve(clock=own), await serve(clock=own)
    await clock.advance(60)
    own.freeze()
    await clock.advance(180)
    own.thaw()
    for _ in range(2):
        await clock.advance(60)
    assert await recorded(server) == ["00:01..00:03 crash", "00:04..00:07 freeze"]
    # Two that record an outage at the same moment use up an id between them.
    assert heard.keys in (["outage:1", "outage:2"], ["outage:1", "outage:3"])


async def test_there_is_no_outage_if_the_old_server_is_killed_just_after_the_new_has_started(serve, clock):
    old = await serve()
    await clock.advance(60)
    own = OwnClock(clock, ahead=2)
    new = await serve(clock=own)
    await crash(old, same_host=True)
    await clock.advance(10)
    assert (len(await execute(new, exits.select())), await recorded(new)) == (1, [])


async def test_a_command_neither_ends_an_outage_nor_hides_it(serve, make_scheduler, clock):
    await crash(await serve(tidy := Probe(cron=HOURLY)), same_host=True)
    await clock.advance(minutes=3)
    await make_scheduler(tidy).run_now("tidy", wait=True)
    await clock.advance(minutes=3)
    assert await recorded(await serve(tidy)) == ["00:00..00:06 crash"]


async def test_a_machine_that_slept_has_had_an_outage(serve, clock, heard):
    scheduler = await serve()
    await clock.advance(hours=1)
    clock.step(hours=8)
    await clock.advance(60)
    assert (await recorded(scheduler), heard.keys) == (["01:00..09:00 clock"], ["outage:1"])


async def test_a_hosts_hook_that_fails_costs_no_notice(serve, clock, heard):
    async def broken(start, end):
        raise KeyError("mail")

    await (await serve()).stop()
    await clock.advance(100)
    await serve(losses=[broken])
    await clock.advance(60)
    assert "What else was lost is not known: KeyError: 'mail'. No tick" in heard.alerts[0].problem.summary


@pytest.mark.slow
@pytest.mark.parametrize("same_host", [True, False])
async def test_a_crash_loop_is_told_once_and_ends(serve, clock, heard, same_host):
    for _ in range(7):
        scheduler = await serve()
        for _ in range(4):
            await clock.advance(5)
        await crash(scheduler, same_host=same_host)
        await clock.advance(1)
    assert heard.keys[-1] == "crash-loop" and heard.alerts[-1].problem.critical
    assert len(heard.keys) <= 3
    scheduler, told = await serve(), len(heard.keys)
    for _ in range(11):
        await clock.advance(60)
    assert [(each.problem.key, each.ended) for each in heard.alerts[told:]] == [("crash-loop", True)]
    assert await problems(scheduler) == {}


@pytest.mark.parametrize("how", ["a run was asked for meanwhile", "it froze during a run"])
async def test_the_ticks_of_downtime_are_missed_whatever_holds_the_lock(serve, make_scheduler, clock, how):
    own = OwnClock(clock)
    scheduler = await serve(
        tidy := Probe(cron=MINUTELY, takes=680, timeout=None), clock=own, shutdown_timeout=0
    )
    await clock.advance(65)
    if how == "it froze during a run":
        own.freeze()
        await clock.advance_to(at("00:12") + timedelta(seconds=5))
        own.thaw()
        await clock.advance()
    else:
        await scheduler.stop()
        await clock.advance(minutes=11)
        await make_scheduler(tidy).run_now("tidy")
        await serve(tidy)
    assert [line for line in await ledger(scheduler) if ".." in line] == ["00:02..00:12 missed"]
