"""`mentoring simulate` passes on the product as it is, and fails once a safeguard is taken out."""

import ast
import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest
import structlog
from typer.testing import CliRunner

from mentoring.cli import app
from mentoring.mail import Outbox
from mentoring.mail.sending import queue, sender
from mentoring.simulation import audit, hosting, run
from mentoring.simulation.server import Server
from scheduler.store.runs import claims, results, steps
from scheduler.store.schedules.dispatch import Dispatch


@pytest.fixture(autouse=True)
def quiet():
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL),
        logger_factory=structlog.ReturnLoggerFactory(),
    )


@pytest.fixture
def simulate(monkeypatch):
    def one_day(**faults_a_week):
        monkeypatch.setattr(hosting, "A_WEEK", faults_a_week)
        result = CliRunner().invoke(app, ["simulate", "--days", "1"], catch_exceptions=False)
        return result.exit_code, result.stdout

    return one_day


@pytest.mark.slow
def test_it_passes_and_leaves_the_real_database_and_smtp_server_alone(site, mailbox):
    result = site.run("simulate", "--days", 2, "--seed", 7, smtp_url=mailbox.url)

    rows = {line.split()[0]: line.split()[1:] for line in result.stdout.splitlines()}
    assert "in 40 time zones" in result.stdout
    assert all(int(rows[name][0]) > 0 for name in ("reminders", "reports", "bills", "ticks", "steps"))
    assert (list(site.folder.iterdir()), mailbox.connections) == ([], 0)


@pytest.mark.slow
def test_a_seed_repeats_a_day_full_of_faults_to_the_microsecond(monkeypatch):
    def each_in_turn(chance, start, end):
        return [(start + number * hosting.HOUR, fault) for number, fault in enumerate(hosting.A_WEEK, 1)]

    monkeypatch.setattr(run, "plan_faults", each_in_turn)

    journal = run.simulate(1, seed=3)

    assert journal == run.simulate(1, seed=3)
    assert {outage.fault for outage in journal.outages} == set(hosting.A_WEEK)
    assert [tally.faults for tally in audit.audit(journal).values()] == [[]] * len(audit.ROWS)


@pytest.mark.slow
def test_without_the_claim_on_a_run_a_tick_runs_twice(simulate, monkeypatch):
    # The first process to take a tick runs it, but leaves its row for the next.
    add, admit, record = Dispatch._add_runs, claims.Claims.admit, results.record
    taken = Counter()

    def unclaimed_at_first(self, found, most, **options):
        taken.update(claim.id for claim in found[:1])
        return found[:1] if found and taken[found[0].id] == 1 else admit(self, found, most, **options)

    def unless_unclaimed(connection, process, now, ended, jobs):
        ended = [each for each in ended if taken[each[0].id] > 1]
        return record(connection, process, now, ended, jobs)._replace(queued=True)

    monkeypatch.setattr(Dispatch, "_add_runs", lambda self, *runs, free: add(self, *runs, free=False))
    monkeypatch.setattr(claims.Claims, "admit", unclaimed_at_first)
    monkeypatch.setattr(results, "record", unless_unclaimed)

    code, output = simulate()

    assert code == 1
    assert "duplicate: attempt 1 of" in output


@pytest.mark.slow
def test_without_the_claim_on_a_mail_a_crash_sends_it_twice(simulate, monkeypatch):
    record, arm = sender.record, Server.arm
    monkeypatch.setattr(queue, "claim", lambda connection, **_: True)
    monkeypatch.setattr(sender, "record", lambda on, attempt: record(on, replace(attempt, claimed=False)))
    monkeypatch.setattr(Server, "arm", lambda server, fault, *_: arm(server, fault, "transmit", 2))

    code, output = simulate(crash=35)

    assert code == 1
    assert "duplicate: " in output


@pytest.mark.slow
def test_without_the_mail_key_a_report_goes_out_twice(simulate, monkeypatch):
    put = Outbox.put

    def put_without_keys(outbox, connection, *messages):
        return put(outbox, connection, *(replace(message, key=uuid4().hex) for message in messages))

    monkeypatch.setattr(Outbox, "put", put_without_keys)

    code, output = simulate(deploy=140)

    assert code == 1
    assert "duplicate: week ahead" in output


@pytest.mark.slow
def test_without_the_record_of_steps_one_runs_twice(simulate, monkeypatch):
    of_run = steps.of_run

    def without_the_first(connection, run):
        return {name: row for name, row in of_run(connection, run).items() if name != "draw"}

    monkeypatch.setattr(steps, "of_run", without_the_first)

    code, output = simulate()

    assert code == 1
    assert "duplicate: the first step of" in output


@pytest.mark.slow
def test_without_the_record_of_outages_a_harm_is_silent(simulate, monkeypatch):
    async def none(*_):
        return []

    monkeypatch.setattr("scheduler.Scheduler.outages", none)

    code, output = simulate(crash=70)

    assert code == 1
    assert "missed: alarm for the fault 'crash'" in output


def test_the_audit_shares_no_code_with_what_it_audits():
    own = {
        f"mentoring.simulation.{name}"
        for name in ("audit", "audit_alarms", "audit_bills", "journal", "tally")
    }
    for module in own:
        tree = ast.parse(Path(audit.__file__).with_stem(module.rpartition(".")[2]).read_text())
        imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
        imported |= {
            name.name for node in ast.walk(tree) if isinstance(node, ast.Import) for name in node.names
        }
        assert {name for name in imported if name.startswith(("mentoring", "scheduler", "jobs"))} <= own
