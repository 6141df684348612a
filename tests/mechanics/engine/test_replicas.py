"""Several schedulers on one database: alike, with clocks apart, and with old and new code."""

import asyncio
from collections import Counter

import pytest

from scheduler import InvalidArgument
from scheduler.testing import crash
from tests.support.ledger import HOURLY, MINUTELY, OwnClock, Probe, events, ledger, problems


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_replicas_boot_together_and_run_each_tick_once(make_scheduler, clock):
    tidy, report = Probe(), Probe("report", None)
    replicas = [make_scheduler(tidy, report) for _ in range(3)]
    await asyncio.gather(*(replica.start() for replica in replicas))
    for number in range(20):
        await replicas[number % 3].put_schedule(f"r{number}", job="report", cron=MINUTELY)
    await clock.advance(minutes=3)
    assert tidy.starts == ["00:01", "00:02", "00:03"]
    assert len(report.runs) == len({(run.schedule, run.tick) for run in report.runs}) == 60
    assert Counter(run.status for run in await replicas[0].history("report", limit=999)) == {"succeeded": 60}


@pytest.mark.stages("sqlite", "bullmq")
async def test_replicas_share_the_pools_work(start, clock):
    report = Probe("report", None, takes=20)
    replicas = [await start(report, concurrency=2) for _ in range(3)]
    for number in range(12):
        await replicas[0].put_schedule(f"r{number}", job="report", cron="1 0 * * *")
    await clock.advance(60)
    await clock.advance(5)
    assert Counter(run.scheduler for run in report.runs) == dict.fromkeys(replicas, 2)
    await clock.advance(45)
    assert (len(report.finished), report.most_active) == (12, 6)


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_a_schedule_never_overlaps_itself_across_replicas(start, clock):
    tidy = Probe(takes=90)
    replicas = [await start(tidy) for _ in range(3)]
    await clock.advance(minutes=4)
    assert await ledger(replicas[0]) == ["00:01 succeeded", "00:02 skipped", "00:03 running", "00:04 skipped"]
    assert tidy.most_active == 1


@pytest.mark.stages("sqlite", "postgres")
async def test_an_edit_made_elsewhere_is_noticed(start, make_scheduler, clock):
    await start(report := Probe("report", None))
    elsewhere = make_scheduler(report)
    await elsewhere.put_schedule("r", job="report", cron="*/10 * * * * *")
    await clock.advance(25)
    await elsewhere.pause("r")
    await clock.advance(25)
    assert report.starts == ["00:00:10", "00:00:20"]


async def test_clocks_a_minute_apart_double_no_tick_and_kill_nobody(start, clock, scheduler_log):
    tidy, long = Probe(), Probe("long", "1 0 * * *", takes=200)
    replicas = [await start(tidy, long, clock=OwnClock(clock, ahead=ahead)) for ahead in (-30, 0, 30)]
    await clock.advance(minutes=5)
    for replica in replicas:
        assert (await replica.health()).status == "ok"
    await replicas[2].stop()
    await clock.advance(minutes=3)
    assert tidy.ticks == [f"00:0{minute}" for minute in range(9)]
    assert await ledger(replicas[0], "long") == ["00:01 succeeded"]
    assert events(scheduler_log, "process.dead") == events(scheduler_log, "clock.stepped_back") == []


@pytest.mark.parametrize("again", [False, True], ids=["changed", "deleted and made again"])
async def test_an_edit_on_the_slow_clock_repeats_no_tick_of_the_fast_one(start, clock, again):
    report = Probe("report", None)
    slow, _ = await start(report), await start(report, clock=OwnClock(clock, ahead=60))
    await slow.put_schedule("r", job="report", cron="2,3 * * * *")
    await clock.advance(70)
    if again:
        await slow.delete_schedule("r")
    await slow.put_schedule("r", job="report", cron="2-4 * * * *")
    await clock.advance(200)
    assert await ledger(slow, "r") == ["00:02 succeeded", "00:03 succeeded", "00:04 succeeded"]


@pytest.mark.stages("sqlite", "bullmq")
async def test_old_code_takes_no_run_of_a_job_that_only_new_code_has(start, clock):
    tidy, fresh, report = Probe(), Probe("fresh"), Probe("report", None)
    old, new = await start(tidy), await start(tidy, fresh, report)
    await new.put_schedule("r", job="report", cron=MINUTELY)
    await clock.advance(60)
    await old.stop()
    old = await start(tidy)
    await clock.advance(60)
    await new.stop()
    await new.run_now("report")
    await clock.advance(130)
    assert await ledger(old, "report") == ["manual queued"]

    await start(tidy, fresh, report)
    assert tidy.ticks == ["00:01", "00:02", "00:03", "00:04"]
    for key in ("fresh", "r"):
        assert await ledger(old, key) == [
            "00:01 succeeded",
            "00:02 succeeded",
            "00:03 missed",
            "00:04 succeeded",
        ]
    assert await ledger(old, "report") == ["manual succeeded"]


@pytest.mark.stages("sqlite", "postgres")
async def test_old_code_neither_replaces_nor_deletes_what_new_code_declares(start):
    report = Probe("report", None)
    old, new = await start(report), await start(report, Probe("fresh"))
    with pytest.raises(InvalidArgument, match="'fresh' is the schedule of a declared job"):
        await old.put_schedule("fresh", job="report", cron=HOURLY)
    with pytest.raises(InvalidArgument, match="'fresh' is the schedule of a declared job"):
        await old.delete_schedule("fresh")
    await new.stop()
    assert await old.delete_schedule("fresh")


async def test_a_job_that_new_code_drops_runs_and_is_watched_while_old_code_lives(start, clock):
    old, new = await start(tidy := Probe(raises=ValueError())), await start()
    await clock.advance(60)
    assert list(await problems(new)) == ["job-failed:tidy"]
    await old.stop()
    await clock.advance(minutes=10)
    assert (tidy.ticks, await problems(new)) == (["00:01"], {})


@pytest.mark.stages("sqlite", "postgres")
async def test_old_code_that_buries_new_code_keeps_its_repeat_for_it(start, clock):
    old, new = await start(), await start(tidy := Probe(cron="1 0 * * *", takes=30, idempotent=True))
    await clock.advance(70)
    await crash(new)
    await clock.advance(120)
    assert await ledger(old) == ["00:01 interrupted", "00:01 #2 queued"]
    await start(tidy)
    assert len(tidy.runs) == 2
