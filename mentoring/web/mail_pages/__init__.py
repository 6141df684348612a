"""The mail log, as a section of the dashboard."""

from pathlib import Path

from mentoring.mail import Refused
from mentoring.web.mail_pages.actions import Actions
from mentoring.web.mail_pages.pages import Pages
from mentoring.wiring import Platform
from scheduler.dashboard import Section

_NO_SMTP = "No SMTP server is set, so mail is captured in the Maildir beside the database and reaches nobody."


def mail_section(platform: Platform) -> Section:
    pages, actions = Pages(platform), Actions(platform)
    return Section(
        "Mail",
        {
            "/mail": pages.log,
            "/mail/flags": pages.flags,
            "/mail/{id}": pages.message,
            "/mail/{id}/html": pages.html,
        },
        {
            "/mail/{id}/resend": actions.resend,
            "/mail/{id}/dismiss": actions.dismiss,
            "/mail/{id}/bounce": actions.record_bounce,
            "/mail/release": actions.release_all,
            "/mail/dismiss": actions.dismiss_all,
            "/mail/flag": actions.flag,
            "/mail/unflag": actions.unflag,
        },
        templates=Path(__file__).parent / "templates",
        refusals=(Refused,),
        problems="mail-",
        note=None if platform.context.settings.smtp_server else _NO_SMTP,
    )
