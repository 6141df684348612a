"""What a release stored opens whole with today's code, and carries on."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from mentoring.mail import Status
from mentoring.settings import Settings
from mentoring.wiring import open_platform
from scheduler.testing import VirtualClock
from tests.released.populate import SETTINGS, client_of
from tests.released.snapshot import PASSWORD, snapshot
from tests.support.dashboard import Operator
from tests.support.ledger import ledger
from tests.support.schema import indexes

pytestmark = [pytest.mark.stages("sqlite", "postgres"), pytest.mark.empty_database]

RUN_STATUSES = {"queued", "running", "succeeded", "failed", "timed_out", "interrupted"}
GAP_STATUSES = {"skipped", "missed", "paused"}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format_*")), ids=lambda folder: folder.name)
def stored(request, stage, database_url):
    """Loads a dump, and gives what its release showed of it."""
    dump = (request.param / f"{stage}.sql").read_text()
    if stage == "sqlite":
        (file := Path(database_url.removeprefix("sqlite:///"))).parent.mkdir()
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(dump)
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute(dump)
    return json.loads((request.param / f"{stage}.json").read_text())


@pytest.fixture
async def platform(stored, database_url, mailbox, tmp_path):
    settings = Settings(database_url=database_url, data_dir=tmp_path, smtp_url=mailbox.url, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform:
        yield platform


async def test_everything_is_found(platform, stored):
    then = stored["found"]
    assert {run["status"] for run in then["runs"]} >= RUN_STATUSES | GAP_STATUSES
    assert {mail["status"] for mail in then["mail"]} == set(Status)
    async with client_of(platform) as api:
        now = await snapshot(platform, api)
        # Today's code declares more jobs.
        now["declared"] = [job for job in now["declared"] if job["name"] != "monday-mail"]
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
        assert (await ledger(scheduler, "greets"))[-6:] == [
            f"{time} succeeded" for time in ("01:10", "01:20", "01:30", "01:40", "01:50", "02:00")
        ]
        assert await ledger(scheduler, "rests") == ["00:10..02:00 paused"]
    # The two who get a reminder, and the mail that was waiting. Nothing goes again, and nothing doubtful.
    arrived = Counter(mail.recipient.partition("@")[0] for mail in mailbox.messages)
    assert arrived == {"queued": 1, "deferred": 1, "ada": 1, "ben": 1}
