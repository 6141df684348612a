"""Holds a journal to the product's rules.

The rules are stated afresh here, and nothing of the product is imported: shared code would share its bugs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise

from mentoring.simulation.audit_alarms import Alarms
from mentoring.simulation.audit_bills import bills_of, check_bill, check_figures, check_statements
from mentoring.simulation.journal import Booking, Fault, Journal, Mail, Person, Slot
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
    "monday-mail": lambda at: at.minute % 15 == 3 and at.weekday() in (6, 0, 1),
    "purge-tokens": lambda at: (at.hour, at.minute) == (0, 5),
    "prune-history": lambda at: (at.hour, at.minute) == (3, 25),
    "weekly-reports": lambda at: (at.weekday(), at.hour, at.minute) == (4, 6, 1),
}
REMINDER, WEEKLY_REPORT, WEEK_AHEAD = "Reminder:", "Your weekly report", "Your week ahead"
MONDAY, RECEIPT, CORRECTED = "This week:", "Receipt:", "Corrected receipt:"
"""How the subjects begin."""
EARLY_REPORT = "A weekly report of a later year"
ROW_OF = {
    REMINDER: "reminders",
    MONDAY: "Monday mail",
    **dict.fromkeys((WEEKLY_REPORT, EARLY_REPORT, WEEK_AHEAD), "reports"),
    **dict.fromkeys((RECEIPT, CORRECTED), "receipts"),
}
ROWS = ("reminders", "reports", "Monday mail", "bills", "receipts", "other mail", "ticks", "steps", "alarms")
OF_MAIL = ("smtp", "refusal")


def audit(journal: Journal) -> dict[str, Tally]:
    return _Audit(journal).tallies


class _Audit:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._last_due = journal.end - HOUR
        self.tallies = {name: Tally() for name in ROWS}
        self._alarms = Alarms(journal, self.tallies["alarms"])
        self._unclaimed: dict[tuple[str, str], list[Mail]] = defaultdict(list)
        for mail in journal.mails:
            self._unclaimed[_kind(mail), mail.to].append(mail)

        for booking in journal.bookings:
            check_bill(self.tallies["bills"], booking, self._last_due)
            self._receipts(booking)
            for slot in booking.slots:
                self._reminders(booking, slot)
        for mentor in journal.mentors:
            bookings = [booking for booking in journal.bookings if booking.mentor == mentor]
            self._weekly_reports(mentor, bookings)
            self._weeks_ahead(mentor, [slot for booking in bookings for slot in booking.slots])
            self._mondays(mentor, bookings, has_own=True)
        for mentee in journal.mentees:
            self._mondays(mentee, [each for each in journal.bookings if each.mentee == mentee], has_own=False)
        check_statements(self.tallies["bills"], journal)
        self._other_mail()
        self._ticks()
        self._payouts()

    def _reminders(self, booking: Booking, slot: Slot) -> None:
        opens = max(slot.since, slot.starts_at - REMINDER_WINDOW)
        closes = min(slot.until or slot.starts_at, slot.starts_at)
        ticks = [at for at in _minutes(opens, closes - MINUTE) if TICKS["session-reminders"](at)]
        no_chance = all(self._disturbed(tick, mail=True) for tick in ticks)
        for person in (booking.mentor, booking.mentee):
            local_time = f"{slot.starts_at.astimezone(person.zone):%H:%M}"
            mails = self._claim(REMINDER, person, opens, closes, booking.topic, local_time)
            what = f"reminder to {person.address} of {booking.topic} at {slot.starts_at}"
            self._count(
                "reminders", what, mails, bool(ticks) and closes <= self._last_due, no_chance, opens, closes
            )

    def _weekly_reports(self, mentor: Person, bookings: list[Booking]) -> None:
        since, outages = self._journal.start, self._journal.outages
        days = [since + n * DAY + 6 * HOUR + MINUTE for n in range((self._journal.end - since).days + 1)]
        # A server whose clock is years ahead reports the week so far. No bill may count twice for that.
        early = [outage.start for outage in outages if outage.fault == "clock"]
        for tick in sorted([*filter(TICKS["weekly-reports"], days), *early]):
            what = f"weekly report to {mentor.address} for {tick}"
            if tick in early:
                following = min((at for at in early if at > tick), default=self._journal.end)
                mails = self._claim(EARLY_REPORT, mentor, tick, following)
                self._count("reports", what, mails, False, False, tick)
            else:
                mails = self._claim(WEEKLY_REPORT, mentor, tick, tick + 7 * DAY)
                # The job has no retry: a run that loses its database is made up for by the next week's.
                cut_short = self._during(tick, "clock") or any(
                    fault in ("database", "full") and tick <= start < tick + MINUTE
                    for fault, start, _ in outages
                )
                self._count("reports", what, mails, tick <= self._last_due, cut_short, tick)
            if mails:
                check_figures(self.tallies["bills"], what, mails[0], bookings, since, tick)
                since = tick

    def _weeks_ahead(self, mentor: Person, slots: list[Slot]) -> None:
        start, end = self._journal.start, self._journal.end
        dates = [start.date() + n * DAY for n in range(-1, (end - start).days + 3)]
        ticks = [datetime.combine(date, time(6), mentor.zone).astimezone(UTC) for date in dates]
        for tick, following in pairwise(ticks):
            # An empty report is not mailed, so one is owed only for a session that stood however late it ran.
            booked = any(s.since < tick and following < (s.until or s.starts_at) for s in slots)
            mails = self._claim(WEEK_AHEAD, mentor, tick, following)
            what = f"week ahead to {mentor.address} for {tick}"
            excused = self._during(tick, "reports", "clock")
            self._count("reports", what, mails, booked and tick <= self._last_due, excused, tick)

    def _mondays(self, person: Person, bookings: list[Booking], has_own: bool) -> None:
        start, end = self._journal.start, self._journal.end
        dates = [start.date() + n * DAY for n in range((end - start).days + 2)]
        for monday in (date for date in dates if date.weekday() == 0):
            six = datetime.combine(monday, time(6), person.zone).astimezone(UTC)
            midnight = datetime.combine(monday + DAY, time(), person.zone).astimezone(UTC)
            late = self._disturbed(six + 3 * MINUTE, mail=True) or self._during(six, "reports")
            if has_own and not late:
                continue
            latest = midnight if late else six + 15 * MINUTE
            slots = [(each.topic, slot) for each in bookings for slot in each.slots if slot.since <= six]
            week = [(topic, slot) for topic, slot in slots if six < slot.starts_at <= six + 7 * DAY]
            certain = [topic for topic, slot in week if latest < (slot.until or slot.starts_at)]
            if any(six < (slot.until or end) for _, slot in week):
                mails = self._claim(MONDAY, person, six, latest, *certain)
                owed = bool(certain) and not has_own and latest <= self._last_due
                self._count(
                    "Monday mail", f"Monday mail to {person.address} for {six}", mails, owed, False, six
                )

    def _receipts(self, booking: Booking) -> None:
        """Each person gets one for the bill and one for each correction, in its order and with its amount."""
        for person in (booking.mentor, booking.mentee):
            for number, bill in enumerate(bills_of(booking)):
                words = [booking.topic, f"${bill.cents / 100:,.2f}"]
                if number:
                    words.append(f"Complaint {number - 1}.")
                kind = CORRECTED if number else RECEIPT
                mails = self._claim(kind, person, bill.at, self._journal.end + MINUTE, *words)
                what = f"receipt to {person.address} of {words[1]} for {booking.topic}"
                self._count("receipts", what, mails, bill.at <= self._last_due, False, bill.at)

    def _other_mail(self) -> None:
        for (kind, to), mails in self._unclaimed.items():
            if kind:
                tally = self.tallies[ROW_OF[kind]]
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
                excused = not done and self._disturbed(at, mail=False)
                tally.add(f"{job} for {at}", done, excused=excused)
                if excused:
                    self._alarms.expect(f"the tick of {job} for {at}", "tick", at, at)

    def _payouts(self) -> None:
        """No outage excuses a run that has begun. It makes each entry once, and all with one number."""
        tally, runs = self.tallies["steps"], defaultdict(list)
        for entry in self._journal.payouts:
            runs[entry.tick].append(entry)
        for tick, entries in runs.items():
            owed = not self._last_due - 6 * HOUR < tick <= self._journal.end
            for what in ("opening", "payment to A", "payment to B", "closing"):
                times = sum(entry.what == what for entry in entries)
                tally.add(f"the {what} of the payout for {tick}", times, owed=owed)
            tally.add(f"the first step of the payout for {tick}", len({entry.number for entry in entries}))

    def _claim(self, kind: str, person: Person, since: datetime, until: datetime, *words: str) -> list[Mail]:
        """Take the mails that fit an occasion. Any that no occasion takes should not have been sent."""
        inbox = self._unclaimed[kind, person.address]
        mails = [mail for mail in inbox if since <= mail.at < until and all(w in mail.text for w in words)]
        for mail in mails:
            inbox.remove(mail)
        return mails

    def _count(
        self,
        name: str,
        what: str,
        mails: list[Mail],
        owed: bool,
        excused: bool,
        since: datetime,
        until: datetime | None = None,
    ) -> None:
        lost = [mail.at for mail in mails if mail.lost]
        arrived = len(mails) - len(lost)
        self.tallies[name].add(what, arrived, owed=owed or bool(lost), excused=excused or bool(lost))
        if owed and excused and not mails:
            self._alarms.expect(f"the {what}", name, since, until or since)

    def _during(self, tick: datetime, *faults: Fault) -> bool:
        return any(
            fault in faults and start - MINUTE <= tick <= end for fault, start, end in self._journal.outages
        )

    def _disturbed(self, tick: datetime, *, mail: bool) -> bool:
        """Whether an outage may have kept this tick from running, or with `mail`, its mail from arriving."""
        return any(
            start - MINUTE <= tick <= end + (LONGEST_MAIL_BACK_OFF if fault in OF_MAIL else LEASE_AND_RETRY)
            for fault, start, end in self._journal.outages
            if fault != "reports" and (mail or fault not in OF_MAIL)
        )


def _kind(mail: Mail) -> str:
    if mail.subject.endswith("was ended automatically"):
        return RECEIPT
    year = re.search(r"\d{4}$", mail.subject)
    if mail.subject.startswith(WEEKLY_REPORT) and year and int(year[0]) > mail.at.year + 1:
        return EARLY_REPORT
    return next((kind for kind in ROW_OF if mail.subject.startswith(kind)), "")


def _minutes(since: datetime, until: datetime) -> Iterator[datetime]:
    at = since.replace(second=0, microsecond=0)
    while at <= until:
        if at >= since:
            yield at
        at += MINUTE
