"""Writes the dumps of a new format version. Run it at the release that first stores that format.

python -m tests.released.populate tests/released/format_N
"""

import asyncio
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx

from mentoring.app import build_app
from mentoring.mail import Desk, Message, Outcome, Reply, Status, hold_after_restore
from mentoring.settings import Settings
from mentoring.wiring import open_platform
from scheduler import Scheduler
from scheduler.testing import VirtualClock, crash
from tests.released.sample_jobs import at, pruned
from tests.released.snapshot import PASSWORD, snapshot
from tests.support.daemons import Postgres, find_program
from tests.support.domain import Club

SETTINGS = {
    "job_modules": ["tests.released.sample_jobs"],
    "crons": {"HEARTBEAT": "*/15 * * * *"},
    "mail_interval": 0,
    "concurrency": 20,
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
    clock = VirtualClock(at(4, 0, 0))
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

        await _pruned_day(scheduler, clock)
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
        await _timings(scheduler)

        await scheduler.start()
        await clock.advance(minutes=6, seconds=30)
        await crash(scheduler)
        await clock.advance(minutes=45)
        await scheduler.start()
        await _ended_runs(scheduler, clock)
        await clock.advance_to(at(5, 1, 3))
        await _lines(scheduler)
        await clock.advance(seconds=30)
        await club.run("weekly-reports")
        await _corrections(club)
        await Desk(context.outbox).dismiss_all(Status.FAILED)
        await put("runs", "5 2 * * *", takes=60)
        await put("waits", "5 2 * * *")
        await clock.advance(seconds=60)
        await _unfinished_runs(scheduler, clock)
        await mail("sending")
        await mail("queued")
        await clock.advance_to("2026-01-05T01:05:30Z")
        await crash(scheduler)
        await scheduler.enqueue("once", {"say": "due", "b": 1, "a": [2]})
        await scheduler.run_now("moved")
        found = await snapshot(platform, api)
        return {"at": clock.now().isoformat(), "sign_in": sign_in, "found": found}


async def _pruned_day(scheduler, clock):
    """Ticks that ran, ticks that an outage took, and ticks that ran again, all since pruned."""
    async with scheduler:
        await clock.advance(minutes=25)
    await clock.advance(minutes=40)
    async with scheduler:
        await clock.advance(minutes=30)
    await clock.advance_to(at(5, 0, 0))
    await Scheduler(scheduler.database, [pruned], clock=clock, history_days=0.5).prune_history()


async def _timings(scheduler):
    put = partial(scheduler.put_schedule, job="once")
    await put("interval", every=1500, start=at(5, 0, 2))
    await put("jittered", cron="5,35 * * * *", jitter=600)
    await put("bounded", cron="*/15 * * * *", start=at(5, 1, 10), end=at(5, 1, 40))
    await put("over", cron="*/2 * * * *", end=at(5, 0, 5))
    await put("paused-interval", every=1800, start=at(5, 0, 1), paused=True)
    await put("resumed", cron="*/20 * * * *", paused=True)
    await put("deleted", cron="1 0 * * *")
    await put("fills", job="fills", cron="0 * 3 1 *")
    await scheduler.reschedule("moved", every=1200, start=at(5, 0, 55))
    await scheduler.reschedule("expire-requests", cron="*/25 * * * *", timezone="Asia/Tokyo")


async def _ended_runs(scheduler, clock):
    enqueue = scheduler.enqueue
    await scheduler.resume("resumed")
    await scheduler.delete_schedule("deleted")
    await enqueue("once", {"say": "done", "steps": 3}, key="done")
    await enqueue("once", {"say": "bad row", "bad_row": True})
    await enqueue("once", {"say": "unresolved", "fails": True}, key="unresolved")
    dismissed = await enqueue("once", {"say": "dismissed", "fails": True})
    retried = await enqueue("once", {"say": "retried", "fails_until": 1})
    stopped = await enqueue("once", {"say": "stopped", "takes": 200})
    await enqueue("once", {"say": "called off"}, key="called-off", delay=600)
    await enqueue("again", {"say": "retrying", "fails": True}, key="retrying")
    await clock.advance(seconds=20)
    await scheduler.dismiss(dismissed.id)
    await scheduler.retry(retried.id)
    await scheduler.cancel(stopped.id)
    await scheduler.cancel("called-off")


async def _lines(scheduler):
    """Each has a run at work and ticks in line behind it. The backfill has a success and a failure, too."""
    for name in ("lines-up", "every-tick"):
        await scheduler.put_schedule(
            f"{name}-1", job=name, every=60, start=at(5, 1, 3), end=at(5, 1, 6), args={"takes": 200}
        )
    await scheduler.backfill("fills", at(3, 1, 0), at(3, 6, 0))


async def _unfinished_runs(scheduler, clock):
    enqueue = scheduler.enqueue
    await enqueue("again", {"say": "first", "takes": 200, "steps": 10}, key="order-7")
    await enqueue("once", {"say": "cut short", "takes": 200})
    await enqueue("stubborn", key="stuck")
    await scheduler.put_schedule("by-hand", job="again", cron="0 0 1 1 *", args={"takes": 200})
    await scheduler.run_now("by-hand")
    await clock.advance(seconds=1)
    await enqueue("again", {"say": "second"}, key="order-7")
    await enqueue("once", {"say": "delayed"}, delay=1800)
    await enqueue("once", {"say": "next year"}, key="far", at=at(5, 0, 0).replace(year=2027))


async def _corrections(club):
    """A weekly report has counted session 5, so the next one owes the difference."""
    await club.correct({"id": 5}, "It began late", billed_minutes=45)
    await club.correct({"id": 2}, billed_amount=5000)
    mistake = await club.session(
        club.at(minutes=10), mentor_id=5, mentee_id=(await club.user("mentee"))["id"]
    )
    for verb in ("start", "end", "reopen", "cancel"):
        await club.act(mistake, verb)


async def _members(club):
    terms = {"hourly_rate": 9000, "currency": "EUR", "meeting_url": "https://meet.example.com/ada"}
    club.mentor = await club.user("mentor", name="Ada", email="ada@example.com", **terms)
    club.mentee = await club.user("mentee", name="Bén", email="ben@example.com", timezone="Asia/Tokyo")
    await club.call("PATCH", f"/users/{(await club.user('mentee'))['id']}", {"active": False})
    for currency, rate in (("HUF", 15_000), ("JPY", 7000), ("KWD", 25_500)):
        mentor = await club.user("mentor", hourly_rate=rate, currency=currency)
        await club.completed(45, mentor_id=mentor["id"])
    await club.completed(50)
    club.clock.step(days=-4)
    await club.completed(60)
    club.clock.step(days=4)
    await club.session(club.at(hours=-5))
    await club.session(club.at(hours=3))
    await club.act(await club.session(club.at(days=2)), "cancel")
    await club.act(await club.session(club.at(minutes=30)), "start")
    await club.request(club.at(minutes=5), minutes=15)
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
