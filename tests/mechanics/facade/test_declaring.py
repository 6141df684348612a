"""Declaring and finding jobs, and what is refused at the start."""

import sys
from datetime import timedelta
from functools import partial

import pytest

from scheduler import AlreadyRunning, InvalidArgument, Scheduler, SchedulerError, UnknownName, discover, job
from tests.support.ledger import HOURLY, Probe, events, ledger

URL = "sqlite:///never-opened.db"
SOURCE = "from scheduler import job\n\n@job({0!r}, '@daily')\ndef work(run): ...\n"


async def work(run): ...


async def yields(run):
    yield


@pytest.fixture
def package(tmp_path, monkeypatch):
    def write(files):
        for name, source in {"__init__.py": "", **files}.items():
            (path := tmp_path / "chores" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        return "chores"

    yield write
    for name in [name for name in sys.modules if name.partition(".")[0] == "chores"]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", ""),
        ("name", "two words"),
        ("priority", 101),
        ("rate", "10/day"),
        ("queue", "two words"),
        ("retry_on", "KeyError"),
        ("per", "customer"),
        ("name", work),
        ("cron", "every day"),
        ("cron", "0 0 31 4 *"),
        ("timezone", "CEST+2"),
        ("timeout", 0),
        ("timeout", "5m"),
        ("timeout", float("nan")),
        ("timeout", 1e300),
        ("retries", -1),
        ("retries", 1.5),
        ("retry_delay", -1),
        ("backoff", 0.5),
        ("backoff", float("inf")),
        ("catch_up", -1),
    ],
)
def test_a_bad_option_is_refused_with_its_field_and_value(field, value):
    with pytest.raises(InvalidArgument) as refusal:
        job(**{"name": "tidy", "cron": HOURLY, field: value})(work)
    assert refusal.value.field == field
    assert repr(value) in str(refusal.value)


@pytest.mark.parametrize(
    ("function", "says"),
    [
        (lambda run, more: None, "has a schedule, which cannot give it 'more'"),
        (yields, "its body would never run"),
        (job("inner", HOURLY)(work), "'tidy' and 'inner' decorate one function"),
    ],
)
def test_a_function_that_could_not_run_is_refused(function, says):
    with pytest.raises(InvalidArgument, match=says):
        job("tidy", HOURLY)(function)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("concurrency", 0),
        ("lease", 0),
        ("shutdown_timeout", -1),
        ("history_days", 0),
        ("history_days", 1_000_000),
        ("history_days", timedelta(days=30)),
        ("jobs", [work]),
    ],
)
def test_a_bad_scheduler_option_is_refused(field, value):
    with pytest.raises(InvalidArgument) as refusal:
        Scheduler(URL, **{field: value})
    assert refusal.value.field == field


@pytest.mark.parametrize("url", ["", "app.db", "mysql://host/db", "sqlite://", "sqlite:///:memory:"])
def test_a_database_that_cannot_serve_is_refused(url):
    with pytest.raises(SchedulerError, match="use sqlite:///path"):
        Scheduler(url)


def test_an_override_for_an_unknown_job_is_refused_with_a_suggestion():
    with pytest.raises(UnknownName, match="unknown job 'heartbeet'; did you mean 'heartbeat'"):
        Scheduler(URL, [job("tidy")(work)], crons={"heartbeet": HOURLY})


def test_declaring_registers_nothing_and_leaves_the_function_callable():
    double = job("double", HOURLY)(lambda run: run * 2)
    assert double(4) == 8
    assert set(Scheduler(URL).jobs) == {"heartbeat", "prune-history"}


def test_discovery_finds_each_job_once_at_any_depth(package):
    files = {
        "one.py": SOURCE.format("one"),
        "again.py": "from chores.one import work",
        "deep/__init__.py": "",
        "deep/two.py": SOURCE.format("two"),
        "bare/folder/three.py": SOURCE.format("three"),
        "templates/mail.jinja": "",
        "__main__.py": "raise SystemExit",
    }
    assert sorted(found.name for found in discover(package(files), "chores.one")) == ["one", "three", "two"]


def test_a_module_that_cannot_be_imported_is_not_passed_over(package):
    with pytest.raises(ModuleNotFoundError, match="no_such_library"):
        discover(package({"broken.py": "import no_such_library"}))


def test_a_duplicate_name_is_refused_with_both_places(package):
    jobs = discover(package({"a.py": SOURCE.format("tidy"), "b.py": SOURCE.format("tidy")}))
    with pytest.raises(
        InvalidArgument, match=r"duplicate job name 'tidy', in chores.a.work and chores.b.work"
    ):
        Scheduler(URL, jobs)


def test_the_heartbeat_cannot_be_replaced_but_the_pruning_can():
    with pytest.raises(InvalidArgument, match="duplicate job name 'heartbeat'"):
        Scheduler(URL, [job("heartbeat", HOURLY)(work)])
    own = job("prune-history", HOURLY)(work)
    assert Scheduler(URL, [own]).jobs["prune-history"] is own


async def test_starting_a_running_scheduler_is_refused_and_harms_nothing(start, clock):
    scheduler = await start(tidy := Probe())
    with pytest.raises(AlreadyRunning, match="already running"):
        await scheduler.start()
    await clock.advance(60)
    await scheduler.stop()
    await scheduler.stop()
    async with scheduler:
        await clock.advance(60)
    assert tidy.ticks == ["00:01", "00:02"]


async def test_any_callable_can_be_a_job(start):
    class Callable:
        async def __call__(self, run):
            return {"kind": "object"}

    async def with_more(kind, run):
        return {"kind": kind}

    functions = {
        "object": Callable(),
        "partial": partial(with_more, "partial"),
        "lambda": lambda run: with_more("lambda", run),
    }
    scheduler = await start(*(job(name)(function) for name, function in functions.items()))
    for name in functions:
        assert (await scheduler.run_now(name, wait=True)).metrics == {"kind": name}


async def test_jobs_that_share_a_start_minute_get_a_warning_and_still_run(start, clock, scheduler_log):
    scheduler = await start(Probe(cron="30 * * * *", timezone="Asia/Kolkata"), Probe("other", HOURLY))
    (warning,) = events(scheduler_log, "stagger.clash")
    assert warning["detail"].startswith("tidy and other both start at minute 0; free minutes include 1, 3, 4")
    await clock.advance(hours=1)
    assert await ledger(scheduler) == await ledger(scheduler, "other") == ["01:00 succeeded"]


async def test_the_warning_of_a_shared_minute_follows_an_edited_schedule(start):
    scheduler = await start(Probe(cron="30 * * * *"), Probe("other", HOURLY))
    assert await scheduler.stagger_warnings() == []
    await scheduler.reschedule("other", cron="30 4 * * *")
    (warning,) = await scheduler.stagger_warnings()
    assert warning.startswith("tidy and other both start at minute 30")
    await scheduler.reschedule("other", every=5400)
    assert await scheduler.stagger_warnings() == []
