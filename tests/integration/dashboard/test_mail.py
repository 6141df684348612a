"""An operator works through the mail log, with a real SMTP server behind it."""

import re

import pytest

from mentoring.app import build_app
from mentoring.mail import MailLog, Message, hold_after_restore
from mentoring.mail.content.templates import Rendered
from mentoring.mail.tables import messages
from mentoring.settings import Settings
from mentoring.wiring import open_platform
from tests.support.dashboard import HOSTILE, Operator, client_of, text_of
from tests.support.smtp import HANG_UP


@pytest.fixture
def settings(database_url, tmp_path, mailbox):
    return Settings(
        database_url=database_url, data_dir=tmp_path / "data", mail_interval=0, smtp_url=mailbox.url
    )


@pytest.fixture
async def operator(platform, api):
    await (operator := Operator(api)).sign_in(platform.admin_token)
    async with platform.scheduler:
        yield operator


@pytest.fixture
def queue(platform):
    async def queue(name):
        async with platform.context.database.write() as connection:
            await platform.context.outbox.add(connection, Message(name, f"{name}@example.com", "test", {}))
        return f"/mail/{(await MailLog(platform.context.database).entries())[0].id}"

    return queue


@pytest.mark.stages("sqlite", "postgres")
async def test_a_search_finds_each_attempts_reply_however_the_address_is_typed(
    operator, queue, mailbox, clock
):
    mailbox.script("content", f"451 4.3.0 {HOSTILE}")
    path = await queue("ada")
    await queue("ben")
    await clock.advance(90)
    for typed in (" ADA@Example.com\r\n", "Ada <ada@example.com>", "mailto:ada@example.com"):
        page = await operator.read("/mail", to=typed)
        assert "ada@example.com Sent" in page and "ben@" not in page
    page = await operator.read(path)
    assert f"451 4.3.0 {HOSTILE} (at DATA) Attempt 2" in page and "250 2.0.0 Queued as 2" in page
    assert f"{mailbox.to('ada@example.com')[0]['Message-ID']} The provider's id 2" in page


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    ("step", "reply"),
    [("MAIL", "530 5.7.0 Sign in first"), ("MAIL", "421 4.3.2 Going down"), ("content", "554 5.7.1 Not now")],
)
async def test_every_page_says_why_mail_is_held_and_when_it_is_tried(
    operator, club, queue, mailbox, clock, step, reply
):
    mailbox.always[step] = reply
    for name in ("cy", "di", "ed"):
        await queue(name)
    await clock.advance(1)
    await club.api.post("/api/auth/sign-up", json={"email": "new@example.com"})
    path = await queue("ada")
    await clock.advance(1)
    for place in ("/mail", "/mail?to=new@example.com", "/mail?to=ada@example.com", path):
        page = await operator.read(place)
        assert "All mail is held" in page and f"{reply} (at " in page, place
        assert "The next try is at 2026-01-05 00:01:00 UTC" in page and "nothing is queued" not in page, place
    del mailbox.always[step]
    await clock.advance(57)
    assert not mailbox.messages
    await clock.advance(1)
    assert len(mailbox.messages) == 5 and "held:" not in await operator.read("/mail")


async def test_one_delayed_mail_is_explained_too(operator, queue, mailbox, clock):
    mailbox.script("MAIL", "421 4.3.2 Going down", "421 4.3.2 Going down")
    path = await queue("ada")
    await clock.advance(1)
    for place in ("/mail?status=sent", path):
        told = "The last try got: 421 4.3.2 Going down (at MAIL). The next try is at 2026-01-05 00:01:00 UTC"
        assert told in await operator.read(place)


async def test_a_spent_link_is_not_offered_again(operator, club, clock):
    await club.api.post("/api/auth/magic-link", json={"email": "ada@example.com"})
    await clock.advance(1)
    page = await operator.read("/mail/1")
    assert "Its recipient must ask for a new one" in page and "Send again" not in page


async def test_a_preview_never_shows_a_sign_in_link(operator, club, mailbox, clock, database):
    mailbox.script("content", "451 4.3.0 Later")
    await club.api.post("/api/auth/magic-link", json={"email": "ada@example.com"})
    await clock.advance(1)
    async with database.read() as connection:
        row = (await connection.execute(messages.select().order_by(messages.c.id.desc()))).first()
    page = await operator.open(f"/mail/{row.id}")
    assert row.secrets and "[hidden]" in page
    page += await operator.open(f"/mail/{row.id}/html")
    assert not [secret for secret in row.secrets.values() if secret[-20:] in page]


@pytest.mark.stages("sqlite", "postgres")
async def test_it_says_why_nothing_was_queued(operator, club, clock):
    async def about(address):
        return await operator.read("/mail", to=address)

    page = await about("ada@exampel.com")
    assert "No member has this address" in page and "Did you mean ada@example.com" in page
    assert "No session is booked ahead" in await about("ben@example.com")

    await club.session(club.at(hours=2, minutes=5))
    report = await club.schedule("0 6 * * *")
    page = await about("ada@example.com")
    assert "Not yet due The reminder of “Careers”, booked for 2026-01-05 02:05 UTC, is due at" in page
    assert "2026-01-05 01:00 UTC" in page and "The weekly report is due at 2026-01-09 06:01 UTC" in page
    assert f"The summary report (report-{report['id']}) is due at 2026-01-05 05:00 UTC" in page

    await club.scheduler.pause("session-reminders")
    assert "session-reminders, which is not running" in await about("ben@example.com")
    await club.scheduler.resume("session-reminders")
    await clock.advance(hours=1)
    assert "was sent at 2026-01-05 01:00 UTC" in await about("ben@example.com")

    await club.call("PATCH", f"/report-schedules/{report['id']}", {"enabled": False})
    assert f"(report-{report['id']}) is paused" in await about("ada@example.com")
    await club.call("PATCH", f"/report-schedules/{report['id']}", {"enabled": False}, by=club.mentor)
    assert f"(report-{report['id']}) is switched off by the member" in await about("ada@example.com")
    await club.call("PATCH", f"/users/{club.mentee['id']}", {"active": False})
    assert "Deactivated" in await about("ben@example.com")


async def test_it_says_what_became_of_each_reminder_that_was_chosen(operator, club, mailbox, clock):
    mailbox.refuse["ben@example.com"] = "550 5.1.1 No such user"
    await club.call("PATCH", f"/users/{club.mentor['id']}", {"reminders": "none", "monday_mail": False})
    await club.call("PATCH", f"/users/{club.mentee['id']}", {"reminders": "both"})
    await club.session(club.at(hours=24, minutes=20))
    await clock.advance(minutes=16)
    page = await operator.read("/mail", to="ben@example.com")
    assert (
        "Bounced The day's reminder of “Careers”, booked for 2026-01-06 00:20 UTC, bounced. 550 5.1.1" in page
    )
    assert "Not yet due The reminder of" in page and "No Monday mail was queued today" in page
    assert "no session is booked in the week from 2026-01-11 21:00 UTC" in page
    await club.session(club.at(days=8))
    assert "The Monday mail is due at 2026-01-11 21:00 UTC" in await operator.read("/mail?to=ben@example.com")
    page = await operator.read("/mail", to="ada@example.com")
    assert "chosen to get no reminders" in page and "The Monday mail is switched off" in page
    assert "reminder of" not in page
    assert f"/schedules?search={club.mentor['id']}" in await operator.open("/mail?to=ada@example.com")


async def test_it_says_when_a_link_was_refused_by_a_rate_limit(operator, club):
    for _ in range(7):
        await club.api.post("/api/auth/magic-link", json={"email": "ada@example.com"})
    page = await operator.read("/mail", to="ada@example.com")
    assert "2 links for ada@example.com" in page and "too many links were asked for this address" in page


@pytest.mark.stages("sqlite", "postgres")
async def test_after_a_change_of_address_either_finds_both(operator, club, queue, mailbox, clock):
    path = await queue("ada")
    await clock.advance(1)
    await club.call("PATCH", f"/users/{club.mentor['id']}", {"email": "new@example.com"})
    await queue("new")
    await clock.advance(1)
    for address, words in (("ada", "now has new@example.com"), ("new", "went to ada@example.com")):
        page = await operator.read("/mail", to=f"{address}@example.com")
        assert words in page and "ada@example.com Sent" in page and "new@example.com Sent" in page
        assert "The weekly report is due" in page
    assert "From now on it goes to new@example.com" in await operator.read(path)


async def test_an_operator_is_told_before_sending_what_is_out_of_date(operator, club, mailbox, clock):
    session = await club.session(club.at(hours=1, minutes=20))
    await clock.advance(minutes=16)
    form = await operator.form("/mail/1", "Send again")
    await club.call("POST", f"/sessions/{session['id']}/cancel")
    assert "out of date. The session was cancelled." in await operator.submit(*form)
    assert "Out of date The session was cancelled." in await operator.read("/mail/1")
    await clock.advance(1)
    assert len(mailbox.messages) == 4
    assert "is queued" in await operator.press("/mail/1", "Send anyway")
    await clock.advance(1)
    assert [mail["Subject"][:8] for mail in mailbox.messages[4:]] == ["Reminder"]


@pytest.mark.stages("sqlite", "postgres")
async def test_unconfirmed_mail_is_resent_once_even_by_a_double_click(operator, queue, mailbox, clock):
    mailbox.script("content", HANG_UP)
    path = await queue("ada")
    await clock.advance(1)
    assert "may or may not have arrived" in await operator.read() and "Open Mail" in await operator.read()
    assert "ada@example.com" in await operator.read("/mail", status="unconfirmed", undecided=1)
    form = await operator.form(path, "Resend")
    assert "is queued" in await operator.submit(*form)
    await clock.advance(1)
    assert "acted once" in await operator.submit(*form)
    in_another_tab = form[1] | {"nonce": "another"}
    assert "has changed since the page was loaded" in await operator.submit(form[0], in_another_tab)
    await clock.advance(1)
    assert len(mailbox.messages) == 1 and "Healthy" in await operator.read()


async def test_failed_mail_is_dismissed_one_by_one_or_all_at_once(operator, queue, mailbox, clock):
    mailbox.script("content", "554 5.6.0 No", "552 5.2.2 Full", "552 5.3.4 Too big")
    paths = [await queue(name) for name in ("ada", "ben", "cy")]
    await clock.advance(1)
    await operator.press(paths[0], "Dismiss")
    assert "ada@" not in await operator.read("/mail", status="failed", undecided=1)
    assert "Dismissed 2 failed messages" in await operator.press("/mail", "Dismiss all failed")
    assert "Healthy" in await operator.read()


@pytest.mark.stages("sqlite", "postgres")
async def test_a_bounce_is_recorded_and_a_flag_stops_mail_until_it_is_lifted(operator, queue, mailbox, clock):
    path = await queue("ada")
    await clock.advance(1)
    assert "Bounced" in await operator.press(path, "Record a bounce")
    assert "'ada' is not a mail address" in await operator.press("/mail/flags", "Flag it", address="ada")
    await operator.press("/mail/flags", "Flag it", address=" Ada@Example.com", reason=HOSTILE)
    assert "Lift the flag first" in (page := await operator.read(path)) and "Resend" not in page
    assert f"dropped since 2026-01-05 00:00 UTC: {HOSTILE}" in await operator.read("/mail?to=ada@example.com")
    await operator.press("/mail?to=ada@example.com", "Lift the flag")
    await operator.press(path, "Resend")
    await clock.advance(1)
    assert len(mailbox.messages) == 2 and "No address is flagged" in await operator.read("/mail/flags")


@pytest.mark.stages("sqlite", "postgres")
async def test_mail_held_after_a_restore_is_released_or_discarded(platform, operator, queue, mailbox, clock):
    async def hold(*names):
        await platform.scheduler.stop()
        paths = [await queue(name) for name in names]
        await hold_after_restore(platform.context.database, clock.now())
        await platform.scheduler.start()
        return paths

    ada, ben, _ = await hold("ada", "ben", "cy")
    await operator.press(ada, "Release")
    await operator.press(ben, "Discard")
    assert "Queued 1 held message" in await operator.press("/mail", "Release all held")
    await clock.advance(1)
    await hold("di")
    assert "Discarded 1 held message" in await operator.press("/mail", "Discard all held")
    await clock.advance(1)
    assert [message.recipient for message in mailbox.messages] == ["ada@example.com", "cy@example.com"]


async def test_captured_mail_is_pointed_out_and_released_once_smtp_is_set(
    platform, api, queue, settings, mailbox, clock, database
):
    await queue("ada")
    async with (
        open_platform(settings.model_copy(update={"smtp_url": None}), clock, database) as without,
        without.scheduler,
        client_of(build_app(without)) as client,
    ):
        await clock.advance(1)
        await (operator := Operator(client)).sign_in(without.admin_token)
        assert "No SMTP server is set" in await operator.read()
        assert "Sent" not in await operator.read("/mail/1")
        assert "only be captured again" in (page := await operator.read("/mail/1")) and "Release" not in page
        _, fields = await operator.form("/mail", "Dismiss all captured")
        assert "Set MENTORING_SMTP_URL" in await operator.submit(
            "/scheduler/mail/release?status=captured", fields
        )

    await (operator := Operator(api)).sign_in(platform.admin_token)
    assert "No SMTP server" not in await operator.read()
    async with platform.scheduler:
        assert "Queued 1 captured message" in await operator.press("/mail", "Release all captured")
        await clock.advance(1)
    assert len(mailbox.to("ada@example.com")) == 1


async def test_the_html_part_is_shown_and_can_do_nothing(platform, queue, serve, browser, monkeypatch):
    path, templates = await queue("ada"), platform.context.outbox.templates
    site = await serve(build_app(platform))
    html = f"""<p style="color:rgb(1,2,3)">Hello</p><a href="{site}/leak">Open</a><img src="{site}/leak">
        <script>document.body.textContent = "ran"</script>"""
    monkeypatch.setattr(templates, "render", lambda _: Rendered("Subject", "Hello", html))
    tab, answered = await browser.new_page(), []
    tab.on("response", lambda response: answered.append(response.url))
    await tab.goto(f"{site}/scheduler{path}")
    await tab.get_by_label("token").fill(platform.admin_token)
    await tab.keyboard.press("Enter")
    part = tab.frame_locator("#html-part")
    await part.get_by_text("Open").click()
    assert await part.locator("p").evaluate("p => getComputedStyle(p).color") == "rgb(1, 2, 3)"
    await tab.goto(f"{site}/scheduler{path}/html")
    assert await tab.inner_text("p") == "Hello" and await tab.evaluate("origin") == "null"
    assert not [url for url in answered if "leak" in url]


async def test_bad_input_is_named(operator):
    for path, status, words in (
        ("/mail?status=lost", 422, "status is 'lost': choose from queued"),
        ("/mail?to=%00%25<&before=" + "9" * 18, 200, "No message matches"),
        ("/mail/x", 422, "use a whole number"),
        ("/mail/" + "9" * 18, 404, "There is no message"),
    ):
        assert words in await operator.read(path, status)
    _, fields = await operator.form("/mail/flags", "Flag it")
    for action in ("7/resend", "7/dismiss", "7/bounce", "release", "dismiss", "flag", "unflag"):
        assert "Nothing was changed" in await operator.submit(f"/scheduler/mail/{action}", fields)


async def test_a_move_and_a_cancellation_say_who_did_it(operator, club, mailbox, clock):
    session = await club.session("2026-01-08T10:00:00Z")
    await club.act(session, "reschedule", {"starts_at": "2026-01-09T10:00:00Z"}, by=club.mentee)
    await clock.advance(1)
    await club.act(session, "cancel")
    await clock.advance(1)
    moved, cancelled = (mail.get_body(("plain",)).get_content() for mail in mailbox.to("ada@example.com"))
    assert "Ben moved this session from Thursday 8 January 2026, 11:00 (Europe/Paris) to Friday 9" in moved
    assert "The site's admin cancelled this session" in cancelled
    html = mailbox.to("ben@example.com")[0].get_body(("html",)).get_content()
    assert "You moved this session" in html and re.search(r'cancel it at <a href="http\S+/account/"', html)


async def test_a_member_sees_what_became_of_their_mail(operator, club, visitor, clock):
    await club.session()
    await club.schedule("@hourly")
    ada = await visitor(club.mentor)
    await clock.advance(minutes=61)
    page = text_of((await ada.get()).text)
    assert "02:00 Mailed" in page and "Gets no mail" not in page
    await operator.press("/mail/flags", "Flag it", address="ada@example.com", reason="A private remark")
    await clock.advance(minutes=60)
    page = text_of((await ada.get()).text)
    assert "03:00 Not mailed" in page and "02:00 Mailed" in page
    assert "ada@example.com Gets no mail" in page and "private" not in page
    runs = (await club.call("GET", "/report-schedules/1/activity"))["runs"]
    assert [(run["mailed"], run["reason"]) for run in runs] == [(False, "Its mail was dropped"), (True, None)]


async def test_a_corrected_report_is_not_offered_to_a_reader_who_has_stopped_it(operator, club, clock):
    await club.schedule("@hourly")
    session = await club.session(club.at())
    await club.act(session, "start")
    await clock.advance(minutes=40)
    await club.act(session, "end")
    await clock.advance(minutes=61)
    await club.correct(session, billed_minutes=30)
    assert "Send it corrected" in await operator.read("/sessions/1")
    await club.call("PATCH", "/report-schedules/1", {"enabled": False})
    assert (
        "Send it corrected" not in (page := await operator.read("/sessions/1")) and "no longer gets" in page
    )
