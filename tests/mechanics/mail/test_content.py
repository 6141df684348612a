import re
from datetime import UTC, datetime, timedelta
from email.header import decode_header, make_header
from pathlib import Path

import icalendar
import pytest

from mentoring.mail import CalendarEvent, Message
from scheduler import UnknownName

NOON = datetime(2026, 7, 1, 12, tzinfo=UTC)


def part(mail, kind):
    return mail.get_body((kind,)).get_content()


async def test_a_mail_has_both_parts_and_its_headers(post, mailbox):
    await post.send("Ada@Example.com ", display="Ada L.", text="Grüße")
    (mail,), (entry,) = mailbox.messages, await post.entries()
    assert (mail["From"], mail["To"]) == ("Mentoring <mail@site.test>", '"Ada L." <ada@example.com>')
    assert (mail["Subject"], mail["Auto-Submitted"]) == ("Grüße", "auto-generated")
    assert (mail["Message-ID"], mail["Date"].datetime) == (entry.message_id, post.clock.now())
    assert "Hello Ada L.,\r\n\r\nGrüße" in part(mail, "plain")
    assert ">Grüße</p>" in part(mail, "html")
    assert "List-Unsubscribe" not in mail
    assert mail.raw.isascii()


async def test_the_template_in_the_docs_renders_in_the_recipients_zone(post):
    docs = (Path(__file__).parents[3] / "docs/platform/mail.md").read_text()
    (post.folder / "welcome.jinja").write_text("\ufeff" + re.search("```jinja\n(.*?)```", docs, re.S)[1])
    message = Message("k", "a@b.c", "welcome", {"joined_at": NOON}, name="Ada", timezone="Pacific/Auckland")
    parts = post.outbox.templates.render(message)
    assert parts.subject == "Welcome, Ada"
    assert "Address: a@b.c\nJoined: Thursday 2 July 2026, 00:00 (Pacific/Auckland)\n\nFind a" in parts.text
    assert "00:00 (Pacific/Auckland)</td>" in parts.html


@pytest.mark.parametrize(
    "text",
    [
        "x\r\nBcc: eve@example.com\r\n\r\n.\r\n",
        "=?utf-8?q?x=0D=0ABcc:_eve@example.com?=",
        'Eve" <eve@example.com>, "x\\',
        "Zoë, eve@example.com, " * 40,
        "x\u2028\x00\n\n<script>{{ 7 * 7 }}</script>",
    ],
)
async def test_a_users_text_stays_text(post, mailbox, text):
    event = CalendarEvent("uid", NOON, NOON, text, "https://meet.test/\r\nATTENDEE:eve")
    assert await post.send("ada", display=text, text=text, calendar=event) == ["sent"]
    (mail,) = mailbox.messages
    headers = [
        "From",
        "To",
        "Subject",
        "Date",
        "Message-ID",
        "Auto-Submitted",
        "Content-Type",
        "MIME-Version",
    ]
    assert sorted(mail.keys()) == sorted(headers)
    assert max(map(len, mail.raw.split(b"\r\n"))) < 998
    assert not re.search(b"(?<!\r)\n", mail.raw)
    subject = str(make_header(decode_header(dict(mail.raw_items())["Subject"])))
    assert subject == " ".join(text.replace("\0", "").split())[:250]
    assert re.fullmatch(
        r'(=\?\S+\?=\s+)+<ada@example.com>|"(\\.|[^"\\])*" <ada@example.com>', dict(mail.raw_items())["To"]
    )
    assert "<script>" not in part(mail, "html")
    assert "49" not in part(mail, "plain")
    (event,) = icalendar.Calendar.from_ical(next(mail.iter_attachments()).get_content()).events
    assert event["attendee"] == "mailto:ada@example.com"
    assert set(event["attendee"].params) == {"CN", "ROLE", "PARTSTAT", "RSVP"}


async def test_only_a_web_address_becomes_a_link(post):
    message = post.message(secrets={"link": "javascript:alert(1)"})
    assert 'href="javascript' not in post.outbox.templates.render(message).html


async def test_one_click_unsubscribe_survives_a_long_url(post, mailbox):
    url = "https://site.test/unsubscribe/" + "t" * 200
    await post.send("ada", unsubscribe_url=url)
    (mail,) = mailbox.messages
    assert (
        f"List-Unsubscribe: <{url}>\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n"
        in mail.raw.decode()
    )
    assert url in part(mail, "plain")
    assert url in part(mail, "html")


@pytest.mark.parametrize(("cancelled", "method"), [(False, "REQUEST"), (True, "CANCEL")])
async def test_a_calendar_is_an_alternative_of_the_text_and_also_a_file(post, mailbox, cancelled, method):
    ends = NOON + timedelta(hours=1)
    await post.send("ada", calendar=CalendarEvent("s-1", NOON, ends, "Zoë; Ada", None, 2, cancelled))
    (attachment,) = mailbox.messages[0].iter_attachments()
    alternatives = mailbox.messages[0].get_payload(0)
    *_, invitation = kinds = alternatives.get_payload()
    assert alternatives.get_content_subtype() == "alternative"
    assert [each.get_content_type() for each in kinds] == ["text/plain", "text/html", "text/calendar"]
    assert "Content-Disposition" not in invitation
    assert attachment.get_content() == invitation.get_content().encode()
    calendar = icalendar.Calendar.from_ical(invitation.get_content())
    (event,) = calendar.events
    assert invitation.get_param("method") == calendar["method"] == method
    assert (event["uid"], event["sequence"], event["summary"]) == ("s-1", 2, "Zoë; Ada")
    assert (event.start, event.end) == (NOON, ends)
    assert (event["organizer"], event["attendee"]) == ("mailto:mail@site.test", "mailto:ada@example.com")


async def test_a_mistake_is_refused_when_the_mail_is_queued(post):
    with pytest.raises(UnknownName, match="'noet'; did you mean 'note'"):
        await post.add("ada", template="noet")
    with pytest.raises(ValueError, match="datetimes with a zone"):
        await post.add("ada", text=NOON.replace(tzinfo=None))
    with pytest.raises(ValueError, match="unknown time zone"):
        await post.add("ada", timezone="Mars")
    assert await post.entries() == []


@pytest.mark.parametrize("subject", ["{{ missing }}", "{% if %}", "{{ 1 / 0 }}"])
async def test_a_broken_template_harms_no_other_mail_and_can_be_mended(post, mailbox, subject):
    good = (post.folder / "note.jinja").read_text()
    (post.folder / "broken.jinja").write_text(good.replace("{{ text }}", subject))
    await post.add("a", "b", "c", template="broken")
    assert await post.send("d") == ["failed", "failed", "failed", "sent"]
    assert set(await post.problems()) == {"mail-failed"}

    (post.folder / "broken.jinja").write_text(good)
    await post.actions.resend(1, attempts=1)
    assert await post.after(0) == ["sent", "failed", "failed", "sent"]


async def test_a_template_that_does_not_extend_the_layout_fails_with_the_fix(post):
    (post.folder / "bare.jinja").write_text(
        "{% block subject %}A{% endblock %}{% block body %}B{% endblock %}"
    )
    assert await post.send("ada", template="bare") == ["failed"]
    assert '{% extends "_layout.jinja" %}' in (await post.entries())[0].reason


async def test_mail_waits_for_a_sender_that_has_its_template(post):
    await post.add("ada")
    (post.folder / "note.jinja").rename(post.folder / "away")
    assert await post.send() == ["queued"]
    (post.folder / "away").rename(post.folder / "note.jinja")
    assert await post.after(60) == ["sent"]
