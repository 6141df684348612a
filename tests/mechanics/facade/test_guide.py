"""The examples in docs/scheduler.md, exactly as printed, and its tables against the code."""

import importlib
import inspect
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from apscheduler.triggers.cron import CronTrigger

from scheduler import Cron, Scheduler, job
from tests.support.ledger import MONDAY, eventually, serving

pytestmark = pytest.mark.empty_database

GUIDE = (Path(__file__).parents[3] / "docs" / "scheduler.md").read_text()


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Imports one of the guide's files, in an empty folder."""
    blocks = re.findall(r"`(\w+)\.py`(?:, continued)?:\n\n```python\n(.*?)```", GUIDE, re.DOTALL)
    assert len(blocks) == GUIDE.count("```python")
    for name, source in blocks:
        with (tmp_path / f"{name}.py").open("a") as file:
            file.write(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module
    for name, _ in blocks:
        sys.modules.pop(name, None)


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
