"""Holds a journal to the product's rules.

The rules are stated afresh here, and nothing of the product is imported: shared code would share its bugs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise

from mentoring.simulation.journal import Booking, Journal, Mail, Person, Slot
from mentoring.simulation.tally import Tally

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
REMINDER_WINDOW = 75 * MINUTE
LEASE_AND_RETRY = 3 * MINUTE
"""How long after an outage a dead process's lease, or a run's retry, may still hold things up."""
LONGEST_MAIL_BACK_OFF = 16 * MINUTE
TICKS: dict[str, Callable[[datetime], bool]] = {
    "session-reminders": lambda at: at.minute % 15 == 0,
    "expire-requests": lambda at: at.minute == 10,
    "auto-end-sessions": lambda at: at.minute in (20, 50),
    "heartbeat": lambda at: at.minute == 2,
    "purge-tokens": lambda at: (at.hour, at.minute) == (0, 5),
    "prune-history": lambda at: (at.hour, at.minute) == (3, 25),
    "weekly-reports": lambda at: (at.weekday(), at.hour, at.minute) == (4, 6, 1),
}
REMINDER, WEEKLY_REPORT, WEEK_AHEAD = "Reminder:", "Your weekly report", "Your week ahead"
"""How the subjects begin."""


def audit(journal: Journal) -> dict[str, Tally]:
    return _Audit(journal).tallies


class _Audit:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._last_due = journal.end - HOUR
        self.tallies = {name: Tally() for name in ("reminders", "reports", "bills", "other mail", "ticks")}
        self._unclaimed: dict[tuple[str, str], list[Mail]] = defaultdict(list)
        for mail in journal.mails:
            kind = next((k for k in (REMINDER, WEEKLY_REPORT, WEEK_AHEAD) if mail.subject.startswith(k)), "")
            self._unclaimed[kind, mail.to].append(mail)

        for booking in journal.bookings:
            self._bill(booking)
            for slot in booking.slots:
                self._reminders(booking, slot)
        for mentor in journal.mentors:
            bookings = [booking for booking in journal.bookings if booking.mentor == mentor]
            self._weekly_reports(mentor, bookings)
            self._weeks_ahead(mentor, [slot for booking in bookings for slot in booking.slots])
        self._other_mail()
        self._ticks()

    def _reminders(self, booking: Booking, slot: Slot) -> None:
        opens = max(slot.since, slot.starts_at - REMINDER_WINDOW)
        closes = min(slot.until or slot.starts_at, slot.starts_at)
        ticks = [at for at in _minutes(opens, closes - MINUTE) if TICKS["session-reminders"](at)]
        no_chance = all(self._disturbed(tick, mail=True) for tick in ticks)
        for person in (booking.mentor, booking.mentee):
            local_time = f"{slot.starts_at.astimezone(person.zone):%H:%M}"
            mails = self._claim(REMINDER, person, opens, closes, booking.topic, local_time)
            what = f"reminder to {person.address} of {booking.topic} at {slot.starts_at}"
            self._count("reminders", what, mails, bool(ticks) and closes <= self._last_due, no_chance)

    def _bill(self, booking: Booking) -> None:
        minutes = 0
        if booking.started_at and booking.ended_at:
            minutes = min(round((booking.ended_at - booking.started_at) / MINUTE), booking.minutes)
        elif booking.started_at or booking.confirmed:
            minutes = booking.minutes
        bills, bill, what = self.tallies["bills"], booking.bill, f"bill for {booking.topic}"
        left_running = None if booking.ended_at else booking.started_at
        if bill is None:
            bills.add(what, 0, owed=left_running + 3 * HOUR < self._last_due if left_running else minutes > 0)
        elif (bill.minutes, bill.cents) != (minutes, minutes * booking.mentor.cents_a_minute):
            bills.faults.append(
                ("wrong", f"{what}: {bill.cents} cents for {bill.minutes} min, not {minutes}")
            )
        elif left_running and bill.at <= left_running + 3 * HOUR:
            bills.faults.append(("wrong", f"{what}: ended before it had run for 3 hours"))
        else:
            bills.add(what, 1)

    def _weekly_reports(self, mentor: Person, bookings: list[Booking]) -> None:
        since = self._journal.start
        days = [since + n * DAY + 6 * HOUR + MINUTE for n in range((self._journal.end - since).days + 1)]
        for tick in filter(TICKS["weekly-reports"], days):
            mails = self._claim(WEEKLY_REPORT, mentor, tick, tick + 7 * DAY)
            # The job has no retry: a run that loses its database is made up for by the next week's.
            cut_short = any(
                outage.fault == "database" and tick <= outage.start < tick + MINUTE
                for outage in self._journal.outages
            )
            what = f"weekly report to {mentor.address} for {tick}"
            self._count("reports", what, mails, tick <= self._last_due, cut_short)
            if mails:
                bills = [each.bill.cents for each in bookings if each.bill and since < each.bill.at <= tick]
                self._figures(what, mails[0], bills)
                since = tick

    def _figures(self, what: str, report: Mail, bills: list[int]) -> None:
        count = re.search(r"Sessions completed: (\d+)", report.text)
        dollars = re.search(r"Earnings: \$(.+)", report.text)
        shown = (int(count[1]) if count else 0, int(re.sub(r"\D", "", dollars[1])) if dollars else 0)
        if shown != (due := (len(bills), sum(bills))):
            what = f"bill in the {what}: it shows (sessions, cents) {shown}, not {due}"
            self.tallies["bills"].faults.append(("duplicate" if shown > due else "missed", what))

    def _weeks_ahead(self, mentor: Person, slots: list[Slot]) -> None:
        start, end = self._journal.start, self._journal.end
        dates = [start.date() + n * DAY for n in range(-1, (end - start).days + 3)]
        ticks = [datetime.combine(date, time(6), mentor.zone).astimezone(UTC) for date in dates]
        for tick, following in pairwise(ticks):
            # An empty report is not mailed, so one is owed only for a session that stood however late it ran.
            booked = any(s.since < tick and following < (s.until or s.starts_at) for s in slots)
            mails = self._claim(WEEK_AHEAD, mentor, tick, following)
            what = f"week ahead to {mentor.address} for {tick}"
            self._count("reports", what, mails, booked and tick <= self._last_due, False)

    def _other_mail(self) -> None:
        for (kind, to), mails in self._unclaimed.items():
            if kind:
                tally = self.tallies["reminders" if kind == REMINDER else "reports"]
                tally.faults += [("wrong", f"{mail.subject!r} to {to} at {mail.at}") for mail in mails]
                continue
            arrived = Counter((mail.subject, mail.text) for mail in mails if not mail.lost)
            for (subject, _), times in arrived.items():
                self.tallies["other mail"].add(f"{subject!r} to {to}", times)

    def _ticks(self) -> None:
        tally, executions = self.tallies["ticks"], Counter(self._journal.executions)
        for (schedule, tick, attempt), times in executions.items():
            if times > 1:
                tally.add(f"attempt {attempt} of {schedule} for {tick}", times)
        ran = {(schedule, tick) for schedule, tick, _ in executions}
        for at in _minutes(self._journal.start + MINUTE, self._last_due):
            for job in (job for job, is_due in TICKS.items() if is_due(at)):
                done = (job, at) in ran
                tally.add(f"{job} for {at}", done, excused=not done and self._disturbed(at, mail=False))

    def _claim(self, kind: str, person: Person, since: datetime, until: datetime, *words: str) -> list[Mail]:
        """Take the mails that fit an occasion. Any that no occasion takes should not have been sent."""
        inbox = self._unclaimed[kind, person.address]
        mails = [mail for mail in inbox if since <= mail.at < until and all(w in mail.text for w in words)]
        for mail in mails:
            inbox.remove(mail)
        return mails

    def _count(self, name: str, what: str, mails: Iterable[Mail], owed: bool, excused: bool) -> None:
        lost = [mail.lost for mail in mails]
        self.tallies[name].add(what, lost.count(False), owed=owed or any(lost), excused=excused or any(lost))

    def _disturbed(self, tick: datetime, *, mail: bool) -> bool:
        """Whether an outage may have kept this tick from running, or with `mail`, its mail from arriving."""
        return any(
            start - MINUTE <= tick <= end + (LONGEST_MAIL_BACK_OFF if fault == "smtp" else LEASE_AND_RETRY)
            for fault, start, end in self._journal.outages
            if mail or fault != "smtp"
        )


def _minutes(since: datetime, until: datetime) -> Iterator[datetime]:
    at = since.replace(second=0, microsecond=0)
    while at <= until:
        if at >= since:
            yield at
        at += MINUTE
