"""Whatever edits, pauses, restarts, crashes and clock steps come, each tick is in the ledger exactly once.

For a longer hunt, raise SCHEDULER_EXAMPLES or vary SCHEDULER_SEED.
"""

import asyncio
import os
import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from scheduler import AlreadyRunning
from scheduler.store.tables import metadata
from scheduler.testing import VirtualClock, crash
from tests.support.ledger import MONDAY, QUIET, Fleet, Probe
from tests.support.ticks import CADENCES, WAIT_OUT, Account

pytestmark = [pytest.mark.stages("sqlite", "postgres", "bullmq"), pytest.mark.usefixtures("seldom_renewed")]

LEASE = 10
"""Minutes. Long, so that two servers renew it seldom."""
OPTIONS = {"lease": LEASE * 60, "shutdown_timeout": 0}

STORED = ("quick", "slow")
KEYS = (*STORED, "declared")
IN_UTC = [each for each in CADENCES if each.zone == "UTC"]
EITHER = (False, True)
MOVES = {}


def move(**choices):
    """A rule for Hypothesis, and a step of the walk."""

    def register(method):
        MOVES[method] = choices
        return rule(**{name: st.sampled_from(values) for name, values in choices.items()})(method)

    return register


def minute(instant):
    return (instant - MONDAY) // timedelta(minutes=1)


def empty(connection):
    for table in metadata.tables.values():
        if table.name != "scheduler_identity":
            connection.execute(table.delete())


class Operations(RuleBasedStateMachine):
    def __init__(self, database_url, queue_url):
        super().__init__()
        self.loop, self.clock = asyncio.Runner(), VirtualClock()
        self.do = self.loop.run
        self.fleet = Fleet(database_url, queue_url, self.clock)
        self.probes = {
            "quick": Probe("quick", None),
            "slow": Probe("slow", None, takes=25 * 60, timeout=None, raises=KeyError(), retries=1),
            "declared": Probe("declared", takes=12 * 60, timeout=None, idempotent=True),
        }
        self.accounts = {key: Account() for key in self.probes}
        self.servers, self.written_under = [], {}
        self.command = self.fleet.make(*self.probes.values())

    @property
    def now(self):
        return minute(self.clock.now())

    @initialize(cadence=st.sampled_from(IN_UTC))
    def begin(self, cadence):
        self.do(self.command.migrate())
        self.do(self.command.database.transact(empty))
        self.deploy(cadence)
        for key in STORED:
            self.put(key, cadence, elsewhere=False)

    @move(cadence=IN_UTC)
    def deploy(self, cadence):
        if len(self.servers) == 2:
            self.end_a_server(kill=True, which=0)
        server = self.fleet.make(*self.probes.values(), crons=QUIET | {"declared": cadence.cron}, **OPTIONS)
        self.do(server.start())
        self.servers.append(server)
        self.look()
        self.accounts["declared"].put(cadence, self.now)

    @move(kill=EITHER, which=[0, -1])
    def end_a_server(self, kill, which):
        if self.servers:
            server = self.servers.pop(which)
            self.do(crash(server) if kill else server.stop())

    @move(minutes=[1, 7, 10, 30, 60, 125])
    def let_time_pass(self, minutes):
        quick, began = self.accounts["quick"], self.now
        self.do(self.clock.advance(minutes=minutes))
        if self.servers and not quick.paused:
            on_time = {tick for tick in quick.newly_due(self.now) if tick > began}
            assert on_time - quick.optional <= self.ran("quick")
        self.look()

    @move(key=STORED, cadence=CADENCES, elsewhere=EITHER)
    def put(self, key, cadence, elsewhere):
        editor = self.command if elsewhere or not self.servers else self.servers[0]
        self.do(editor.put_schedule(key, job=key, cron=cadence.cron, timezone=cadence.zone))
        self.entries(key)
        if not self.accounts[key].cadence:
            self.accounts[key].step_back(self.now, self.ran(key))
        self.accounts[key].put(cadence, self.now)
        self.look()

    @move(key=STORED)
    def delete(self, key):
        assert self.do(self.command.delete_schedule(key)) == bool(self.accounts[key].cadence)
        self.entries(key)
        self.accounts[key].delete(self.now)

    @move(key=KEYS)
    def pause_or_resume(self, key):
        if (account := self.accounts[key]).cadence:
            self.do((self.command.resume if account.paused else self.command.pause)(key))
            account.switch(self.now)
            self.look()

    @move(key=KEYS)
    def run_now(self, key):
        # Without the schedule, the name would be the job's, whose own runs are not the schedule's.
        with suppress(AlreadyRunning):
            if self.accounts[key].cadence:
                self.do(self.command.run_now(key))
        self.look()

    @move(minutes=[3, 60, 200, 600])
    def step_forward(self, minutes):
        self.clock.step(minutes=minutes)
        self.look()

    @move(minutes=[1, 15, 100, 270, 330, 600], restart=EITHER)
    def step_back(self, minutes, restart):
        self.calm_down()
        behind = max(account.furthest for account in self.accounts.values()) - self.now + minutes
        # Near three hours, whether a schedule waits depends on how long ago its last tick was.
        if behind >= WAIT_OUT and minutes <= WAIT_OUT + max(each.period for each in CADENCES):
            return
        while restart and self.servers:
            self.end_a_server(kill=False, which=0)
        self.clock.step(minutes=-minutes)
        if minutes > WAIT_OUT:
            for key, account in self.accounts.items():
                account.step_back(self.now, self.ran(key))
        if restart:
            self.deploy(self.accounts["declared"].cadence)
        self.look()

    def calm_down(self):
        """With a server up for over a lease, no tick is held back by a dead process's flag."""
        if not self.servers:
            self.deploy(self.accounts["declared"].cadence)
        self.let_time_pass(LEASE + 3)
        for key, account in self.accounts.items():
            assert account.owed <= self.entries(key).keys(), key

    def look(self):
        if self.servers:
            self.do(self.clock.advance())
            for key, account in self.accounts.items():
                account.pass_to(self.now)
                self.entries(key)

    def ran(self, key):
        return {minute(run.tick) for run in self.probes[key].runs if not run.manual}

    def entries(self, key):
        """How often each tick is in the ledger. A gap holds the ticks of the cron it began under."""
        found = Counter()
        for row in self.do(self.command.history(schedule=key, limit=10_000)):
            if row.attempt == 0:
                assert row.tick <= row.last_tick
                cadence = self.written_under.setdefault(row.id, self.accounts[key].cadence)
                found.update(cadence.ticks(minute(row.tick) - 1, minute(row.last_tick)))
            elif row.attempt == 1 and not row.manual:
                found[minute(row.tick)] += 1
        return found

    @invariant()
    def no_tick_twice_and_none_invented(self):
        for key, account in self.accounts.items():
            entries, runs = self.entries(key), self.probes[key].runs
            assert set(entries.values()) <= {1}, key
            assert entries.keys() <= account.owed | account.optional, key
            # Only a pass that a shutdown has cut short is repeated as the same attempt.
            whole = [run for run in runs if not run._cancelled]
            # Manual runs that are asked for at one instant share it as their tick.
            assert len({(run.tick, run.attempt, run.manual and run.id) for run in whole}) == len(whole), key
            assert self.ran(key) <= entries.keys() - account.passed_while_paused, key
            assert self.probes[key].most_active <= 1, key

    def teardown(self):
        with self.loop:
            try:
                if self.accounts["declared"].cadence:
                    self.calm_down()
                    self.no_tick_twice_and_none_invented()
            finally:
                self.do(self.fleet.close())


@pytest.mark.stages("sqlite")
@pytest.mark.slow
@pytest.mark.timeout(390)
def test_each_tick_is_in_the_ledger_exactly_once(database_url, queue_url):
    examples = int(os.environ.get("SCHEDULER_EXAMPLES", 20))
    run_state_machine_as_test(
        lambda: Operations(database_url, queue_url),
        settings=settings(
            max_examples=examples, stateful_step_count=25, suppress_health_check=list(HealthCheck)
        ),
    )


def test_also_on_a_walk_that_mixes_every_move(database_url, queue_url, stage):
    """Hypothesis begins with plain examples, so a few of them alone would let most faults through."""
    chance, machine = (
        random.Random(int(os.environ.get("SCHEDULER_SEED", 1))),
        Operations(database_url, queue_url),
    )
    try:
        machine.begin(IN_UTC[0])
        moves = [*MOVES.items()] * (12 if stage == "sqlite" else 5)
        for method, choices in chance.sample(moves, len(moves)):
            arguments = {name: chance.choice(values) for name, values in choices.items()}
            print(machine.now, method.__name__, arguments)
            method(machine, **arguments)
            machine.no_tick_twice_and_none_invented()
    finally:
        machine.teardown()
