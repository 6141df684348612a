"""Real processes meet real trouble while they mail."""

import random
import resource
import signal
import sqlite3
import threading
import time
from contextlib import closing
from datetime import datetime

import pytest

from scheduler import Scheduler
from scheduler.database.sqlite import BUSY_TIMEOUT
from tests.support import kinds, ledger
from tests.support.server import PATIENCE, eventually, faketime

pytestmark = pytest.mark.slow

STAGES = ["MAIL", "RCPT", "DATA", "content", "kept"]
HOUR, YEAR = 3600, 365 * 86400


def at(mailbox, step, action):
    """Act while the sender waits for the SMTP server's next answer at a stage."""
    done = threading.Event()
    mailbox.script(step, lambda: (action(), done.set())[1])
    assert done.wait(PATIENCE)


@pytest.mark.timeout(0)
@pytest.mark.stages("sqlite", "postgres")
async def test_kills_at_random_moments_cause_no_duplicate_and_lose_no_tick(
    site, mailbox, chatter, pytestconfig, stage
):
    chance = random.Random(pytestconfig.getoption("--crash-seed"))
    kills = 0
    for _ in range(pytestconfig.getoption("--crash-rounds") // (1 if stage == "sqlite" else 4)):
        how = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
        kills += how == signal.SIGKILL
        server = site.serve()
        chatter.mails(1)
        # Left to chance alone, few signals would land in the milliseconds that matter most.
        if chance.random() < 0.5:
            at(mailbox, chance.choice(STAGES), lambda: server.process.send_signal(how))  # noqa: B023
        else:
            time.sleep(chance.random())
            server.process.send_signal(how)
        server.process.wait(PATIENCE)
        server.kill()

    site.serve()
    chatter.mails()
    unconfirmed = await chatter.audit()
    await chatter.audit_ticks()
    print(f"{len(mailbox.messages)} mails, {kills} kills, {len(unconfirmed)} unconfirmed")
    assert len(unconfirmed) <= kills


@pytest.mark.parametrize(("how", "doubts"), [(signal.SIGKILL, 1), (signal.SIGTERM, 0)])
async def test_a_signal_during_data_costs_one_doubtful_mail_at_most(site, mailbox, chatter, how, doubts):
    server = site.serve()
    at(mailbox, "kept", lambda: server.process.send_signal(how))
    server.process.wait(PATIENCE)
    successor = site.serve()
    chatter.mails()
    assert len(await chatter.audit()) == doubts
    problems = [problem["key"] for problem in successor.api.get("/health").json()["problems"]]
    assert problems.count("mail-unconfirmed") == doubts


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process's files")
async def test_a_full_disk_stops_mail_and_loses_nothing(site, mailbox, chatter):
    def leave_room(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    server = site.serve()
    chatter.mails()
    # No file can be written now, the log included, and the sender is about to have a result to record.
    at(mailbox, "kept", lambda: leave_room(0))
    arrived, until = len(mailbox.messages), time.monotonic() + 3
    while time.monotonic() < until:
        assert server.api.get("/health/live").status_code == 200
        time.sleep(0.1)
    assert len(mailbox.messages) == arrived

    leave_room(resource.RLIM_INFINITY)
    chatter.ticks(server)
    assert await chatter.audit() == set()
    await chatter.audit_ticks()


async def test_a_locked_database_stops_mail_and_loses_nothing(site, mailbox, chatter, database):
    server = site.serve()
    chatter.mails()
    with closing(sqlite3.connect(database.path, check_same_thread=False, timeout=BUSY_TIMEOUT)) as intruder:
        at(mailbox, "kept", lambda: intruder.execute("BEGIN IMMEDIATE"))
        arrived = len(mailbox.messages)
        server.wait_for("mail.database_unavailable")
        assert server.api.get("/api/users").status_code == 200
        assert len(mailbox.messages) == arrived

    chatter.ticks(server)
    assert await chatter.audit() == set()
    await chatter.audit_ticks()


@pytest.mark.parametrize("step", ["RCPT", "DATA", "kept"])
@pytest.mark.stages("sqlite", "postgres")
async def test_a_process_frozen_past_its_lease_is_replaced_and_repeats_nothing(
    site, mailbox, chatter, database, step
):
    def freeze():
        at(mailbox, step, lambda: frozen.process.send_signal(signal.SIGSTOP))
        try:
            # Frozen in the middle of a write, it would keep every other process out of a SQLite file.
            if database.path:
                with closing(sqlite3.connect(database.path, timeout=0.5)) as connection:
                    connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return frozen.process.send_signal(signal.SIGCONT)
        return True

    frozen = site.serve()
    chatter.mails()
    eventually(freeze)
    successor = site.serve()
    successor.wait_for("mail.sent", 3)

    frozen.process.send_signal(signal.SIGCONT)
    frozen.wait_for("lease.lost")
    successor.stop()
    chatter.ticks(frozen)
    chatter.mails()
    assert len(await chatter.audit()) <= (step != "RCPT")
    await chatter.audit_ticks()


@pytest.mark.parametrize("seconds", [3, 2 * HOUR, 5 * HOUR, 10 * YEAR])
async def test_steps_of_the_wall_clock_repeat_nothing_and_stop_nothing(site, chatter, tmp_path, seconds):
    def set_clock(offset):
        (tmp_path / "next").write_text(f"{offset:+}")
        (tmp_path / "next").replace(tmp_path / "offset")

    set_clock(0)
    stepping = {
        "LD_PRELOAD": faketime("")["LD_PRELOAD"],
        "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "offset"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }
    server = site.serve(env=stepping)
    chatter.ticks(server)
    for offset in (-seconds, seconds):
        set_clock(offset)
        if offset == -2 * HOUR:
            # Schedules wait for such a step to be made up. Mail must not.
            await chatter.mail_from_outside()
        else:
            chatter.ticks(server)
            chatter.mails()
    ticks = [datetime.fromisoformat(run["tick"]) for run in server.events("run.succeeded", job="chatter")]
    assert (max(ticks) - min(ticks)).total_seconds() >= seconds
    # Mail from before a leap waits for the date to be confirmed.
    site.run("confirm-date", env=stepping, code=0 if seconds > YEAR else 1)
    assert await chatter.audit() == set()


@pytest.mark.stages("sqlite", "postgres")
async def test_kills_lose_no_committed_run_of_any_kind_and_repeat_none(site, database, pytestconfig):
    def starts():
        return sum(file.read_text().count("committed") for file in site.folder.glob("*.starts"))

    site.add_jobs(kinds.JOBS)
    site.settings["lease"] = 1
    chance, scheduler = random.Random(pytestconfig.getoption("--crash-seed")), Scheduler(database)
    for _ in range(pytestconfig.getoption("--crash-rounds") // 4):
        server, wanted = site.serve(), starts() + chance.randrange(1, 12)
        eventually(lambda: starts() >= wanted, explain=server.log)  # noqa: B023
        server.kill()

    server = site.serve()
    await scheduler.pause("feeder")

    async def calm():
        return not await kinds.unfinished(scheduler)

    await ledger.eventually(calm)
    assert server.stop() == 0
    assert (await kinds.audit(scheduler, site.folder))["interrupted"]
