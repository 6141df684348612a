"""Stored schedules: making, changing, deleting and listing them."""

import pytest

from scheduler import InvalidSchedule, UnknownName
from tests.support.ledger import HOURLY, MINUTELY, Probe, at, ledger


@pytest.fixture
def report():
    return Probe("report", None)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_stored_schedule_runs_in_its_zone_with_its_arguments_across_a_restart(start, clock, report):
    scheduler = await start(report)
    args = {"user": 7, "name": "Zoë \0"}
    made = await scheduler.put_schedule(
        "r", job=report.job, cron="0 6 * * mon", timezone="europe/paris", args=args
    )
    assert (made.timezone, made.args, made.next_tick) == ("Europe/Paris", args, at("05:00"))
    assert (made.declared, made.paused, made.description) == (False, False, "At 06:00 on Monday")
    await scheduler.stop()
    scheduler = await start(report)
    assert await scheduler.schedule("r") == made
    await clock.advance(hours=6)
    assert [(run.schedule, run.args) for run in report.runs] == [("r", args)]
    assert report.starts == ["05:00"]


async def test_a_run_cannot_change_the_arguments_of_another(start, clock, report):
    scheduler = await start(report)
    for key in "ab":
        await scheduler.put_schedule(key, job="report", cron=MINUTELY, args={"seen": []})
    await clock.advance(120)
    report.runs[0].args["seen"].append(1)
    assert [run.args for run in report.runs[1:]] == [{"seen": []}] * 3


@pytest.mark.parametrize(
    ("change", "ticks"),
    [
        ({"cron": "*/20 * * * *"}, ["01:00", "01:40", "02:00"]),
        ({"timezone": "Asia/Kathmandu"}, ["01:00", "02:15"]),
        ({"args": {"user": 8}}, ["01:00", "02:00"]),
    ],
)
async def test_an_edit_starts_from_now_and_never_fires_at_once(start, clock, report, change, ticks):
    scheduler = await start(report)
    await scheduler.put_schedule("r", job="report", cron=HOURLY)
    await clock.advance_to(at("01:20"))
    await scheduler.put_schedule("r", **{"job": "report", "cron": HOURLY} | change)
    await clock.advance_to(at("02:15"))
    assert report.ticks == report.starts == ticks
    assert report.runs[-1].args == change.get("args", {})


@pytest.mark.stages("sqlite", "postgres")
async def test_an_edit_first_records_the_ticks_that_are_due(make_scheduler, clock, report):
    scheduler = make_scheduler(report)
    await scheduler.put_schedule("r", job="report", cron=HOURLY, args={"user": 7})
    await clock.advance_to(at("03:10"))
    await scheduler.put_schedule("r", job="report", cron="30 * * * *", args={"user": 8})
    async with scheduler:
        await clock.advance_to(at("03:30"))
    assert await ledger(scheduler, "r") == ["01:00..02:00 missed", "03:00 succeeded", "03:30 succeeded"]
    assert [run.args["user"] for run in report.runs] == [7, 8]


async def test_putting_unchanged_values_changes_nothing(make_scheduler, clock, report):
    scheduler = make_scheduler(report)
    made = await scheduler.put_schedule("r", job="report", cron=HOURLY, args={"a": 1, "b": 2})
    await clock.advance_to(at("03:10"))
    assert (
        await scheduler.put_schedule(
            "r", job="report", cron=" @hourly", timezone="utc", args={"b": 2, "a": 1}
        )
        == made
    )
    assert await ledger(scheduler, "r") == []


@pytest.mark.stages("sqlite", "postgres")
async def test_a_deleted_schedule_runs_no_more_even_if_a_run_was_queued(start, clock, report):
    report.takes = 20
    scheduler = await start(report, concurrency=1)
    for key in "ab":
        await scheduler.put_schedule(key, job="report", cron=MINUTELY)
    await clock.advance(70)
    (running,) = (run.schedule for run in report.runs)
    assert [await scheduler.delete_schedule(key) for key in "aba"] == [True, True, False]
    await clock.advance(300)
    assert [run.schedule for run in report.finished] == [running]
    assert sorted(run.status for run in await scheduler.history("report")) == ["skipped", "succeeded"]
    assert await scheduler.schedules() == []


@pytest.mark.stages("sqlite", "postgres")
async def test_deleting_and_creating_again_neither_repeats_a_tick_nor_overlaps_a_run(start, clock, report):
    report.takes = 90
    scheduler = await start(report)
    await scheduler.put_schedule("r", job="report", cron=MINUTELY)
    await clock.advance(60)
    await scheduler.delete_schedule("r")
    await scheduler.put_schedule("r", job="report", cron=MINUTELY)
    await clock.advance(120)
    assert await ledger(scheduler, "r") == ["00:01 succeeded", "00:02 skipped", "00:03 running"]


@pytest.mark.parametrize(
    ("bad", "field", "says"),
    [
        ({"cron": "61 * * * *"}, "cron", "minute '61'"),
        ({"cron": "0 0 30 2 *"}, "cron", "'0 0 30 2 *'"),
        ({"cron": None}, "cron", "must be text"),
        ({"cron": ["0", "6"]}, "cron", "must be text"),
        ({"timezone": "Europe/Pariss"}, "timezone", "did you mean 'Europe/Paris'"),
        ({"args": {"when": at("00:00")}}, "args", "datetime"),
        ({"args": {"ratio": float("nan")}}, "args", "JSON"),
        ({"args": [7]}, "args", "mapping"),
        ({"args": {"text": "x" * 70_000}}, "args", "pass an id"),
        ({"paused": "false"}, "paused", "True or False"),
        ({"key": ""}, "key", "1 to 200"),
        ({"key": "k" * 201}, "key", "1 to 200"),
        ({"key": "a\0b"}, "key", "invalid key"),
        ({"key": 7}, "key", "text"),
        ({"key": "heartbeat"}, "key", "declared job"),
    ],
)
async def test_a_bad_schedule_is_refused_and_changes_nothing(make_scheduler, report, bad, field, says):
    scheduler = make_scheduler(report)
    good = await scheduler.put_schedule("r", job="report", cron=HOURLY)
    with pytest.raises(InvalidSchedule) as refusal:
        await scheduler.put_schedule(**{"key": "r", "job": "report", "cron": MINUTELY} | bad)
    assert refusal.value.field == field
    assert says in str(refusal.value)
    assert await scheduler.schedules() == [good]


async def test_unknown_names_are_refused_with_a_suggestion(make_scheduler, report):
    scheduler = make_scheduler(report)
    with pytest.raises(UnknownName, match="unknown job 'Reprot'; did you mean 'report'"):
        await scheduler.put_schedule("r", job="Reprot", cron=HOURLY)
    with pytest.raises(UnknownName, match="unknown job 'None'"):
        await scheduler.put_schedule("r", job=None, cron=HOURLY)
    for call in (scheduler.pause, scheduler.resume, scheduler.run_now):
        with pytest.raises(UnknownName, match="unknown job 'heartbeet'; did you mean 'heartbeat'"):
            await call("heartbeet")
        for odd in ("\0", "\udc80", "k" * 10_000, 7):
            with pytest.raises(UnknownName):
                await call(odd)


async def test_a_declared_schedule_cannot_be_deleted(start):
    with pytest.raises(InvalidSchedule, match="pause it, or remove it from the code"):
        await (await start(Probe())).delete_schedule("tidy")


async def test_a_declared_job_does_not_take_over_a_stored_schedule(make_scheduler, report):
    stored = await make_scheduler(report).put_schedule("tidy", job="report", cron=HOURLY)
    scheduler = make_scheduler(report, Probe())
    with pytest.raises(InvalidSchedule, match="a stored schedule has the key 'tidy'"):
        await scheduler.start()
    assert await scheduler.schedules() == [stored]


@pytest.mark.stages("sqlite", "postgres")
async def test_stored_schedules_are_paged_and_searched(start, report):
    async def keys(*arguments, **filters):
        return [schedule.key for schedule in await scheduler.schedules(*arguments, **filters)]

    scheduler = await start(report)
    for key, name in {"c": "Zoë", "a": "100%", "b": "Ada"}.items():
        await scheduler.put_schedule(key, job="report", cron=HOURLY, args={"who": name})
    assert (await keys(limit=2), await keys(after="b")) == (["a", "b"], ["c"])
    assert [await keys(search=text) for text in (" ada ", "%", "Zoë", "_", "\0")] == [
        ["b"],
        ["a"],
        ["c"],
        [],
        [],
    ]
    assert await keys(["heartbeat", "c", *map(str, range(40_000))]) == ["c", "heartbeat"]
