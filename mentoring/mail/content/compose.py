"""Builds the bytes of a mail."""

from datetime import UTC, datetime
from email import charset, policy, utils
from email.header import Header
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from urllib.parse import quote

from mentoring.mail.address import Mailbox
from mentoring.mail.content.filters import one_line
from mentoring.mail.content.templates import Rendered
from mentoring.mail.message import CalendarEvent, Message

# `email.mime` and its policy, because `EmailMessage` takes several times as long over a mail.
_POLICY = policy.compat32.clone(linesep="\r\n")
_QUOTED = charset.Charset("utf-8")
_QUOTED.body_encoding = charset.QP


def compose(message: Message, parts: Rendered, mail_from: Mailbox, message_id: str, now: datetime) -> bytes:
    to = Mailbox(message.name, Mailbox.parse(message.recipient).address)
    headers = {
        "From": _mailbox(mail_from.name, mail_from.address),
        "To": _mailbox(to.name, to.address),
        "Subject": _words(parts.subject[:250]),
        "Date": utils.format_datetime(now),
        "Message-ID": message_id,
        "Auto-Submitted": "auto-generated",
    }
    if message.unsubscribe_url:
        headers["List-Unsubscribe"] = f"<{one_line(message.unsubscribe_url)}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    # Headers are encoded here and written as they are. Python's own folding decodes what looks like an
    # encoded word in a user's text, line breaks included, and turns a long List-Unsubscribe into one.
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    # Neither quoted-printable nor base64 can contain "=_", so no text can imitate these boundaries.
    body = MIMEMultipart("alternative", "=_text", [_text(parts.text, "plain"), _text(parts.html, "html")])
    if event := message.calendar:
        content = _calendar(event, mail_from, to, now)
        # Outlook acts only on a calendar that is an alternative of the text, and no attachment
        # (MS-STANOICAL). The attached copy is for programs that know nothing of invitations.
        invitation, copy = MIMEApplication(content), MIMEApplication(content, "ics")
        invitation.replace_header("Content-Type", f"text/calendar; charset=utf-8; method={_method(event)}")
        copy["Content-Disposition"] = 'attachment; filename="session.ics"'
        body.attach(invitation)
        body = MIMEMultipart("mixed", "=_files", [body, copy])
    return head.encode() + body.as_bytes(policy=_POLICY)


def _text(text: str, subtype: str) -> MIMENonMultipart:
    part = MIMENonMultipart("text", subtype)
    part.set_payload(text, _QUOTED)
    return part


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text


def _words(text: str) -> str:
    return text if _is_plain(text) else Header(text, "utf-8", header_name="Subject").encode(linesep="\r\n")


def _mailbox(name: str, address: str) -> str:
    if not (name := one_line(name)[:100]):
        return address
    return f'"{utils.quote(name)}" <{address}>' if _is_plain(name) else f"{_words(name)} <{address}>"


def _method(event: CalendarEvent) -> str:
    return "CANCEL" if event.cancelled else "REQUEST"


def _uri(mailbox: Mailbox) -> str:
    return "mailto:" + quote(mailbox.address, safe="@+!$*'")


def _common_name(mailbox: Mailbox) -> dict[str, str]:
    name = one_line(mailbox.name)[:100]
    return {"CN": name} if name else {}


def _calendar(event: CalendarEvent, organizer: Mailbox, attendee: Mailbox, now: datetime) -> bytes:
    """RFC 5546. The reader is the only attendee, since members do not learn each other's addresses."""
    from icalendar import Calendar, Event

    entry = Event()
    entry.add("uid", event.uid)
    entry.add("sequence", event.sequence)
    entry.add("dtstamp", now)
    entry.add("dtstart", event.starts_at.astimezone(UTC))
    entry.add("dtend", event.ends_at.astimezone(UTC))
    entry.add("summary", one_line(event.summary))
    entry.add("organizer", _uri(organizer), _common_name(organizer))
    # The booking is agreed already, and nobody reads answers to the sender's address.
    part = {"ROLE": "REQ-PARTICIPANT", "PARTSTAT": "ACCEPTED", "RSVP": "FALSE"}
    entry.add("attendee", _uri(attendee), _common_name(attendee) | part)
    entry.add("status", "CANCELLED" if event.cancelled else "CONFIRMED")
    if event.url:
        entry.add("url", one_line(event.url))
        entry.add("location", one_line(event.url))
    calendar = Calendar(version="2.0", prodid="-//Mentoring//Sessions//EN", method=_method(event))
    calendar.add_component(entry)
    return bytes(calendar.to_ical())
