"""The outbox and its sender. Mail knows nothing of the domain."""

from mentoring.mail.actions import Desk, Refused
from mentoring.mail.address import Mailbox
from mentoring.mail.delivery import Delivery, Outcome, Reply
from mentoring.mail.health import MailCheck
from mentoring.mail.log import Entry, MailLog
from mentoring.mail.maildir import Maildir
from mentoring.mail.message import CalendarEvent, Message, Priority
from mentoring.mail.outbox import Outbox
from mentoring.mail.probe import probe
from mentoring.mail.restore import hold_after_restore
from mentoring.mail.sender import Sender
from mentoring.mail.smtp import Smtp
from mentoring.mail.smtp_server import SmtpServer, is_loopback
from mentoring.mail.tables import Status
from mentoring.mail.templates import Templates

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
