"""The outbox and its sender. Mail knows nothing of the domain."""

from mentoring.mail.actions import Desk, Refused
from mentoring.mail.address import Mailbox
from mentoring.mail.content.templates import Templates
from mentoring.mail.health import MailCheck
from mentoring.mail.log import Entry, MailLog
from mentoring.mail.message import CalendarEvent, Message, Priority
from mentoring.mail.outbox import Outbox
from mentoring.mail.restore import hold_after_restore
from mentoring.mail.sending.sender import Sender
from mentoring.mail.tables import Status
from mentoring.mail.transports.delivery import Delivery, Outcome, Reply
from mentoring.mail.transports.maildir import Maildir
from mentoring.mail.transports.probe import probe
from mentoring.mail.transports.smtp import Smtp
from mentoring.mail.transports.smtp_server import SmtpServer, is_loopback

__all__ = [
    "CalendarEvent",
    "Delivery",
    "Desk",
    "Entry",
    "MailCheck",
    "MailLog",
    "Mailbox",
    "Maildir",
    "Message",
    "Outbox",
    "Outcome",
    "Priority",
    "Refused",
    "Reply",
    "Sender",
    "Smtp",
    "SmtpServer",
    "Status",
    "Templates",
    "hold_after_restore",
    "is_loopback",
    "probe",
]
