"""The audit's rules of money: each bill is right, and it and each correction count once everywhere."""

import re
from collections import Counter
from datetime import datetime, timedelta

from mentoring.simulation.journal import Bill, Booking, Journal, Mail
from mentoring.simulation.tally import Tally

MINUTE, LONGEST = timedelta(minutes=1), timedelta(hours=3)


def bills_of(booking: Booking) -> list[Bill]:
    """What it should have been billed at first, and after each correction."""
    if booking.bill is None:
        return []
    minutes = _minutes(booking)
    return [Bill(minutes, minutes * booking.mentor.cents_a_minute, booking.bill.at), *booking.corrections]


def check_bill(tally: Tally, booking: Booking, last_due: datetime) -> None:
    bill, what = booking.bill, f"bill for {booking.topic}"
    left_running = None if booking.ended_at else booking.started_at
    if bill is None:
        tally.add(what, 0, owed=left_running + LONGEST < last_due if left_running else _minutes(booking) > 0)
    elif bill[:2] != (due := bills_of(booking)[-1])[:2]:
        tally.faults.append(("wrong", f"{what}: {bill.cents} cents for {bill.minutes} min, not {due[:2]}"))
    elif left_running and bill.at <= left_running + LONGEST:
        tally.faults.append(("wrong", f"{what}: ended before it had run for 3 hours"))
    else:
        tally.add(what, 1)


def check_figures(
    tally: Tally, what: str, report: Mail, bookings: list[Booking], since: datetime, until: datetime
) -> None:
    count = re.search(r"Sessions completed: (\d+)", report.text)
    dollars = re.search(r"Earnings: (-?\$.+)", report.text)
    shown = (int(count[1]) if count else 0, int(re.sub(r"[^-\d]", "", dollars[1])) if dollars else 0)
    due = (
        sum(since < each.bill.at <= until for each in bookings if each.bill),
        sum(cents for each in bookings for at, cents in _entries(each) if since < at <= until),
    )
    if shown != due:
        what = f"bill in the {what}: it shows (sessions, cents) {shown}, not {due}"
        tally.faults.append(("duplicate" if shown > due else "missed", what))


def check_statements(tally: Tally, journal: Journal) -> None:
    due = Counter[tuple[str, int]]()
    for booking in journal.bookings:
        for at, cents in _entries(booking):
            for person in (booking.mentor, booking.mentee):
                due[f"{at:%Y-%m}", person.id] += cents
    for month, id in sorted(due.keys() | journal.statements.keys()):
        if (shown := journal.statements.get((month, id), 0)) != due[month, id]:
            what = f"statement of {month} for member {id}: {shown} cents, not {due[month, id]}"
            tally.faults.append(("wrong", what))


def _minutes(booking: Booking) -> int:
    if booking.started_at and booking.ended_at:
        return min(round((booking.ended_at - booking.started_at) / MINUTE), booking.minutes)
    return booking.minutes if booking.started_at or booking.confirmed else 0


def _entries(booking: Booking) -> list[tuple[datetime, int]]:
    bills = bills_of(booking)
    before = [0, *(bill.cents for bill in bills)]
    return [(bill.at, bill.cents - cents) for bill, cents in zip(bills, before, strict=False)]
