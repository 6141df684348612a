"""The back office of a real server, whose mail a real SMTP server receives."""

import httpx
import pytest

from tests.support.dashboard import Operator

pytestmark = [pytest.mark.slow, pytest.mark.stages("sqlite", "postgres")]

ADA, BEN = "ada@example.com", "ben@example.com"
BOOKING = {
    "mentor": "muller ada",
    "mentee": BEN,
    "minutes": "1:30",
    "timezone": "Europe/Paris",
    "how": "mail",
}


@pytest.mark.stages("sqlite")
async def test_what_the_office_says_of_each_step_is_what_arrives(site, mailbox):
    server = site.serve(smtp_url=mailbox.url, mail_interval=0)
    token = server.api.headers["Authorization"].split()[1]

    async def step(path, button, notice, readers=(), **typed):
        """Returns the mail that it led to."""
        before = len(mailbox.messages)
        assert notice in await operator.press(path, button, **typed)
        await mailbox.arrival(before + len(readers))
        arrived = mailbox.messages[before:]
        assert sorted(mail.recipient for mail in arrived) == list(readers)
        return arrived

    def text(mail):
        return mail.get_body("plain").get_content()

    def calendar(mail):
        return next(part for part in mail.walk() if part.get_content_type() == "text/calendar").get_content()

    async with httpx.AsyncClient(base_url=server.api.base_url) as client:
        await (operator := Operator(client)).sign_in(token)
        ada = {
            "name": "Ada Müller",
            "email": ADA,
            "role": "mentor",
            "hourly_rate": "90,00",
            "currency": "eur",
        }
        (invitation,) = await step(
            "/members/new", "Add Back", "invitation is queued", [ADA], **ada, invite="on"
        )
        assert "/account/link?token=" in text(invitation)
        await step("/members/new", "Add Back", "No mail was sent", name="Ben", email=BEN, role="mentee")

        told, both = "Both people are told by mail", [ADA, BEN]
        for mail in await step(
            "/sessions/new", "Book Back", told, both, **BOOKING, starts_at="2100-02-02T10:00"
        ):
            assert "DTEND:21000202T103000Z" in calendar(mail)
        move = {"starts_at": "2100-02-03T10:00", "timezone": "UTC"}
        for mail in await step("/sessions/1", "Move", told, both, **move):
            assert "SEQUENCE:1" in calendar(mail) and "The site's admin" in text(mail)
        await step("/sessions/1", "Move", "nothing was changed", **move)
        await step("/sessions/1", "Start it now", "is running. No mail is sent", early="on")
        for mail in await step("/sessions/1", "End and bill", f"1.50 EUR for 1 min. {told}", both):
            assert "€1.50" in text(mail)
        correction = {"billed_minutes": "1:30", "reason": "It ran in full"}
        for mail in await step("/sessions/1", "Correct", "135.00 EUR for 90 min", both, **correction):
            assert "€135.00" in text(mail) and "It ran in full" in text(mail)
        assert "135.00 EUR 1 session, 90 min" in await operator.read("/month")

        await step("/sessions/new", "Book Back", told, both, **BOOKING, starts_at="2100-03-02T10:00")
        notice = "nothing is billed. The mentor is told by mail."
        (mail,) = await step("/members/2/deactivate", "Deactivate Back", notice, [ADA], bookings="cancel")
        assert "METHOD:CANCEL" in calendar(mail)
        server.wait_for("mail.sent", 12)
        await step("/members/2/erase", "Erase Back", "Member 2 is erased", sure="on")
        assert "Because member 2 was deactivated" in await operator.read("/log", subject="Müller")
        for path in ("/members", "/sessions/1", "/mail", "/log", "/month"):
            assert BEN not in await operator.read(path)
    server.stop()
    assert len(mailbox.messages) == 12
