from datetime import UTC, datetime, timedelta
from types import SimpleNamespace as Row

import pytest

from jobs.auto_end_sessions import is_forgotten
from jobs.expire_requests import is_stale
from jobs.session_reminders import needs_reminder
from jobs.weekly_reports import is_owed
from mentoring.domain.reports.contents import figures, period_start
from scheduler import discover
from scheduler.monitoring.stagger import clashes

NOW = datetime(2026, 1, 9, 6, 1, tzinfo=UTC)


def at(**offset):
    return NOW + timedelta(**offset)


@pytest.mark.parametrize(
    ("starts_at", "status", "reminded_at", "expected"),
    [
        (at(seconds=1), "scheduled", None, True),
        (at(minutes=75), "scheduled", None, True),
        (at(minutes=75, seconds=1), "scheduled", None, False),
        (NOW, "scheduled", None, False),
        (at(minutes=30), "scheduled", at(minutes=-15), False),
        (at(minutes=30), "cancelled", None, False),
    ],
)
def test_a_session_is_reminded_once_in_the_75_minutes_before_it(starts_at, status, reminded_at, expected):
    assert needs_reminder(Row(starts_at=starts_at, status=status, reminded_at=reminded_at), NOW) is expected


@pytest.mark.parametrize(
    ("created_at", "starts_at", "status", "expected"),
    [
        (at(hours=-48), at(days=1), "pending", False),
        (at(hours=-48, seconds=-1), at(days=1), "pending", True),
        (at(hours=-1), NOW, "pending", True),
        (at(days=-9), at(days=-1), "accepted", False),
    ],
)
def test_a_request_is_stale_after_48_hours_or_at_its_start(created_at, starts_at, status, expected):
    assert is_stale(Row(created_at=created_at, starts_at=starts_at, status=status), NOW) is expected


@pytest.mark.parametrize(
    ("status", "starts_at", "started_at", "expected"),
    [
        ("running", at(hours=-4), at(hours=-3), False),
        ("running", at(hours=-2), at(hours=-3, seconds=-1), True),
        ("scheduled", at(hours=-3), None, False),
        ("scheduled", at(hours=-3, seconds=-1), None, True),
        ("completed", at(hours=-9), at(hours=-9), False),
    ],
)
def test_a_session_is_forgotten_after_three_hours(status, starts_at, started_at, expected):
    assert is_forgotten(Row(status=status, starts_at=starts_at, started_at=started_at), NOW) is expected


@pytest.mark.parametrize(
    ("reported_until", "owed", "since"),
    [
        (at(days=-7), True, at(days=-7)),
        (at(days=-21), True, at(days=-21)),
        (NOW, False, at(days=-7)),
        (at(days=3650), True, at(days=-7)),
    ],
)
def test_a_report_runs_from_the_last_one_unless_that_lies_in_the_future(reported_until, owed, since):
    assert is_owed(reported_until, NOW, at(minutes=29)) is owed
    assert period_start(reported_until, NOW) == since


def test_figures_keep_currencies_apart():
    bills = [
        Row(billed_minutes=60, billed_amount=9000, currency="EUR", first=True),
        Row(billed_minutes=30, billed_amount=4500, currency="EUR", first=False),
        Row(billed_minutes=45, billed_amount=6000, currency="JPY", first=True),
    ]
    amounts = {"EUR": 13500, "JPY": 6000}
    assert figures(bills) == {"completed": 3, "billed_minutes": 135, "amounts": amounts, "new_people": 2}


def test_the_jobs_are_idempotent_and_share_no_start_minute():
    declared = [job for job in discover("jobs") if job.cron]
    assert {job.name: job.cron.expression for job in declared}.items() >= {
        "session-reminders": "0,15,30,45 * * * *",
        "expire-requests": "10 * * * *",
        "purge-tokens": "5 0 * * *",
        "weekly-reports": "1 6 * * 5",
        "auto-end-sessions": "20,50 * * * *",
        "heartbeat": "2-57/5 * * * *",
        "prune-history": "25 3 * * *",
    }.items()
    assert all(job.idempotent for job in declared)
    assert clashes(declared, NOW) == []
