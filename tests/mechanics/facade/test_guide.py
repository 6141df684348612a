"""The examples in the library's manual, exactly as printed, and the tables against the code."""

import importlib
import inspect
import logging
import re
import sys
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
import sqlalchemy as sa
from apscheduler.triggers.cron import CronTrigger

from scheduler import Cron, Scheduler, job
from scheduler.scheduler import Sync
from tests.released import interface
from tests.support.guide import GUIDE, MANUAL, ROOT, write_examples
from tests.support.ledger import MONDAY, eventually, serving
from tests.support.watchdog import Site

pytestmark = pytest.mark.empty_database


@pytest.fixture
def example(tmp_path, monkeypatch, everytick):
    """Imports one of the guide's files, in an empty folder."""
    write_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    for folder in (everytick, tmp_path):
        monkeypatch.syspath_prepend(folder)
    yield importlib.import_module
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


async def test_the_app_stores_a_schedule_and_runs_it(example, capsys):
    app = example("app")
    async with serving(app.app) as client:
        refused = await client.put("/users/7/report", params={"cron": "0 25 * * *"})
        assert refused.status_code == 422
        assert "hour '25'" in refused.json()["detail"]["cron"]
        stored = await client.put("/users/7/report", params={"cron": "* * * * * *", "timezone": "Asia/Tokyo"})
        assert stored.json()["when"] == "Every second"
        await eventually(lambda: app.scheduler.history("report", status="succeeded"))
        assert (await client.get("/health")).json()["status"] == "ok"
    assert "report for user 7" in capsys.readouterr().out


async def test_the_nudge_waits_two_hours_unless_the_order_is_paid(example):
    async with serving((shop := example("shop")).app) as client:
        for path in ("1", "2", "2/pay"):
            (await client.post(f"/orders/{path}")).raise_for_status()
        paid, unpaid = await shop.scheduler.history("nudge")
        assert (paid.status, unpaid.status) == ("cancelled", "queued")
        assert timedelta(minutes=110) < unpaid.tick - shop.scheduler.clock.now() < timedelta(hours=2)


async def test_the_conversion_is_cancelled_and_the_listener_hears(example, capsys, monkeypatch):
    async def reached():
        return (await scheduler.history("convert"))[0].progress

    monkeypatch.setenv("DASHBOARD_TOKEN", "secret")
    async with example("convert").scheduler as scheduler:
        run = await scheduler.enqueue("convert", {"file": "b.mov"})
        assert (await eventually(reached)).text == "Converting b.mov"
        await scheduler.cancel(run.id)
        await scheduler.wait(run.id, 30)
    assert "convert: cancelled" in capsys.readouterr().out


@pytest.fixture
async def rehearse(example, tmp_path):
    """Starts some of the examples' jobs in virtual time."""
    schedulers = []

    async def rehearse(*jobs, **options):
        clock, rarely = example("everytick.testing").VirtualClock(), {"heartbeat": "@yearly"}
        make = example("everytick").Scheduler
        schedulers.append(make(f"sqlite:///{tmp_path}/app.db", jobs, clock=clock, crons=rarely, **options))
        await schedulers[-1].start()
        return schedulers[-1]

    yield rehearse
    for scheduler in schedulers:
        await scheduler.stop()


async def test_the_cron_and_the_interval(example, rehearse, capsys):
    nightly = example("nightly")
    await (await rehearse(nightly.rollup, nightly.refresh)).clock.advance(hours=4)
    said = capsys.readouterr().out
    assert "before 2026-01-05 01:30:00+00:00" in said and said.count("refreshing") == 2


async def test_the_quote_comes_back_typed_and_a_slip_is_refused_as_printed(example):
    orders = example("orders")
    async with orders.scheduler as scheduler:
        assert await orders.ask(uuid4()) == orders.Quote(Decimal("29.70"), date(2027, 1, 31))
        with pytest.raises(ValueError) as refused:
            await scheduler.enqueue("quote", {"cuont": 3})
    assert f"\n{refused.value}\n" in GUIDE


@pytest.mark.parametrize(
    ("status", "starts"), [(200, [0]), (404, [0]), (500, [0, 10, 30, 70, 150]), (429, [0])]
)
async def test_the_fetch_is_retried_as_its_page_says(example, rehearse, status, starts):
    scheduler = await rehearse(fetch := example("fetching").fetch)
    with Site((status, b"page")) as site:
        await scheduler.enqueue(fetch.with_args(site.url))
        await scheduler.clock.advance(200)
    runs = (await scheduler.history("fetch"))[::-1]
    assert [(run.started_at - MONDAY).total_seconds() for run in runs] == starts
    assert runs[-1].status == {200: "succeeded", 429: "queued"}.get(status, "failed")
    assert len(site.requests) == (7 if status == 429 else len(starts))


async def test_each_customer_gets_ten_pushes_a_second_and_urgent_work_goes_first(example, rehearse, capsys):
    crm = example("crm")
    scheduler = await rehearse(
        crm.push, crm.reset_password, crm.reindex, queues=crm.scheduler.queues, concurrency=1
    )
    pushes = [crm.push.with_args(customer, contact) for customer in (7, 8) for contact in range(15)]
    await scheduler.enqueue_many(pushes)
    await scheduler.clock.advance(0.5)
    done = await scheduler.history("push", status="succeeded")
    assert Counter(run.args["customer"] for run in done) == {7: 10, 8: 10}
    waiting = await scheduler.history("push", status="queued")
    assert "Its job's rate is used up for 7." in {run.why_waiting for run in waiting}

    await scheduler.enqueue_many([crm.reindex.with_args(1), *map(crm.reset_password.with_args, (1, 2))])
    await scheduler.clock.advance()
    assert re.findall("sending|reindexing", capsys.readouterr().out) == ["sending", "sending", "reindexing"]


async def test_the_mistake_welcomes_twice(example, rehearse, capsys):
    scheduler = await rehearse(mistaken := example("trials").mistaken_trial)
    await scheduler.enqueue(mistaken.with_args(7))
    await scheduler.clock.advance(days=31)
    assert re.findall("to 7: (.*)", capsys.readouterr().out) == ["Welcome", "Welcome", "Your trial has ended"]


async def test_the_payroll_pays_each_once_though_it_fails_half_way(example, rehearse):
    async def execute(*statements):
        async with scheduler.database.write() as connection:
            results = [await connection.exec_driver_sql(each) for each in statements]
            return results[-1].scalars().all() if results[-1].returns_rows else None

    scheduler = await rehearse(payroll := example("payroll").payroll)
    await execute(
        "CREATE TABLE people (id integer, balance integer)",
        "INSERT INTO people VALUES (1, 0), (2, 0), (3, 0)",
        "CREATE TRIGGER closed BEFORE UPDATE ON people WHEN new.id = 2 BEGIN SELECT raise(ABORT, 'no'); END",
    )
    run = await scheduler.enqueue(payroll)
    await scheduler.clock.advance(1)
    assert await execute("DROP TRIGGER closed", "SELECT balance FROM people") == [100, 0, 0]
    assert await scheduler.result(run.id) == 3
    assert await execute("SELECT balance FROM people") == [100, 100, 100]


def test_the_inbox_is_left_for_later_at_a_shutdown(example):
    empty_inbox, make_run = example("draining").empty_inbox, example("everytick.testing").make_run
    Path("inbox").mkdir()
    (letter := Path("inbox/letter")).touch()
    with pytest.raises(example("everytick").Later):
        empty_inbox(make_run(stopping=True))
    assert letter.exists()
    empty_inbox(make_run())
    assert not letter.exists()


def test_only_an_order_that_is_saved_is_confirmed(example):
    checkout = example("checkout")
    with checkout.engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE orders (id integer PRIMARY KEY)")
    checkout.place(7)
    with pytest.raises(sa.exc.IntegrityError):
        checkout.place(7)
    assert [(run.args, run.status) for run in checkout.scheduler.sync.run_queued()] == [
        ({"order": 7}, "succeeded")
    ]
    checkout.scheduler.sync.stop()
    checkout.engine.dispose()


async def test_the_failed_backup_reaches_the_webhook(example, monkeypatch):
    monkeypatch.setattr(example("everytick.scheduler"), "Clock", example("everytick.testing").VirtualClock)
    with Site((204, b"")) as hook:
        monkeypatch.setenv("ALERT_URL", hook.url)
        monkeypatch.delenv("PING_URL", raising=False)
        async with example("alerting").scheduler as scheduler:
            await scheduler.run_now("backup")
            await scheduler.clock.advance(minutes=2)
    (alert,) = hook.requests
    assert "Shop" in str(alert.body) and "the disk is full" in str(alert.body)


async def test_a_jobs_lines_are_marked(example, rehearse, capsys, monkeypatch):
    monkeypatch.setattr(shop := logging.getLogger("shop"), "handlers", [])
    example("marked")
    scheduler = await rehearse(example("everytick").job("tell")(lambda: shop.warning("inside")))
    run = await scheduler.wait((await scheduler.enqueue("tell")).id)
    shop.warning("outside")
    assert f"tell {run.id} inside\n- - outside\n" in capsys.readouterr().err


def test_a_secret_that_is_named_is_hidden(example):
    Path("crm.key").write_text("marmalade\n")
    example("hiding")
    assert example("everytick.secrecy").hide("not marmalade") == "not …"


async def test_the_check_and_the_service(example, capsys, monkeypatch):
    async def relayed():
        return "relaying" in capsys.readouterr().out

    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=5))
    async with example("upkeep").scheduler as scheduler:
        await eventually(relayed)
        assert [problem.key for problem in (await scheduler.health()).problems] == ["disk"]


async def test_the_manuals_own_async_tests_pass(example, tmp_path, capsys):
    await example("test_crash").test_tidy_catches_up_once(tmp_path)
    await (trials := example("test_trials")).test_a_trial_sends_two_messages(capsys)
    (another := tmp_path / "another").mkdir()
    await trials.test_a_trial_welcomes_once_and_ends_after_30_days(another, capsys)


def test_the_manuals_own_plain_test_passes(example, tmp_path):
    example("test_albums").test_an_album_adds_up_its_sizes(tmp_path)


def test_the_readme_shows_the_guides_first_script():
    (script,) = re.findall(r"(?s)```python.*?```", (ROOT / "scheduler/README.md").read_text())
    assert script in GUIDE


def section(heading):
    return (MANUAL / "reference.md").read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]


@pytest.mark.parametrize(
    ("heading", "function", "first"),
    [("A job's options", job, {"name"}), ("The scheduler's options", Scheduler, {"database", "jobs"})],
)
def test_the_reference_has_every_option_with_its_real_default(heading, function, first):
    parameters = inspect.signature(function).parameters
    listed = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\| (`.+?) \|", section(heading))))
    assert {*listed, *first} == {*parameters}
    documented = re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", section(heading), re.MULTILINE)
    assert len(documented) >= 5
    assert documented == [(name, repr(parameters[name].default).replace("'", '"')) for name, _ in documented]


def test_the_reference_marks_the_calls_that_take_a_connection():
    for cell in re.findall(r"(?m)^\| (`.+?) \|", section("The scheduler's calls")):
        for name, rest in re.findall(r"`(\w+)\((?=(.*))", cell):
            assert ("*" in rest) == ("connection" in inspect.signature(getattr(Sync, name)).parameters), name
    assert not [name for name in vars(Sync) if name[0] != "_" and f"{name}(" not in GUIDE]


def test_all_that_was_released_is_still_in_the_docs():
    released = set(Path(interface.__file__).with_suffix(".txt").read_text().splitlines())
    assert sorted(released - set(interface.shown(released))) == []


def test_the_manual_knows_nothing_of_the_platform():
    pages = [ROOT / "scheduler/README.md", *MANUAL.glob("*.md")]
    assert not [
        page.name for page in pages if re.search(r"(?i)mentor|\bmembers?\b|\bbills?\b", page.read_text())
    ]


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (CronTrigger.from_crontab("0 6 * * 0", "UTC"), "0 6 * * MON"),
        (CronTrigger(day="1-7", day_of_week="mon", timezone="UTC"), "0 0 * * MON#1"),
    ],
)
def test_the_translations_from_apscheduler_tick_alike(theirs, ours):
    tick = MONDAY.replace(hour=12)
    for _ in range(14):
        assert theirs.get_next_fire_time(None, tick.replace(second=1)) == (
            tick := Cron.parse(ours).after(tick)
        )
