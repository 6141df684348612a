"""Alerts in virtual time, to a real webhook and a real receiver of Sentry's protocol."""

import asyncio
import gzip
import json
import sqlite3
import threading
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from scheduler import Database, Health, Problem, Scheduler, Shift
from scheduler.channels import Alert, Apprise, Sentry, Webhook
from scheduler.monitoring import telling
from scheduler.monitoring.alerts import Alerter
from scheduler.monitoring.verdict import OWN, Findings
from scheduler.store.cluster import incidents
from scheduler.testing import crash
from tests.support.dashboard import Shop
from tests.support.server import eventually
from tests.support.watchdog import Site


class Watched:
    """Schedulers whose one check reports the keys in `standing`."""

    def __init__(self, database, clock, hook):
        self.database, self.clock, self.hook = database, clock, hook
        self.standing, self.broken, self.schedulers = [], False, []

    async def check(self, now):
        if self.broken:
            raise RuntimeError("the check is broken")
        return [Problem(key, f"{key} is wrong.", "Mend it.", key == "fire") for key in self.standing]

    async def start(self, *others):
        channels = [*others, Webhook(self.hook.url)]
        scheduler = Scheduler(self.database, clock=self.clock, checks=[self.check], alert_channels=channels)
        self.schedulers.append(scheduler)
        await scheduler.start()
        return scheduler

    async def during(self, minutes, *keys):
        self.standing = keys
        for _ in range(minutes):
            await self.clock.advance(60)

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.hook.requests]

    @property
    def told(self):
        return [[("-" if a["ended"] else "+") + a["key"] for a in body["alerts"]] for body in self.bodies]


@pytest.fixture
def hook():
    with Site((204, b"")) as site:
        yield site


@pytest.fixture
async def watched(database, clock, hook):
    yield (watched := Watched(database, clock, hook))
    for scheduler in watched.schedulers:
        await scheduler.stop()


async def test_a_problem_is_told_once_when_it_starts_and_once_when_it_ends(watched):
    await watched.start()
    with capture_logs() as log:
        await watched.during(2)
        await watched.during(5, "disk")
        await watched.during(3, "disk", "fire")
        await watched.during(3)
    assert watched.told == [["+disk"], ["+fire"], ["-disk", "-fire"]]
    assert [(entry["event"], entry["key"]) for entry in log if entry["event"].startswith("alert.")] == [
        (f"alert.{event}", key) for event in ("started", "ended") for key in ("disk", "fire")
    ]
    body = watched.bodies[1]
    assert (
        body["text"] == body["content"] and "CRITICAL: fire is wrong.\n  What to do: Mend it." in body["text"]
    )


async def test_a_restart_and_a_change_of_leader_neither_repeat_nor_lose_an_alert(watched):
    first = await watched.start()
    await watched.during(1, "disk")
    await first.stop()
    second = await watched.start()
    await watched.during(1, "disk")
    await watched.start()
    await watched.during(2, "disk")
    await crash(second)
    await watched.during(3)
    assert watched.told == [["+disk"], ["-disk"]]


async def test_a_crash_right_after_an_alert_does_not_repeat_it(watched, clock):
    first = await watched.start()
    await clock.advance()
    watched.standing = ["disk"]
    await clock.advance()
    assert watched.told == [["+disk"]]
    await crash(first)
    await watched.start()
    await watched.during(3, "disk")
    assert watched.told == [["+disk"]]


async def test_what_a_webhook_refused_is_offered_ever_more_rarely_and_survives_a_crash(watched, hook):
    hook.answer = (500, b"")
    first = await watched.start()
    with capture_logs() as log:
        await watched.during(10, "disk")
    assert len(hook.requests) == 4
    assert "the webhook answered 500" in str(log) and hook.url not in str(log)
    await crash(first)
    hook.answer, hook.requests = (204, b""), []
    await watched.start()
    await watched.during(4, "disk")
    assert watched.told == [["+disk"]]


async def test_a_flapping_problem_stands_until_it_has_stayed_away(watched):
    await watched.start()
    for _ in range(12):
        await watched.during(1, "disk")
        await watched.during(2)
    assert watched.told == [["+disk"], ["-disk"], ["+disk"]]
    await watched.during(4)
    assert watched.told[3:] == [["-disk"]]


async def test_many_problems_make_one_message_that_discord_takes_with_the_critical_first(watched):
    await watched.start()
    await watched.during(2, *(f"disk-{number}-{'😀' * 20}" for number in range(200)), "fire")
    (body,) = watched.bodies
    assert body["content"].startswith("201 problems started: Scheduler\n```\nCRITICAL: fire")
    assert "more: see the dashboard" in body["content"] and len(body["content"].encode("utf-16")) < 2 * 2000


async def test_a_trickle_of_problems_makes_one_message_a_minute(watched, clock):
    await watched.start()
    for count in range(1, 9):
        watched.standing = [str(number) for number in range(count)]
        await clock.advance(15)
    assert watched.told == [["+0"], ["+1", "+2", "+3"], ["+4", "+5", "+6", "+7"]]


async def test_a_problems_text_calls_nobody_and_stays_in_its_block(watched):
    await watched.start()
    await watched.during(1, "``` @everyone @here <!channel> <@U1> \0 \ud800")
    (body,) = watched.bodies
    assert body["allowed_mentions"] == {"parse": []} and body["content"].count("```") == 2
    assert not [call for call in ("@everyone", "@here", "<!channel>", "<@U1>") if call in body["text"]]


async def test_a_broken_check_does_not_end_the_problems_that_it_hides(watched):
    await watched.start()
    await watched.during(2, "disk")
    watched.broken = True
    await watched.during(2, "disk")
    watched.broken = False
    await watched.during(2, "disk")
    assert watched.told == [["+disk"], ["+check-failed:check"], ["-check-failed:check"]]


async def test_a_lost_database_is_told_while_it_is_lost_and_recorded_afterwards(watched, database, clock):
    async def rename(suffix, to):
        async with database.write() as connection:
            for table in ("scheduler_identity", "scheduler_alerts"):
                await connection.exec_driver_sql(f"ALTER TABLE {table}{suffix} RENAME TO {table}{to}")

    scheduler = await watched.start()
    await watched.during(2, "disk")
    await rename("", "_away")
    await watched.during(3, "disk")
    assert watched.told == [["+disk"], ["+database"]]
    await rename("_away", "")
    await watched.during(1, "disk")
    await scheduler.stop()
    await watched.start()
    await watched.during(2, "disk")
    assert watched.told[2:] == [["-database"]]
    async with database.read() as connection:
        kept = await connection.run_sync(incidents.load, clock.now() - incidents.KEPT)
    assert [(each.key, bool(each.ended_at)) for each in kept] == [("disk", False), ("database", True)]


@pytest.mark.stages("postgres")
async def test_a_stopped_postgresql_is_told_once_each_way(stage, own_postgres, clock, hook):
    database = Database(own_postgres.url())
    watched = Watched(database, clock, hook)
    scheduler = await watched.start()
    await watched.during(1)
    own_postgres.stop()
    await watched.during(3)
    assert watched.told == [["+database"]]
    own_postgres.start()
    await watched.during(2)
    await scheduler.stop()
    await database.close()
    assert watched.told == [["+database"], ["-database"]]


async def test_a_channel_that_hangs_holds_up_no_other_and_is_given_up_on(watched, monkeypatch):
    monkeypatch.setattr(telling, "SEND_TIMEOUT", 3)
    with Site((204, b"")) as hanging, capture_logs() as log:
        hanging.gate = threading.Event()
        await watched.start(Webhook(hanging.url))
        await watched.clock.settle()
        watched.standing = ["disk"]
        advancing = asyncio.create_task(watched.clock.advance(0))
        await asyncio.to_thread(eventually, lambda: watched.told)
        told_meanwhile = "alert.not_delivered" not in str(log)
        await advancing
        hanging.gate.set()
    assert told_meanwhile and watched.told == [["+disk"]]
    refused = [(entry["channel"], entry["error"]) for entry in log if entry["event"] == "alert.not_delivered"]
    assert refused == [("Webhook", "TimeoutError")]


async def test_sentry_gets_alerts_and_a_jobs_exception_without_its_variables(database, clock, hook):
    def events():
        bodies = [gzip.decompress(request.body) for request in hook.requests]
        return [json.loads(body.splitlines()[2]) for body in bodies]

    hook.answer = (200, b"{}")
    shop = Shop(database, clock, alert_channels=[Sentry(f"http://key@127.0.0.1:{hook.server_port}/7")])
    async with shop.scheduler:
        shop.error = "no room"
        await clock.advance(minutes=11)
        shop.error = None
        await clock.advance(minutes=60)
    await asyncio.to_thread(eventually, lambda: len(hook.requests) >= 3)
    failure, started, ended = events()
    assert {request.path for request in hook.requests} == {"/api/7/envelope/"}
    (exception,) = failure["exception"]["values"]
    assert (exception["type"], exception["value"], failure["tags"]["job"]) == (
        "ValueError",
        "no room",
        "tidy",
    )
    assert exception["stacktrace"]["frames"][-1]["function"] == "tidy"
    assert not any(frame.get("vars") for frame in exception["stacktrace"]["frames"])
    assert [(event["level"], event["tags"]["problem"]) for event in (started, ended)] == [
        ("error", "job-failed:tidy"),
        ("info", "job-failed:tidy"),
    ]


async def test_apprise_delivers_to_its_address_and_says_when_it_cannot(hook):
    channel, alert = (
        Apprise(hook.url.replace("http", "json")),
        Alert(Problem("disk", "It is full.", "Grow it."), False),
    )
    await channel.send([alert])
    assert "PROBLEM: It is full." in json.loads(hook.requests[0].body)["message"]
    hook.answer = (500, b"")
    with pytest.raises(ConnectionError):
        await channel.send([alert])
    with pytest.raises(ValueError, match="cannot read the address"):
        Apprise("nowhere")


async def test_a_leader_whose_shift_begins_under_a_write_lock_still_alerts(database, clock, hook):
    async def health():
        found = [Problem("database-unwritable", "It is locked.", "Unlock it.")]
        return Findings(Health("degraded", 0, "id", found), {OWN: found})

    await Scheduler(database, clock=clock).migrate()
    alerter = Alerter(database, clock, health, [], [Webhook(hook.url)], {}, [])
    with closing(sqlite3.connect(database.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        serving = clock.spawn(alerter.serve(Shift(clock, frozenset(alerter.post.duties))))
        await clock.advance(15)
        serving.cancel()
    assert Watched(database, clock, hook).told == [["+database-unwritable"]]


async def test_an_incident_keeps_its_length_when_the_clock_is_set_back(watched, database, clock):
    await watched.start()
    await watched.during(3, "disk")
    clock.step(days=-1000)
    await watched.during(1)
    async with database.read() as connection:
        known = await connection.run_sync(incidents.load, clock.now() - telling.MEMORY)
    (disk,) = (each for each in known if each.key == "disk")
    assert 120 <= (disk.ended_at - disk.started_at).total_seconds() <= 240
