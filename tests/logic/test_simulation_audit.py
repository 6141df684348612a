"""The audit on small journals: what it counts as a fault, and what it lets an outage explain."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from mentoring.simulation.audit import audit
from mentoring.simulation.journal import Alarm, Bill, Booking, Execution, Journal, Mail, Outage, Person, Slot

MENTOR = Person(1, "mentor@example.com", ZoneInfo("Asia/Tokyo"), 100)
MENTEE = Person(2, "mentee@example.com", ZoneInfo("UTC"), 0)


def at(time):
    """On a Friday."""
    return datetime.fromisoformat(f"2026-03-06T{time}").replace(tzinfo=UTC)


REMINDER = Mail(at("01:45"), MENTEE.address, "Reminder: soon", "Topic 1 at 03:00")
REPORT = Mail(at("06:01"), MENTOR.address, "Your weekly report", "Sessions completed: 1\nEarnings: $40.00")


def verdicts(
    row,
    *,
    reminders=(REMINDER,),
    reports=(REPORT,),
    outage=None,
    executions=(),
    receipts=(),
    alarms=(),
    stated=None,
    **changes,
):
    """One row's faults and explained misses, for a 40-minute session at 03:00."""
    booking = Booking(
        "Topic 1", MENTOR, MENTEE, 60, [Slot(at("03:00"), at("00:10"))], at("03:00"), at("03:40")
    )
    booking = replace(booking, **{"bill": Bill(40, 4000, at("03:40"))} | changes)
    mails = [replace(REMINDER, to=MENTOR.address, text="Topic 1 at 12:00"), *reminders, *reports, *receipts]
    outages = [Outage(outage[0], at(outage[1]), at(outage[2]))] if outage else []
    journal = Journal(at("00:00"), at("09:00"), [MENTOR], [booking], mails, outages, executions)
    journal.alarms = [Alarm(key, at(time), at(time)) for key, time in alarms]
    if booking.bill:
        journal.statements = {
            ("2026-03", id): booking.bill.cents if stated is None else stated for id in (1, 2)
        }
    tally = audit(journal)[row]
    return [verdict for verdict, _ in tally.faults] + ["explained"] * tally.explained


@pytest.mark.parametrize(
    ("reminders", "outage", "expected"),
    [
        ([REMINDER], None, []),
        ([], None, ["missed"]),
        ([], ("crash", "01:00", "02:30"), ["missed"]),
        ([], ("crash", "01:00", "02:50"), ["explained"]),
        ([], ("smtp", "01:00", "02:35"), ["explained"]),
        ([replace(REMINDER, lost=True)], None, ["explained"]),
        ([REMINDER, REMINDER], ("crash", "01:00", "02:50"), ["duplicate"]),
        ([replace(REMINDER, text="Topic 1 at 12:00")], None, ["missed", "wrong"]),
        ([replace(REMINDER, at=at("01:30"))], None, ["missed", "wrong"]),
        ([replace(REMINDER, at=at("03:01"))], None, ["missed", "wrong"]),
    ],
)
def test_reminders(reminders, outage, expected):
    assert verdicts("reminders", reminders=reminders, outage=outage) == expected


def test_nobody_is_reminded_of_a_cancelled_session():
    assert verdicts("reminders", slots=[Slot(at("03:00"), at("00:10"), at("01:00"))]) == ["wrong", "wrong"]


@pytest.mark.parametrize(
    ("reports", "outage", "expected"),
    [
        ([REPORT], None, []),
        ([], ("crash", "05:55", "06:30"), ["missed"]),
        ([], ("database", "05:55", "06:30"), ["missed"]),
        ([], ("database", "06:01", "06:30"), ["explained"]),
        ([REPORT, replace(REPORT, at=at("07:00"))], None, ["duplicate"]),
    ],
)
def test_reports(reports, outage, expected):
    assert verdicts("reports", reports=reports, outage=outage) == expected


@pytest.mark.parametrize(("weeks", "faults"), [([0, 1, 2, 3], []), ([0, 1, 3], ["missed"])])
def test_each_week_is_owed_a_report(weeks, faults):
    reports = [replace(REPORT, at=REPORT.at + timedelta(weeks=week), text="") for week in weeks]
    tally = audit(Journal(at("00:00"), at("09:00") + timedelta(weeks=3), [MENTOR], mails=reports))["reports"]

    assert (tally.once, [verdict for verdict, _ in tally.faults]) == (len(weeks), faults)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"bill": None}, ["missed", "duplicate"]),
        ({"bill": Bill(60, 4000, at("03:40"))}, ["wrong"]),
        ({"started_at": None, "ended_at": None}, ["wrong", "duplicate", "wrong", "wrong"]),
        ({"ended_at": None, "minutes": 40}, ["wrong"]),
        ({"ended_at": None, "bill": Bill(60, 6000, at("06:20"))}, ["duplicate"]),
        ({"reports": [replace(REPORT, text="Sessions completed: 0\nEarnings: 0")]}, ["missed"]),
        ({"reports": [replace(REPORT, text="Sessions completed: 2\nEarnings: $80.00")]}, ["duplicate"]),
    ],
)
def test_bills(changes, expected):
    assert verdicts("bills", **changes) == expected


CORRECTED = {"bill": Bill(30, 3000, at("03:40")), "corrections": [Bill(30, 3000, at("05:00"))]}
CORRECTED_REPORT = replace(REPORT, text="Sessions completed: 1\nEarnings: $30.00")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"reports": [CORRECTED_REPORT]}, []),
        ({"reports": [REPORT]}, ["duplicate"]),
        ({"corrections": [Bill(30, 3000, at("07:00"))]}, []),
        ({"reports": [CORRECTED_REPORT], "stated": 4000}, ["wrong", "wrong"]),
        ({"reports": [CORRECTED_REPORT], "bill": Bill(40, 4000, at("03:40")), "stated": 3000}, ["wrong"]),
    ],
)
def test_a_correction_counts_once_in_the_bill_a_report_and_the_statements(changes, expected):
    assert verdicts("bills", **CORRECTED | changes) == expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [(["$30.00"], []), ([], ["missed"]), (["$30.00"] * 2, ["duplicate"]), (["$40.00"], ["missed", "wrong"])],
)
def test_each_bill_and_correction_has_a_receipt_for_both(texts, expected):
    receipts = [Mail(at("03:40"), each.address, "Receipt:", "Topic 1 $40.00") for each in (MENTOR, MENTEE)]
    for person, amounts in ((MENTOR, ["$30.00"]), (MENTEE, texts)):
        receipts += [
            Mail(at("05:00"), person.address, "Corrected receipt:", f"Topic 1 {amount} Complaint 0.")
            for amount in amounts
        ]
    assert verdicts("receipts", receipts=receipts, **CORRECTED) == expected


@pytest.mark.parametrize(
    ("sent", "outage", "expected"),
    [
        ([(MENTEE, "06:03")], None, []),
        ([], None, ["missed"]),
        ([(MENTEE, "06:03"), (MENTEE, "06:04")], None, ["duplicate"]),
        ([(MENTEE, "09:00")], None, ["missed", "wrong"]),
        ([(MENTEE, "09:00")], ("05:00", "08:55"), []),
        ([], ("05:00", "08:55"), ["missed"]),
        ([(MENTEE, "06:03"), (MENTOR, "06:03")], None, ["wrong"]),
    ],
)
def test_the_monday_mail_goes_once_and_not_beside_a_members_own_report(sent, outage, expected):
    days = timedelta(days=3)
    mentor = replace(MENTOR, zone=MENTEE.zone)
    booking = Booking("Topic 1", mentor, MENTEE, 60, [Slot(at("03:00") + 2 * days, at("00:10"))])
    mails = [Mail(at(time) + days, person.address, "This week:", "Topic 1") for person, time in sent]
    outages = [Outage("crash", *(at(time) + days for time in outage))] if outage else []
    journal = Journal(
        at("00:00"), at("09:00") + days * 1.4, [mentor], [booking], mails, outages, mentees=[MENTEE]
    )
    assert [verdict for verdict, _ in audit(journal)["Monday mail"].faults] == expected


@pytest.mark.parametrize(
    ("alarms", "silent"),
    [([("mail-held", "01:30")], 0), ([], 1), ([("mail-late", "01:30")], 1), ([("mail-held", "00:30")], 1)],
)
def test_a_harm_needs_an_alarm_of_its_kind_in_its_time(alarms, silent):
    outage = ("refusal", "01:00", "02:50")
    assert verdicts("alarms", reminders=[], outage=outage, alarms=alarms) == ["missed"] * silent


def test_ticks():
    run = Execution("heartbeat", at("00:02"), 1)
    missed = verdicts("ticks").count("missed")

    assert verdicts("ticks", executions=[run, run._replace(attempt=2)]) == ["missed"] * (missed - 1)
    assert verdicts("ticks", executions=[run, run]).count("duplicate") == 1
    assert verdicts("ticks", outage=("crash", "00:01", "00:03")).count("explained") == 2
    assert verdicts("ticks", outage=("smtp", "00:01", "00:03")).count("explained") == 0
