"""A site whose job mails without a pause, and the audit of what came of it."""

import asyncio
from collections import Counter
from datetime import timedelta
from itertools import pairwise

import pytest

from mentoring.mail import MailLog, Message, Outbox, Templates
from scheduler import Clock, Scheduler
from tests.support.server import eventually

# The key is the run's and the address is the tick's, so a tick that runs twice shows as a duplicate too.
JOB = """
from mentoring.mail import MailLog, Message
from scheduler import job

@job("chatter", "* * * * * *")
async def chatter(run):
    backlog = await MailLog(run.context.database).entries(status="queued", limit=30)
    addresses = [f"{run.tick:%Y%m%d%H%M%S}-{n}@example.com" for n in range(max(30 - len(backlog), 1))]
    batch = [Message(f"{run.id}:{to}", to, "test", {}) for to in addresses]
    async with run.context.database.write() as connection:
        await run.context.outbox.add(connection, *batch)
"""


def pytest_addoption(parser):
    parser.addoption("--crash-rounds", type=int, default=20, help="how often the crash test ends the server")
    parser.addoption("--crash-seed", type=int, default=1, help="chooses the crash test's signals and moments")


class Chatter:
    def __init__(self, site, mailbox, database):
        site.add_jobs(JOB)
        site.settings |= {"smtp_url": mailbox.url, "lease": 1, "mail_interval": 0.02}
        self._mailbox = mailbox
        self._log, self._scheduler = MailLog(database), Scheduler(database)

    def mails(self, count=3):
        """Wait for more mail."""
        self._mailbox.wait_for(len(self._mailbox.messages) + count, timeout=60)

    async def mail_from_outside(self):
        """Queue a mail as another process would, and wait for it."""
        database = self._scheduler.database
        outbox = Outbox(database, Clock(), Templates(base_url="http://localhost"), "test@example.com")
        async with database.write() as connection:
            await outbox.add(connection, Message("outside", "outside@example.com", "test", {}))
        eventually(lambda: self._mailbox.to("outside@example.com"))

    def ticks(self, server):
        """Wait for two more runs."""
        done = len(server.events("run.succeeded", job="chatter"))
        server.wait_for("run.succeeded", done + 2, job="chatter")

    async def audit(self):
        """Let a live server empty the outbox, check it against the mailbox, and return the unconfirmed."""
        await self._scheduler.pause("chatter")
        async with asyncio.timeout(60):
            while await self._busy():
                await asyncio.sleep(0.1)
        arrived = Counter(mail.recipient for mail in self._mailbox.messages)
        assert [address for address, count in arrived.items() if count > 1] == []
        entries = await self._log.entries(limit=10**7)
        sent = {entry.recipient for entry in entries if entry.status == "sent"}
        unconfirmed = {entry.recipient for entry in entries if entry.status == "unconfirmed"}
        assert len(sent) + len(unconfirmed) == len(entries)
        assert sent == arrived.keys() - unconfirmed
        return unconfirmed

    async def audit_ticks(self):
        """Each second from the first tick to the last is in the ledger once."""
        runs = await self._scheduler.history("chatter", limit=10**7)
        spans = sorted((run.tick, run.last_tick or run.tick) for run in runs)
        assert len(spans) > 1
        assert [pair for pair in pairwise(spans) if pair[1][0] - pair[0][1] != timedelta(seconds=1)] == []

    async def _busy(self):
        runs = await self._scheduler.history("chatter", status="running")
        return runs or [
            entry for status in ("queued", "sending") for entry in await self._log.entries(None, status)
        ]


@pytest.fixture
def chatter(site, mailbox, database):
    return Chatter(site, mailbox, database)
