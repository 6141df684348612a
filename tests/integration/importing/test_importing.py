"""What an import does to the platform. The clock stands at Monday 5 January 2026."""

import asyncio
import re
from pathlib import Path

import pytest

from mentoring.errors import Refusal
from mentoring.importing import batches, members, sessions
from mentoring.importing.faults import BadRows
from mentoring.importing.importer import import_rows
from mentoring.importing.options import Options
from mentoring.importing.rows import read

HEADERS = {
    "members": "email,name,role,timezone,hourly_rate,currency",
    "sessions": "mentor,mentee,starts_at,minutes,topic,timezone",
}
BOTH = "ada@example.com,ben@example.com"
ZOE = "zoe@example.com,Zoë,mentor,Tokyo Standard Time,9000,JPY"


async def bring(club, kind, *lines, header=None, **given):
    options = Options(kind=kind, **given)
    reading = read("\n".join([header or HEADERS[kind], *lines]).encode(), options)
    return await import_rows(club.platform, reading, options, "command")


async def faults(club, kind, *lines, **given):
    with pytest.raises(BadRows) as caught:
        await bring(club, kind, *lines, **given)
    return {fault.line: f"{fault.column}: {fault.fix}" for fault in caught.value.faults}


@pytest.mark.stages("sqlite", "postgres")
async def test_members_are_added_once_and_sent_nothing(club):
    lines = [ZOE, "cy@example.com,Cy,mentor,,€90.50", "di@example.com,Di,mentee", ZOE.replace("zoe", "ZOE")]
    dry = await bring(club, "members", *lines, dry_run=True)
    assert dry.counts == {"add": 3, "repeated": 1}
    assert len(await club.call("GET", "/users")) == 2

    assert (await bring(club, "members", *lines)).summary == "3 members added, 1 repeated in the file."
    users = await club.call("GET", "/users")
    assert [(u["name"], u["timezone"], u["hourly_rate"], u["currency"], u["active"]) for u in users[2:]] == [
        ("Zoë", "Asia/Tokyo", 9000, "JPY", True),
        ("Cy", "UTC", 9050, "EUR", True),
        ("Di", "UTC", None, "USD", True),
    ]
    assert (await bring(club, "members", *lines, mail=True)).counts == {"unchanged": 3, "repeated": 1}
    assert (await club.call("GET", "/users"), await club.mail()) == (users, [])
    logged = [
        each["detail"] for each in await club.call("GET", "/actions") if each["action"] == "import.members"
    ]
    assert (len(logged), logged[0]) == (2, "3 members added, 1 repeated in the file")


@pytest.mark.stages("sqlite", "postgres")
async def test_a_known_member_changes_only_when_asked(club):
    line, path = "ada@example.com,Ada King,mentor,,95", f"/users/{club.mentor['id']}"
    assert (await bring(club, "members", line)).shown()[0]["differs"] == "name, hourly_rate"
    assert await club.call("GET", path) == club.mentor
    await bring(club, "members", line, update=True)
    assert await club.call("GET", path) == club.mentor | {"name": "Ada King", "hourly_rate": 9500}
    (entry,) = await club.call("GET", f"/actions?subject=member {club.mentor['id']}&via=command")
    assert entry["detail"] == "By an import: name, hourly rate from 90.00 EUR to 95.00 EUR"

    found = await faults(
        club, "members", "ada@example.com,Ada,mentor,,,JPY", "ben@example.com,Ben,mentor", update=True
    )
    assert found[2] == "hourly_rate: the stored rate is in EUR; give the rate in JPY"
    assert found[3].startswith("role: this member is a mentee")


async def test_a_change_of_address_does_not_make_a_second_member(club):
    await club.call("PATCH", f"/users/{club.mentor['id']}", {"email": "new@example.com"})
    (row,) = (await bring(club, "members", "ada@example.com,Ada,mentor", update=True)).shown()
    assert (row["action"], row["differs"]) == ("differs", "email")
    await bring(club, "sessions", f"{BOTH},2026-01-09 10:00Z")
    assert [each["mentor_id"] for each in await club.call("GET", "/sessions")] == [club.mentor["id"]]


async def test_one_bad_member_imports_none(club):
    found = await faults(
        club, "members", ZOE, ZOE.replace("Zoë", "Zed"), "cy@example.com,Cy,mentor,,$9,EUR", "x,X,mentee"
    )
    assert list(found) == [3, 4, 5]
    assert "line 2 has this address with another name" in found[3]
    assert len(await club.call("GET", "/users")) == 2


async def test_mail_goes_when_asked_for(club):
    await bring(club, "members", ZOE, "ada@example.com,Ada,mentor", mail=True)
    await bring(club, "sessions", f"{BOTH},2026-01-09 10:00Z", f"{BOTH},2026-01-02 10:00Z", mail=True)
    assert [(mail.template, mail.recipient) for mail in await club.mail()] == [
        ("invitation", "zoe@example.com"),
        ("session_confirmed", "ada@example.com"),
        ("session_confirmed", "ben@example.com"),
    ]


@pytest.mark.stages("sqlite", "postgres")
async def test_sessions_come_once_even_if_moved_or_cancelled_since(club):
    lines = [f"{BOTH},2026-01-09 10:00,30,CV,Europe/Paris", f"{BOTH},2026-01-09 10:30,,,Europe/Paris"]
    await bring(club, "sessions", *lines)
    first, second = await club.call("GET", "/sessions")
    expected = {"starts_at": "2026-01-09T09:00:00Z", "minutes": 30, "topic": "CV", "status": "scheduled"}
    assert first.items() >= (expected | {"hourly_rate": 9000, "currency": "EUR"}).items()
    assert (second["minutes"], await club.mail()) == (60, [])

    await club.act(first, "reschedule", {"starts_at": club.at(days=40)})
    await club.act(second, "cancel")
    assert (await bring(club, "sessions", *lines)).counts == {"differs": 1, "unchanged": 1}
    assert len(await club.call("GET", "/sessions")) == 2


@pytest.mark.parametrize(
    ("past", "stored"), [("history", ["completed"]), ("unattended", ["unattended"]), ("skip", [])]
)
async def test_no_job_mails_or_bills_a_past_session(club, past, stored):
    await bring(club, "sessions", f"{BOTH},2026-01-04 23:30Z", past=past)
    club.clock.step(hours=4)
    for job in ("auto-end-sessions", "session-reminders"):
        await club.run(job)
    assert [each["status"] for each in await club.call("GET", "/sessions")] == stored
    assert (await club.mail(), await club.call("GET", "/entries")) == ([], [])
    await club.run("weekly-reports")
    assert (await club.mail())[0].data["completed"] == 0


async def test_history_can_be_billed_on_purpose(club):
    await bring(club, "sessions", f"{BOTH},2026-01-02 10:00Z")
    await club.act({"id": 1}, "correct", {"billed_minutes": 30, "reason": "Never invoiced"})
    assert [entry["amount"] for entry in await club.call("GET", "/entries")] == [4500]


async def test_each_bad_session_is_listed_and_none_is_imported(club):
    booked = await club.session("2026-01-08T10:00:00Z")
    await club.user("mentor", email="cy@example.com")
    await club.user("mentee", email="off@example.com", active=False)
    expected = {
        f"{BOTH},2026-01-09 10:00Z": None,
        "ada@example.com,off@example.com,2026-01-02 10:00Z": None,
        f"{BOTH},2026-01-09 10:00Z,30": "line 2 has this session with another length",
        "cy@example.com,ben@example.com,2026-01-09 10:59Z": "the mentee is in the session of line 2",
        f"{BOTH},2026-01-02 10:30Z": "the mentor is in the session of line 3",
        f"{BOTH},2026-01-08 09:01Z": f"has session {booked['id']} at this time",
        "ada@example.com,off@example.com,2026-01-20 10:00Z": "mentee: this member is deactivated",
        "ada@example.com,who@example.com,2026-01-21 10:00Z": "mentee: no member has this address",
        "ben@example.com,ben@example.com,2026-01-22 10:00Z": "mentor: this member is a mentee",
        f"{BOTH},2026-01-23 10:00": "Europe/Paris or Asia/Tokyo",
        f"{BOTH},2026-03-29 02:30,,,Europe/Paris": "the clocks skip this time",
    }
    found = await faults(club, "sessions", *expected)
    for line, cause in enumerate(expected.values(), 2):
        assert cause in found[line] if cause else line not in found
    assert await club.call("GET", "/sessions") == [booked]


async def test_an_import_that_is_cut_short_is_mended_by_another(club, monkeypatch):
    lines, put = [f"m{number}@example.com,M,mentee" for number in range(12)], members._put

    def failing(connection, some, *rest):
        stored = put(connection, some, *rest)
        if some[0].line > 2:
            raise OSError("disk full")
        return stored

    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk full"):
        patch.setattr(members, "_put", failing)
        await bring(club, "members", *lines, mail=True)
    assert (await bring(club, "members", *lines, mail=True)).counts == {"unchanged": 5, "add": 7}
    assert [mail.recipient for mail in await club.mail()] == [line.split(",")[0] for line in lines]
    assert [each["detail"] for each in await club.call("GET", "/actions?via=command")] == [
        "Not finished: it began with 12 members to add, with mail",
        "7 members added, 5 already there, with mail",
    ]


@pytest.mark.stages("sqlite", "postgres")
async def test_two_imports_at_once_make_each_row_once(club, monkeypatch):
    monkeypatch.setattr(batches, "ROWS", 2)
    lines = [f"{BOTH},2026-01-{day} 10:00Z" for day in range(10, 15)]
    outcomes = await asyncio.gather(
        *(bring(club, *file) for file in [("sessions", *lines), ("members", ZOE)] * 2)
    )
    assert [len(await club.call("GET", path)) for path in ("/sessions", "/users")] == [5, 3]
    assert sum(outcome.counts["add"] for outcome in outcomes) == 6


async def test_a_slot_that_is_taken_after_the_check_stops_the_import(club, monkeypatch):
    async def late(*arguments):
        await club.session("2026-01-09T10:30:00Z")
        await batches.store(*arguments)

    monkeypatch.setattr(sessions, "store", late)
    with pytest.raises(Refusal, match=r"line 2.*has session 1 at this time"):
        await bring(club, "sessions", f"{BOTH},2026-01-09 10:00Z")
    assert len(await club.call("GET", "/sessions")) == 1


async def test_a_mentor_with_an_empty_rate_has_none_and_cannot_be_booked(club):
    lines = ["cy@example.com,Cy,mentor", "di@example.com,Di,mentee", "ed@example.com,Ed,mentor,,0"]
    notes = (await bring(club, "members", *lines)).notes
    assert "Mentors without a rate (1) cannot be booked until they have one." in notes
    assert [user["hourly_rate"] for user in (await club.call("GET", "/users"))[2:]] == [None, None, 0]
    found = await faults(
        club,
        "sessions",
        "cy@example.com,di@example.com,2026-01-09 10:00Z",
        "ed@example.com,di@example.com,2026-01-10 10:00Z",
    )
    assert list(found) == [2]
    assert "has no hourly rate yet" in found[2]


async def test_an_end_gives_the_length_and_a_cancelled_row_is_left_out(club):
    given = {"header": "Mentor,Mentee,Date,Start,End,Minutes,Status", "timezone": "Europe/Paris"}
    lines = [
        f"{BOTH},2026-01-09,10:00,11:00,,Cancelled",
        f"{BOTH},2026-01-09,10:00,10:30,,Confirmed",
        f"{BOTH},2026-03-29,1:30,3:30,60",
    ]
    outcome = await bring(club, "sessions", *lines, **given)
    assert outcome.summary == "2 sessions added, 1 cancelled in the file, and left out."
    assert (
        outcome.shown()[1].items() >= {"local_start": "2026-01-09 10:00", "timezone": "Europe/Paris"}.items()
    )
    assert [(each["starts_at"], each["minutes"]) for each in await club.call("GET", "/sessions")] == [
        ("2026-01-09T09:00:00Z", 30),
        ("2026-03-29T00:30:00Z", 60),
    ]
    bad = [f"{BOTH},2026-01-12,10:00,10:30,45", f"{BOTH},2026-01-13,10:00,9:00"]
    found = await faults(club, "sessions", *bad, **given)
    assert "30 minutes after the start, but the length is 45" in found[2]
    assert "must end from 1 to 180 minutes after" in found[3]


async def test_the_files_in_the_docs_are_imported(club):
    docs = (Path(__file__).parents[3] / "docs/platform/import.md").read_text()
    for kind, text in zip(HEADERS, re.findall("```csv\n(.*?)```", docs, re.S), strict=True):
        await bring(club, kind, header=text, update=True)
    (session,) = await club.call("GET", "/sessions")
    assert (session["starts_at"], session["minutes"], session["hourly_rate"]) == (
        "2027-03-04T14:00:00Z",
        45,
        9050,
    )
