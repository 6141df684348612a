"""Changing one's address: a slip of the finger, and a thief."""

import html

import pytest

from mentoring.domain.accounts import throttle
from mentoring.domain.privacy import personal_data
from mentoring.transactions import read, write

PASSWORD = "correct horse battery"
CONFIRM = "email-verification/confirm"


async def address(club):
    return (await club.call("GET", "/users/1"))["email"]


async def undo_link(club, to):
    (notice,) = [mail for mail in await club.mail("email_changed") if mail.recipient == to]
    assert notice.secrets["link"] in notice.text and notice.secrets["link"] not in notice.body
    return notice.secrets["link"].partition("=")[2]


async def move(club, email, by):
    """The sign-in that the change of address gives."""
    return (await club.auth(CONFIRM, token=await club.link("email-verification", email, by)))["token"]


async def test_a_link_asked_for_on_the_page_is_nothing_without_the_members_sign_in(club, visitor):
    ada = await visitor(club.mentor)
    await ada.post("email", email="typo@example.com")
    token = await club.link()
    for other in (await visitor(), await visitor(club.mentee)):
        for page in (await other.get(f"link?token={token}"), await other.post("link", token=token)):
            assert page.status_code == 403 and "ada" not in page.text.lower()
    for by in ("none", club.mentee, None):
        await club.auth(CONFIRM, 403, by, token=token)
    await club.auth("magic-link/confirm", 422, token=token)
    await club.auth("password-reset/confirm", 422, token=token, password=PASSWORD)
    await club.auth("sign-up/confirm", 422, token=token, name="Eve", role="mentee")
    await club.call("GET", "/me", by=token, expect=401)
    assert await address(club) == "ada@example.com"
    assert "address is confirmed" in (await ada.post("link", token=token)).text
    assert await address(club) == "typo@example.com" and await undo_link(club, "ada@example.com")


async def test_such_a_link_works_through_the_api_with_any_sign_in_of_the_member(club, visitor):
    await (await visitor(club.mentor)).post("email", email="new@example.com")
    assert (await club.auth(CONFIRM, by=club.mentor, token=await club.link()))["user"][
        "email"
    ] == "new@example.com"


@pytest.mark.stages("sqlite", "postgres")
async def test_undoing_outlasts_whatever_a_thief_does_and_voids_what_they_set(club, visitor):
    thief = await move(club, "eve@example.com", club.mentor)
    await club.auth("password", 204, thief, password=PASSWORD)
    await club.auth("sign-out-everywhere", 204, thief)
    reset = await club.link("password-reset", "eve@example.com")
    thief = (await club.auth("password-reset/confirm", token=reset, password=PASSWORD))["token"]
    await move(club, "mallory@example.com", thief)
    thief = (await club.auth(CONFIRM, token=await undo_link(club, "eve@example.com")))["token"]
    thief = await move(club, "trudy@example.com", thief)
    theirs = (await club.mail("email_changed"))[-1].secrets["link"].partition("=")[2]
    await club.auth("password", 204, thief, password=PASSWORD)
    pending = await club.link("email-verification", "next@example.com", thief)

    ada, token = await visitor(), await undo_link(club, "ada@example.com")
    club.clock.step(days=0.9)
    assert "Undo the change" in (await ada.get(f"link?token={token}")).text
    assert await address(club) == "trudy@example.com"
    assert "back at this address" in (await ada.post("link", token=token)).text
    await club.call("GET", "/me", by=thief, expect=401)
    await club.auth("sign-in", 401, email="ada@example.com", password=PASSWORD)
    for link in (theirs, pending, token):
        await club.auth(CONFIRM, 422, token=link)
    assert await address(club) == "ada@example.com"
    assert (await club.mail("email_restored"))[-1].recipient == "trudy@example.com"


async def test_waiting_mail_follows_the_address_but_the_notice_stays(club):
    await club.request()
    await move(club, "new@example.com", club.mentor)
    await move(club, "newer@example.com", club.mentor)
    async with club.scheduler:
        await club.clock.advance(5)
    went = {(mail.template, mail.recipient) for mail in await club.mail() if mail.status == "captured"}
    assert went >= {
        ("request_received", "newer@example.com"),
        ("email_changed", "ada@example.com"),
        ("email_changed", "new@example.com"),
    }


@pytest.mark.parametrize("event", ["a week", "the admin's change"])
async def test_what_ends_an_undoing(club, event):
    await move(club, "new@example.com", club.mentor)
    if event == "a week":
        club.clock.step(days=7)
    else:
        await club.call("PATCH", "/users/1", {"email": "third@example.com"})
    await club.auth(CONFIRM, 422, token=await undo_link(club, "ada@example.com"))


async def test_an_undoing_waits_while_another_account_has_the_address(club, visitor):
    await move(club, "new@example.com", club.mentor)
    other, token = (
        await club.user("mentee", email="ada@example.com"),
        await undo_link(club, "ada@example.com"),
    )
    ada = await visitor()
    assert "Another account has the address" in html.unescape((await ada.post("link", token=token)).text)
    await club.call("PATCH", f"/users/{other['id']}", {"email": "other@example.com"})
    assert "Hello, Ada" in (await ada.post("link", token=token)).text


async def test_an_erased_member_is_never_edited_or_signed_in(club):
    bearer = await move(club, "new@example.com", club.mentor)
    undo = await undo_link(club, "ada@example.com")
    async with write(club.platform) as tx:
        await personal_data.erase(tx, 1)
    for change in ({"active": True}, {"name": "Ada"}, {"email": "ada@example.com"}):
        await club.call("PATCH", "/users/1", change, expect=409)
    await club.auth(CONFIRM, 422, token=undo)
    for by in (bearer, club.mentor):
        await club.call("GET", "/me", by=by, expect=401)


async def test_a_link_that_a_limit_refused_is_noted_for_a_week(club):
    async def noted():
        async with read(club.platform) as tx:
            found = await throttle.refused_links(tx.connection, "ada@example.com", tx.now)
        return [(each.why, each.count, each.last_at) for each in found]

    for _ in range(5):
        await club.link("magic-link")
    assert await noted() == []
    for _ in range(2):
        club.clock.step(60)
        await club.auth("password-reset", 429, email="Ada@example.com")
    assert await noted() == [("too many links were asked for this address", 2, club.clock.now())]
    club.clock.step(days=7)
    assert await noted() == []
