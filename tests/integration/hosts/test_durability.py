"""Real processes are stopped and killed at random, under steps, children, limits and rates."""

import random
import signal
import time
from collections import defaultdict

import pytest
import sqlalchemy as sa

from scheduler import Scheduler
from scheduler.store.tables import permits
from tests.support import ledger
from tests.support._forking import LIBRARY, Preloaded
from tests.support.server import PATIENCE, eventually

pytestmark = [pytest.mark.slow, pytest.mark.stages("sqlite", "postgres"), pytest.mark.timeout(600)]

APP = """
import asyncio, os, time
import sqlalchemy as sa
from scheduler import Run, Scheduler

scheduler = Scheduler(os.environ["MENTORING_DATABASE_URL"], lease=2, concurrency=4)
log = os.open("notes", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

def note(*words):
    os.write(log, f"{time.monotonic()} {os.getpid()} {' '.join(map(str, words))}\\n".encode())

def pay(connection, person):
    connection.execute(sa.text("INSERT INTO paid VALUES (:person)"), {"person": person})
    note("pay", person)
    time.sleep(0.005)

@scheduler.job("payroll", idempotent=True, timeout=None)
async def payroll(run: Run) -> None:
    for person in range(1000):
        await run.transaction(f"pay {person}", pay, person)

@scheduler.job("sync", idempotent=True, limit=2, rate="20/s", per="customer")
async def sync(run: Run, customer: int) -> int:
    note("begin", customer)
    await asyncio.sleep(0.05)
    note("end", customer)
    return customer

@scheduler.job("flow", idempotent=True)
async def flow(run: Run, number: int) -> int:
    await run.transaction("before", pay, number)
    await run.sleep("rest", 0.2)
    return sum(await run.gather("all", [sync.with_args(n % 2) for n in range(40)]))

scheduler.run_forever()
"""


class Program:
    def __init__(self, site, database, seed):
        self.site, self.scheduler, self.chance = site, Scheduler(database), random.Random(seed)
        (site.folder / "app.py").write_text(APP)
        (site.folder / "notes").touch()
        self.deaths = {}

    async def queue(self, name, many):
        await self.scheduler.migrate()
        await ledger.execute(self.scheduler, sa.text("CREATE TABLE paid (person integer)"))
        self.scheduler.job(name)(lambda run: None)
        return [await self.scheduler.enqueue(name, args) for args in many]

    def notes(self):
        return [line.split() for line in (self.site.folder / "notes").read_text().splitlines()]

    def start(self):
        return self.site.start("app.py", program=Preloaded(f"{LIBRARY} asyncpg sqlalchemy.ext.asyncio"))

    def work(self, count):
        wanted = len(self.notes()) + count
        eventually(lambda: len(self.notes()) >= wanted, explain=self.site.servers[-1].log)

    def end(self, server):
        server.process.send_signal(self.chance.choice([signal.SIGKILL, signal.SIGTERM]))
        self.deaths[str(server.process.pid)] = time.monotonic()
        server.process.wait(PATIENCE)

    async def paid(self):
        return [
            row[0] for row in await ledger.execute(self.scheduler, sa.text("SELECT * FROM paid ORDER BY 1"))
        ]


@pytest.fixture
def program(site, database, pytestconfig):
    return Program(site, database, pytestconfig.getoption("--crash-seed"))


async def test_a_thousand_people_are_each_paid_once(program, pytestconfig):
    (run,) = await program.queue("payroll", [{}])
    for _ in range(rounds := pytestconfig.getoption("--crash-rounds") // 2):
        server = program.start()
        program.work(program.chance.randrange(2, 2 + min(500 // rounds, 100)))
        time.sleep(program.chance.random() / 100)
        program.end(server)
    assert len(await program.paid()) < 1000
    program.start()
    assert (await program.scheduler.wait(run.id, timeout=120)).status == "succeeded"
    assert await program.paid() == [*range(1000)]


async def test_three_processes_exceed_no_limit_or_rate_and_forget_nothing(program, pytestconfig):
    rounds = pytestconfig.getoption("--crash-rounds") // 4
    runs = await program.queue("flow", [{"number": n} for n in range(2 * rounds)])
    servers = [program.start() for _ in range(3)]
    for _ in range(rounds):
        server = servers.pop(0)
        eventually(lambda: "has started" in server.log(), explain=server.log)  # noqa: B023
        if await program.scheduler.count("flow", status="succeeded") < len(runs) - 2:
            program.work(program.chance.randrange(5, 30))
        program.end(server)
        servers.append(program.start())
    assert [await program.scheduler.result(run.id, timeout=120) for run in runs] == [20] * len(runs)
    assert await program.paid() == [*range(len(runs))]
    assert await program.scheduler.count("sync", status="succeeded") == 40 * len(runs)
    assert (
        await ledger.execute(program.scheduler, permits.select().where(permits.c.name.like("limit %"))) == []
    )

    at_work, starts = defaultdict(list), defaultdict(list)
    for when, pid, what, customer in program.notes():
        if what == "end":
            at_work[customer].remove(pid)
        elif what == "begin":
            at_work[customer].append(pid)
            starts[customer].append(now := float(when))
            assert sum(program.deaths.get(each, now) >= now for each in at_work[customer]) <= 2
            assert now - [0, *starts[customer]][-21:][0] >= 1
