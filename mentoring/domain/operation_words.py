"""The operators' log as people read it. What is stored, and what the API gives, is for programs."""

import re

_ACTIONS = {
    "member.create": "Added a member",
    "member.update": "Edited a member",
    "member.invite": "Invited a member",
    "member.deactivate": "Deactivated a member",
    "member.export": "Exported a member's data",
    "member.erase": "Erased a member",
    "request.create": "Asked for a session",
    "request.accept": "Accepted a request",
    "request.decline": "Declined a request",
    "request.withdraw": "Withdrew a request",
    "request.reopen": "Reopened a request",
    "session.book": "Booked a session",
    "session.start": "Started a session",
    "session.end": "Ended a session",
    "session.confirm": "Confirmed a session",
    "session.cancel": "Cancelled a session",
    "session.reschedule": "Moved a session",
    "session.reopen": "Reopened a session",
    "session.correct": "Corrected a bill",
    "schedule.create": "Scheduled a report",
    "schedule.update": "Edited a report",
    "schedule.delete": "Deleted a report",
    "report.resend": "Sent a corrected report",
    "month.close": "Closed a month",
    "import.members": "Imported members",
    "import.sessions": "Imported sessions",
}
_LABELS = {
    "email": "address",
    "timezone": "time zone",
    "tz": "time zone",
    "starts_at": "start",
    "billed_minutes": "minutes",
    "billed_amount": "amount",
    "meeting_url": "meeting link",
    "monday_mail": "Monday mail",
    "user_id": "member",
}
_CHOICES = {
    "active=True": "activated",
    "active=False": "deactivated",
    "cancel_bookings=True": "bookings called off",
    "cancel_bookings=False": "bookings kept",
    "enabled=True": "switched on",
    "enabled=False": "switched off",
    "report=upcoming_sessions": "report: week ahead",
}
_VALUES = {"True": "on", "False": "off", "None": "none"}
_FIELD = re.compile(r"([a-z_]+)(?:=(.*))?")


def label(field: str) -> str:
    """What the office calls a field of the API."""
    return _LABELS.get(field, field.removesuffix("_id").replace("_", " "))


def action_in_words(action: str) -> str:
    """The scheduler's and the mail's are named after their button or command, as in `Scheduler: pause`."""
    area, _, rest = action.partition(".")
    return _ACTIONS.get(action) or f"{area.capitalize()}: {re.sub('[._-]', ' ', rest)}"


def detail_in_words(detail: str) -> str:
    """A list of fields is put in words. A sentence stays as it is."""
    fields = [found for part in detail.split(", ") if (found := _FIELD.fullmatch(part))]
    if len(fields) <= detail.count(", "):
        return detail
    text = ", ".join(_CHOICES.get(found[0]) or _field(*found.groups()) for found in fields)
    return text[:1].upper() + text[1:]


def _field(name: str, value: str | None) -> str:
    if value and name in ("mentor_id", "mentee_id"):
        value = f"member {value}"
    return label(name) if value is None else f"{label(name)}: {_VALUES.get(value, value)}"
