"""Writes the dumps of a new format version. Run it at the release that first stores that format.

python -m tests.released.populate tests/released/format_2
"""

import asyncio
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import httpx

from mentoring.app import build_app
from mentoring.mail import Desk, Message, Outcome, Reply, Status, hold_after_restore
from mentoring.settings import Settings
from mentoring.wiring import open_platform
from scheduler.testing import VirtualClock, crash
from tests.released.snapshot import PASSWORD, snapshot
from tests.support.daemons import Postgres, find_program
from tests.support.domain import Club

SETTINGS = {
    "job_modules": ["tests.released.sample_jobs"],
    "crons": {"HEARTBEAT": "*/15 * * * *"},
    "mail_interval": 0,
    "concurrency": 1,
}


class Line:
    """Each mail ends as its recipient's name says, and that to `sending@` never ends."""

    def __init__(self, clock):
        self._clock = clock

    async def offer(self, recipient):
        self._fate = recipient.partition("@")[0]
        return Reply(Outcome(self._fate), "No") if self._fate in ("bounced", "failed", "deferred") else None

    async def transmit(self, content):
        if self._fate == "sending":
            await self._clock.wait(asyncio.Event())
        return Reply(Outcome(self._fate if self._fate in ("captured", "unconfirmed") else "sent"), "250 OK")

    def close(self):
        pass


def client_of(platform):
    headers = {"Authorization": f"Bearer {platform.admin_token}"}
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(build_app(platform)), base_url="http://localhost", headers=headers
    )


async def populate(url, folder):
    clock = VirtualClock()
    settings = Settings(database_url=url, data_dir=folder, **SETTINGS)
    async with open_platform(settings, clock, delivery=Line(clock)) as platform, client_of(platform) as api:
        scheduler, context = platform.scheduler, platform.context
        club = Club(platform, api, (await api.get("/api/openapi.json")).json())

        async def mail(*names, **options):
            messages = [
                Message(f"{name}-{n}", f"{name}@example.com", "test", {}, **options)
                for n, name in enumerate(names)
            ]
            async with context.database.write() as connection:
                await context.outbox.add(connection, *messages)

        async def put(key, cron, **args):
            await scheduler.put_schedule(key, job="work", cron=cron, timezone="Europe/Paris", args=args)

        await mail("held")
        await hold_after_restore(context.database, clock.now())
        await mail("captured", "unconfirmed", "sent", "failed", "deferred", *["bounced"] * 3)
        await mail("dropped", expires_at=clock.now())
        sign_in = await _members(club)
        await put("greets", "*/10 * * * *", say="Grüße, 'all' \\ 日本")
        await put("fails", "3 * * * *", fails=True)
        await put("hangs", "*/2 1 5 1 *", takes=9999)
        await put("rests", "*/10 * * * *")
        await scheduler.pause("rests")
        await scheduler.pause("purge-tokens")

        await scheduler.start()
        await clock.advance(minutes=6, seconds=30)
        await crash(scheduler)
        await clock.advance(minutes=45)
        await scheduler.start()
        await clock.advance(minutes=12)
        await club.run("weekly-reports")
        await Desk(context.outbox).dismiss_all(Status.FAILED)
        await put("runs", "5 2 * * *", takes=60)
        await put("waits", "5 2 * * *")
        await clock.advance(seconds=60)
        await mail("sending")
        await mail("queued")
        await clock.advance_to("2026-01-05T01:05:30Z")
        await crash(scheduler)
        found = await snapshot(platform, api)
        return {"at": clock.now().isoformat(), "sign_in": sign_in, "found": found}


async def _members(club):
    terms = {"hourly_rate": 9000, "currency": "EUR", "meeting_url": "https://meet.example.com/ada"}
    club.mentor = await club.user("mentor", name="Ada", email="ada@example.com", **terms)
    club.mentee = await club.user("mentee", name="Bén", email="ben@example.com", timezone="Asia/Tokyo")
    await club.call("PATCH", f"/users/{(await club.user('mentee'))['id']}", {"active": False})
    for currency, rate in (("HUF", 15_000), ("JPY", 7000), ("KWD", 25_500)):
        mentor = await club.user("mentor", hourly_rate=rate, currency=currency)
        await club.completed(45, mentor_id=mentor["id"])
    await club.completed(50)
    await club.session(club.at(hours=-5))
    await club.session(club.at(hours=3))
    await club.act(await club.session(club.at(days=2)), "cancel")
    await club.act(await club.session(club.at(minutes=30)), "start")
    await club.request(club.at(minutes=5))
    await club.request(club.at(days=4))
    for days, verb in ((5, "accept"), (6, "decline")):
        await club.call("POST", f"/requests/{(await club.request(club.at(days=days)))['id']}/{verb}")
    await club.schedule("0 6 * * MON", timezone="Europe/Paris")
    await club.schedule("0 7 * * *", "upcoming_sessions", enabled=False)
    token = (await club.auth("magic-link/confirm", token=await club.link("magic-link")))["token"]
    await club.auth("password", 204, token, password=PASSWORD)
    return token


def write(target, name, dump, facts):
    (target / f"{name}.sql").write_text(_anywhere(dump))
    # One row a line, which keeps the file short and its differences readable.
    text = json.dumps(facts, ensure_ascii=False).replace("}, {", "},\n{")
    (target / f"{name}.json").write_text(_anywhere(text) + "\n")


def _anywhere(text):
    """Stacks name files of the machine that wrote them."""
    return text.replace(str(Path.cwd()), "/app").replace(sys.base_prefix, "/usr")


def main(target):
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        facts = asyncio.run(populate(f"sqlite:///{folder}/old.db", folder))
        with closing(sqlite3.connect(f"{folder}/old.db")) as connection:
            write(target, "sqlite", "\n".join(connection.iterdump()) + "\n", facts)
        facts = asyncio.run(populate(url := postgres.create_database(), folder))
        dump = subprocess.check_output([find_program("pg_dump"), "--inserts", "--no-owner", url], text=True)
        write(target, "postgres", re.sub(r"(?m)^(--.*|\\(un)?restrict .*|)\n", "", dump), facts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
