"""The examples in the library's manual, exactly as printed, and the tables against the code."""

import importlib
import inspect
import re
import sys
from datetime import timedelta
from types import SimpleNamespace

import pytest
from apscheduler.triggers.cron import CronTrigger

from scheduler import Cron, Scheduler, job
from tests.support.guide import GUIDE, write_examples
from tests.support.ledger import MONDAY, eventually, serving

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


def test_the_interval(example):
    assert example("sync").sync.timing.describe() == "Every 90 minutes"


async def test_the_check_and_the_service(example, capsys, monkeypatch):
    async def relayed():
        return "relaying" in capsys.readouterr().out

    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=5))
    async with example("upkeep").scheduler as scheduler:
        await eventually(relayed)
        assert [problem.key for problem in (await scheduler.health()).problems] == ["disk"]


async def test_the_guides_own_test_passes(example, tmp_path):
    await example("test_app").test_tidy_catches_up_once(tmp_path)


@pytest.mark.parametrize(("heading", "function"), [("Jobs", job), ("The scheduler's options", Scheduler)])
def test_the_documented_defaults_are_the_real_ones(heading, function):
    section = GUIDE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    documented = re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", section, re.MULTILINE)
    parameters = inspect.signature(function).parameters
    assert len(documented) >= 5
    assert documented == [(name, repr(parameters[name].default).replace("'", '"')) for name, _ in documented]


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
