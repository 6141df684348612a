"""What a release stored opens whole with today's code, and carries on."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from mentoring.mail import Status
from mentoring.settings import Settings
from mentoring.wiring import open_platform
from scheduler.testing import VirtualClock
from tests.released.populate import SETTINGS, client_of
from tests.released.sample_jobs import at
from tests.released.snapshot import PASSWORD, snapshot
from tests.support.dashboard import Operator
from tests.support.domain import Club
from tests.support.ledger import ledger
from tests.support.schema import indexes

pytestmark = [pytest.mark.stages("sqlite", "postgres"), pytest.mark.empty_database]

RUN_STATUSES = {"queued", "running", "succeeded", "failed", "timed_out", "interrupted"}
GAP_STATUSES = {"skipped", "missed", "paused"}
FORMATS = sorted(folder.name for folder in Path(__file__).parent.glob("format_*"))
since_format_2 = pytest.mark.parametrize("stored", FORMATS[1:], indirect=True)


@pytest.fixture(params=FORMATS)
def stored(request, stage, database_url):
    """Loads a dump, and gives what its release showed of it."""
    folder = Path(__file__).parent / request.param
    dump = (folder / f"{stage}.sql").read_text()
    if stage == "sqlite":
        (file := Path(database_url.removeprefix("sqlite:///"))).parent.mkdir()
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(dump)
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute(dump)
    return json.loads((folder / f"{stage}.json").read_text())


@pytest.fixture
async def platform(stored, database_url, mailbox, tmp_path):
    settings = Settings(database_url=database_url, data_dir=tmp_path, smtp_url=mailbox.url, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform:
        yield platform


async def test_everything_is_found(platform, stored):
    then = stored["found"]
    assert {run["status"] for run in then["runs"]} >= RUN_STATUSES | GAP_STATUSES
    assert {mail["status"] for mail in then["mail"]} == set(Status)
    for mail in then["mail"]:
        if mail["status"] == Status.CAPTURED:
            mail["sent_at"] = None  # format 1 dated it as sent
    async with client_of(platform) as api:
        now = await snapshot(platform, api)
        # Today's code declares more jobs.
        names = {job["name"] for job in then["declared"]}
        now["declared"] = [job for job in now["declared"] if job["name"] in names]
        for name, rows in then.items():
            assert rows, name
            kept = [{field: new[field] for field in old} for old, new in zip(rows, now[name], strict=True)]
            assert kept == rows, name

        me = await api.get("/api/me", headers={"Authorization": f"Bearer {stored['sign_in']}"})
        again = await api.post("/api/auth/sign-in", json={"email": "ada@example.com", "password": PASSWORD})
        assert me.json()["name"] == again.json()["user"]["name"] == "Ada"
        await (operator := Operator(api)).sign_in(platform.admin_token)
        alerts = await operator.read("/alerts")
        assert "Standing" in alerts and "Ended" in alerts
        assert "ValueError: no" in await operator.read("/history", schedule="fails")


async def test_it_ends_up_with_the_indexes_of_a_new_database(platform, stage, request):
    """So no released revision has been edited, and none gives an old database less than a new one."""
    template = request.getfixturevalue(f"{stage}_template")
    url = f"sqlite:///{template}"
    if stage == "postgres":
        url = request.getfixturevalue("postgres_server").url(template).replace("://", "+psycopg://")
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        new = indexes(connection)
    upgraded = await platform.context.database.transact(indexes)
    upgraded.pop("mentoring_secrets_pkey", None)  # made at the first start, by no revision
    assert upgraded == new != {}


async def test_it_runs_on(platform, stored, mailbox):
    async with platform.scheduler as scheduler:
        await platform.context.clock.advance_to("2026-01-05T02:04:00Z")
        assert await ledger(scheduler, "runs") == ["01:05 interrupted", "01:05 #2 succeeded"]
        assert await ledger(scheduler, "waits") == ["01:05 succeeded"]
        assert (await ledger(scheduler, "fails"))[-3:] == [
            "01:03 #2 failed",
            "02:03 failed",
            "02:03 #2 queued",
        ]
        assert (await ledger(scheduler, "greets"))[-6:] == succeeded("01:10 01:20 01:30 01:40 01:50 02:00")
        assert await ledger(scheduler, "rests") == ["00:10..02:00 paused"]
    # The two who get a reminder, and the mail that was waiting. Nothing goes again, and nothing doubtful.
    arrived = Counter(mail.recipient.partition("@")[0] for mail in mailbox.messages)
    assert arrived == {"queued": 1, "deferred": 1, "ada": 1, "ben": 1}


@since_format_2
async def test_its_schedules_keep_their_timing_and_their_lines(platform):
    async with platform.scheduler as scheduler:
        await platform.context.clock.advance_to("2026-01-05T02:04:00Z")
        expected = {
            "interval": succeeded("00:02 00:27 00:52 01:17 01:42"),
            "jittered": ["00:05 missed", *succeeded("00:35 01:05 01:35")],
            "bounded": succeeded("01:15 01:30"),
            "over": succeeded("00:02 00:04"),
            "deleted": succeeded("00:01"),
            "paused-interval": ["00:01..02:01 paused"],
            "resumed": ["00:20..00:40 paused", *succeeded("01:00 01:20 01:40 02:00")],
            "moved": [
                *succeeded("2026-01-04_12:00 00:55"),
                "manual succeeded",
                *succeeded("01:15 01:35 01:55"),
            ],
            "by-hand": ["manual interrupted", "manual #2 succeeded"],
            "every-tick-1": ["01:03 interrupted", "01:03 #2 succeeded", *succeeded("01:04 01:05 01:06")],
            "lines-up-1": [
                "01:03 interrupted",
                "01:03 #2 skipped",
                "01:04 skipped",
                "01:05 skipped",
                "01:06 succeeded",
            ],
            "fills": [
                "2026-01-03 01:00 succeeded",
                "2026-01-03 02:00 failed",
                "2026-01-03 03:00 interrupted",
                "2026-01-03 03:00 #2 succeeded",
                *succeeded("2026-01-03_04:00 2026-01-03_05:00"),
            ],
        }
        assert {key: await ledger(scheduler, key) for key in expected} == expected
        assert (await ledger(scheduler, "expire-requests"))[-3:] == succeeded("01:25 01:50 02:00")
        for key in ("every-tick-1", "lines-up-1", "fills"):
            assert_one_at_a_time(await scheduler.history(schedule=key, status="succeeded"))
        # These two ran, and only the schedule's pruned range still says so.
        assert await scheduler.backfill("pruned", at(4, 0, 10), at(4, 0, 30)) == 0
        assert (await scheduler.reschedule("moved")).cron == "0 12 * * *"


@since_format_2
async def test_its_one_off_runs_go_on_under_their_ids_and_keys(platform, stored):
    ids = {run["args"].get("say"): run["run_id"] for run in stored["found"]["runs"]}
    async with platform.scheduler as scheduler:
        await platform.context.clock.advance_to("2026-01-05T02:04:00Z")
        ends = {
            "due": (1, "succeeded"),
            "delayed": (1, "succeeded"),
            "first": (2, "skipped"),
            "second": (1, "succeeded"),
            "retrying": (3, "failed"),
            "retried": (2, "succeeded"),
            "cut short": (1, "interrupted"),
            "unresolved": (1, "failed"),
            "dismissed": (1, "failed"),
            "stopped": (1, "cancelled"),
            "called off": (1, "cancelled"),
        }
        last = {say: await scheduler.wait(ids[say], timeout=0) for say in ends}
        assert {say: (run.attempt, run.status) for say, run in last.items()} == ends
        assert {say for say, run in last.items() if run.unresolved} == {"retrying", "cut short", "unresolved"}
        assert last["delayed"].started_at == at(5, 1, 34).replace(second=31)
        assert last["retrying"].started_at == at(5, 1, 21).replace(second=30)
        assert last["second"].started_at >= at(5, 1, 6), (
            "its key was held until the dead process's lease ended"
        )
        assert [(run.status, run.stuck) for run in await scheduler.history("stubborn")] == [
            ("timed_out", False)
        ]

        await scheduler.enqueue("once", {"say": "sooner"}, key="far")
        await platform.context.clock.advance()
        assert not await scheduler.history("once", status="queued")
        assert (await scheduler.retry(ids["unresolved"])).attempt == 2


@since_format_2
async def test_a_correction_is_still_owed_to_the_next_report(platform):
    async with client_of(platform) as api:
        club = Club(platform, api, {})
        platform.context.clock.step(days=5)
        await club.run("weekly-reports")
        reports = [mail for mail in await club.mail("weekly_report") if mail.recipient == "ada@example.com"]
    counted = [(mail.data["completed"], mail.data["amounts"]) for mail in reports]
    assert counted == [(1, {"EUR": 9000}), (1, {"EUR": 7500 - 2250})]


def succeeded(times):
    return [f"{time.replace('_', ' ')} succeeded" for time in times.split()]


def assert_one_at_a_time(runs):
    spans = sorted((run.started_at, run.finished_at) for run in runs)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
