"""The back office as commands."""

import json

import pytest

PEOPLE = ("--mentor", "ada", "--mentee", "BEN@example.com")
WHEN = ("--at", "2100-02-02 10:00", "--tz", "europe/paris")


@pytest.fixture
def run(site):
    site.run(
        "members", "add", "ada@example.com", "--name", "Ada", "--role", "Mentor", "--hourly-rate", "90.50"
    )
    site.run("members", "add", "ben@example.com", "--name", "Ben Li", "--role", "mentee", "--invite")
    return site.run


@pytest.mark.slow
def test_members_are_found_edited_deactivated_exported_and_erased(site, run):
    assert "90.50" in run("members", "find", "ADA").stdout
    assert [user["id"] for user in site.listing("members", "find", "li", "ben")] == [2]
    (ada,) = site.listing(
        "members", "edit", "1", "--currency", "kwd", "--hourly-rate", "90.5", "--no-monday-mail"
    )
    assert (ada["hourly_rate"], ada["monday_mail"], ada["weekly_report"]) == (90_500, False, True)
    run("sessions", "book", *PEOPLE, *WHEN)
    refusal = run("members", "deactivate", "ben li", code=2).stderr
    assert "their 1 coming session." in refusal and "--keep-bookings: The bookings stay" in refusal
    assert site.listing("members", "find", "--deactivated") == []
    assert "called off" in run("members", "deactivate", "2", "--cancel-bookings").stdout
    assert json.loads(run("members", "export", "2").stdout)["sessions"][0]["status"] == "cancelled"
    assert "add --yes" in run("members", "erase", "2", code=2).stderr
    run("members", "erase", "ben@example.com", "--yes")
    assert "no member has the name 'ben li'" in run("members", "invite", "ben li", code=2).stderr
    logged = [each["action"] for each in site.listing("actions", "--on", "Member 2")]
    assert logged == [f"member.{verb}" for verb in ("erase", "export", "deactivate", "invite", "create")]


@pytest.mark.slow
def test_a_request_becomes_a_session_that_is_moved_billed_and_corrected(site, run):
    assert "has no offset" in run("requests", "add", *PEOPLE, *WHEN[:2], code=2).stderr
    run("requests", "add", *PEOPLE, *WHEN, "--topic", "Tax")
    assert site.listing("requests", "accept", 1)[0]["starts_at"] == "2100-02-02T09:00:00+00:00"
    for outcome in ("Both people are told", "nothing was changed"):
        assert outcome in run("sessions", "move", 1, "--at", "2100-02-03T10:00Z").stderr
    assert (
        "it can be corrected only while"
        in run("sessions", "correct", 1, "--minutes", "0:05", "--reason", "x", code=2).stderr
    )
    for verb in ("start", "end"):
        assert "add --early" in run("sessions", verb, 1, code=2).stderr
        run("sessions", verb, 1, "--early")
    assert "45.25" in run("sessions", "correct", 1, "--amount", "45.25", "--reason", "Agreed").stdout
    assert [entry["amount"] for entry in site.listing("sessions", "entries", 1)] == [151, 4374]
    found = site.listing(
        "sessions", "find", "tax", "--member", "ben", "--status", "Completed", "--from", "2100-02-03"
    )
    assert [(each["mentor"], each["billed_amount"]) for each in found] == [("Ada", 4525)]
    assert site.listing("reports", "find", "ada") == []
    assert "there is no report 1" in run("reports", "resend", 1, code=2).stderr


@pytest.mark.slow
def test_the_schedulers_commands_are_logged_if_they_did_something(site):
    site.run("pause", "heartbeat")
    site.run("run", "heartbeet", code=2)
    site.run("run", "purge-tokens")
    site.run("enqueue", "purge-tokens", "--args", '{"secret": "hunter2"}')
    site.run("cancel", "nothing", code=1)
    assert [(each["via"], each["action"], each["detail"]) for each in site.listing("actions")] == [
        ("command", "scheduler.enqueue", "job=purge-tokens"),
        ("command", "scheduler.run", "job=purge-tokens"),
        ("command", "scheduler.pause", "job=heartbeat"),
    ]
