"""Prices, bills and one's own data on the member page."""

import html
import re

import pytest

from tests.integration.account.test_forms import notice

ASK = {"mentor_id": 1, "starts_at": "2026-01-09T10:00", "minutes": 60}


def words(page):
    main = re.search("<main.*</main>", page.text, re.S)[0]
    return " ".join(html.unescape(re.sub("<.*?>", " ", main)).split())


def prices(page):
    return re.search('name="prices" value="(.*?)"', page.text)[1]


async def test_the_price_that_was_shown_is_the_price(club, visitor):
    ben = await visitor(club.mentee)
    page = await ben.get()
    for change, shown in [
        ({"hourly_rate": 90000}, "€900.00"),
        ({"hourly_rate": 90000, "currency": "GBP"}, "£900.00"),
    ]:
        await club.call("PATCH", "/users/1", change)
        page = await ben.post("requests", **ASK, prices=prices(page))
        assert page.status_code == 409 and shown in notice(page) and ASK["starts_at"] in page.text
        assert await club.call("GET", "/requests") == await club.mail() == []
    await ben.post("requests", **ASK, prices=prices(page))
    await club.call("PATCH", "/users/1", {"hourly_rate": 1})
    for member in (ben, await visitor(club.mentor)):
        assert re.search(r"1 h with \w+ · £900.00 an hour", words(await member.get()))


async def test_only_the_mentee_withdraws(club, visitor):
    await club.request()
    ada, ben = await visitor(club.mentor), await visitor(club.mentee)
    assert ["/withdraw" in (await each.get()).text for each in (ada, ben)] == [False, True]
    assert "Withdrawn" in words(await ben.post("requests/1/withdraw"))
    assert "no longer be done" in notice(await ada.get("requests/1/decline"))


async def test_from_its_start_only_the_mentor_is_offered_to_move_or_cancel(club, visitor):
    await club.session(club.at(minutes=1))
    members = [await visitor(club.mentor), await visitor(club.mentee)]
    for offered in ([True, True], [True, False]):
        for form in ("1/cancel", "1/move"):
            assert [form in (await each.get()).text for each in members] == offered
        assert ["Yes, cancel" in (await each.get("sessions/1/cancel")).text for each in members] == offered
        club.clock.step(60)


async def test_no_refusal_has_an_id_a_status_or_an_iso_time(club, visitor):
    await club.completed()
    await club.session("2026-01-09T01:00Z")
    await club.call("POST", f"/requests/{(await club.request())['id']}/decline")
    ben = await visitor(club.mentee)
    verbs = ("start", "end", "confirm", "cancel")
    paths = [f"sessions/{id}/{verb}" for id in (1, 77, "x") for verb in verbs]
    paths += [f"requests/{id}/{verb}" for id in (1, 77) for verb in ("accept", "decline", "withdraw")]
    paths += ["sessions/2/start", "sessions/2/end", "reports/77/on", "reports/77/delete"]
    pages = [await ben.post(path) for path in paths]
    for change in ({}, {"mentor_id": 77}, {"mentor_id": 2}, {"starts_at": "2020-01-01T10:00"}):
        pages.append(await ben.post("requests", **ASK | change))
    for page in pages:
        assert page.is_client_error
        said = notice(page)
        assert not re.search(r"77|(session|request|mentor) \d|completed|scheduled|pending|\d\dT\d\d", said)
        assert "cannot be done now" not in said, page.url


@pytest.mark.slow
@pytest.mark.stages("sqlite", "postgres")
async def test_bills_are_paged_under_their_months_totals_and_nothing_pushes_them_off(club, visitor):
    first = await club.completed(topic="First")
    club.clock.step(days=28, hours=12)
    for number in range(36):
        await club.completed(topic=f"Topic {number}.")
    await club.act(first, "correct", {"billed_minutes": 40, "reason": "It ended early"})
    for _ in range(12):
        await club.act(await club.session(), "cancel")

    ben = await visitor(club.mentee)
    pages = [await ben.get()]
    while older := re.search(r'href="(/account/bills[^"]*)" rel="next"', pages[-1].text):
        pages.append(await ben.get(older[1]))
    home, _, last = texts = [words(page) for page in pages]
    assert [int(n) for n in re.findall(r"Topic (\d+)\.", " ".join(texts))] == list(range(35, -1, -1))
    assert all("February 2026 Total €3,210.00" in text for text in texts)
    assert "-€30.00" in home and "It ended early The bill is now 40 min, €60.00" in home
    assert "January 2026 Total €90.00" in last and "The bill is now 40 min" in last
    assert [words(await ben.get(path)).count("Cancelled") for path in ("", "past?skip=10")] == [10, 2]
    for skip in ("-1", "x", "9" * 30, "999"):
        assert (await ben.get(f"bills?skip={skip}")).status_code == 200


async def test_a_cost_is_shown_only_to_its_two_people(club, visitor):
    await club.completed()
    for user, shown in ((club.mentee, True), (await club.user("mentee"), False)):
        assert ("€90.00" in notice(await (await visitor(user)).post("sessions/1/end"))) == shown


async def test_a_report_in_another_zone_says_which_time_is_which(club, visitor):
    await club.schedule(timezone="Asia/Tokyo")
    text = words(await (await visitor(club.mentor)).get())
    assert "in the report's time zone (Asia/Tokyo)" in text
    assert "in your time zone (Europe/Paris) Mon 5 Jan 2026, 22:00 Tue 06:00 in Asia/Tokyo" in text


async def test_the_monday_mail_and_the_reminders_are_chosen(club, visitor):
    ben = await visitor(club.mentee)
    for verb, reminders in [("off", "both"), ("on", "none")]:
        assert f"monday/{verb}" in (await ben.get()).text
        await ben.post(f"monday/{verb}")
        assert f'"{reminders}" selected' in (await ben.post("reminders", reminders=reminders)).text
        user = await club.call("GET", "/users/2")
        assert (user["monday_mail"], user["reminders"]) == (verb == "on", reminders)


async def test_the_download_is_the_apis_export(club, visitor):
    await club.completed()
    download = await (await visitor(club.mentee)).get("export")
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert download.json() == await club.call("GET", "/users/2/export")


async def test_an_expired_sign_up_link_leads_to_a_new_one(club, visitor):
    token = await club.link("sign-up", "cy@example.com")
    club.clock.step(days=1)
    page = await (await visitor()).get(f"link?token={token}")
    assert page.status_code == 422 and 'href="/account/sign-up">Get a new sign-up link' in page.text
