"""The member page in a real browser, on the virtual clock."""

import httpx
import pytest
from playwright.async_api import expect

from mentoring.app import build_app
from tests.support.browser import assert_accessible

NARROW = {"width": 320, "height": 568}
STICKING_OUT = """[...document.querySelectorAll(".card :is(button, a, input, select, p, h3, .badge)")]
    .filter(each => each.getBoundingClientRect().right > each.closest(".card").getBoundingClientRect().right)
    .map(each => each.outerHTML.slice(0, 100))"""


@pytest.fixture
async def url(club, serve):
    return await serve(build_app(club.platform))


@pytest.fixture
def enter(club, page, url):
    async def enter(user):
        await page.goto(f"{url}/account/link?token={await club.link('magic-link', user['email'])}")
        await expect(page.get_by_role("button")).to_be_focused()
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("heading", level=1)).to_contain_text(user["name"])

    return enter


async def press(page, name, outcome):
    await page.get_by_role("button", name=name).first.click()
    await expect(page.locator(".notice")).to_contain_text(outcome)


async def test_a_session_from_request_to_bill_on_a_phone(club, page, enter):
    await page.set_viewport_size(NARROW)
    await club.user("mentor")
    await enter(club.mentee)
    for index, price in ((1, "free"), (0, "€90.00 an hour")):
        await page.get_by_role("combobox", name="Mentor").select_option(index=index)
        await expect(page.get_by_text(f"Price: {price}")).to_be_visible()
    await page.get_by_label("Starts at").fill("2026-01-05T08:00")
    await page.get_by_label("Topic").fill("<b>Careers</b>")
    await press(page, "Send the request", "has passed")
    await expect(page.get_by_label("Starts at")).to_be_focused()
    await page.get_by_label("Starts at").fill("2026-01-06T18:00")
    await press(page, "Send the request", "is sent")

    await enter(club.mentor)
    await expect(page.get_by_text("1 h with Ben · <b>Careers</b>")).to_be_visible()
    await press(page, "Accept with Ben on Tue 6 Jan 2026, 10:00", "is booked")
    await page.get_by_text("Move or cancel").click()
    await page.get_by_label("New time").fill("2026-01-05T01:10")
    await press(page, "Move", "is moved")
    await page.get_by_role("button", name="Start").click()
    await press(page, "Yes, start now", "has started")
    club.clock.step(minutes=40)
    await page.get_by_role("button", name="End with").click()
    await expect(page.get_by_text("billed as 40 min, €60.00. It was booked for 1 h, €90.00")).to_be_visible()
    await assert_accessible(page)
    await page.set_viewport_size(NARROW)
    await press(page, "Yes, end", "is billed as 40 min, €60.00")
    await expect(page.locator(".notice")).to_be_in_viewport(ratio=1)
    await expect(page.get_by_text("billed 40 min, €60.00")).to_be_visible()
    await page.goto(f"{page.url}bills")
    await page.go_back()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Hello, Ada")
    await expect(page.locator(".notice")).to_have_count(0)


async def test_of_a_preset_and_a_cron_the_one_that_came_last_counts(club, page, enter):
    await enter(club.mentee)
    form = page.locator("#new-report")
    await form.get_by_label("Or a cron").fill("7 7 * * *")
    await form.get_by_label("When").select_option("0 17 * * 5")
    await press(page, "Schedule the report", "is scheduled")
    await form.get_by_label("When").select_option("0 17 * * 5")
    await form.get_by_label("Or a cron").fill("7 7 * * *")
    await press(page, "Schedule the report", "07:07")
    assert [each["cron"] for each in await club.call("GET", "/report-schedules")] == [
        "0 17 * * 5",
        "7 7 * * *",
    ]


async def test_a_form_that_outlives_its_sign_in_is_filled_in_again(club, page, enter):
    await enter(club.mentee)
    await page.get_by_label("Starts at").fill("2026-03-06T18:00")
    await page.get_by_label("Topic").fill("A long thought")
    club.clock.step(days=31)
    await press(page, "Send the request", "that form was not sent")
    await enter(club.mentee)
    await expect(page.get_by_role("alert")).to_contain_text("your last form was not sent")
    assert await club.call("GET", "/requests") == []
    await press(page, "Send the request", "Fri 6 Mar 2026, 18:00 is sent")
    assert (await club.call("GET", "/requests/1"))["topic"] == "A long thought"


async def test_a_refusal_that_has_no_field_gets_the_focus(club, page, enter):
    session = await club.session(club.at(minutes=5))
    await club.act(session, "start")
    await enter(club.mentee)
    await club.act(session, "end")
    await press(page, "End with", "already ended. It is billed as 1 min, €1.50")
    await expect(page.get_by_role("alert")).to_be_focused()


async def test_cancel_decline_delete_and_erase_ask_first_without_javascript(club, browser, url):
    await club.request(club.at(days=1))
    await club.session()
    await club.schedule()
    page = await browser.new_page(java_script_enabled=False, viewport=NARROW)
    await page.goto(f"{url}/account/link?token={await club.link('magic-link')}")
    await page.get_by_role("button").click()
    for fold, button, path, outcome in [
        (None, "Decline", "/requests/1", "is declined"),
        ("Move or cancel", "Cancel the session", "/sessions/1", "is cancelled"),
        ("Edit or delete", "Delete the report", "/report-schedules", "is deleted"),
        (None, "Erase my account", "/users/1", "is erased"),
    ]:
        before = await club.call("GET", path)
        for sure in (False, True):
            if fold:
                await page.get_by_text(fold).click()
            await page.get_by_role("button", name=button).click()
            await expect(page.get_by_role("heading", level=1)).to_contain_text("?")
            await (press(page, "Yes", outcome) if sure else page.get_by_text("No, keep it").click())
            assert (await club.call("GET", path) != before) == sure


async def test_a_tap_whose_answer_is_overtaken_by_a_second_ends_signed_in(club, page, url):
    async def twice(route):
        request = route.request
        async with httpx.AsyncClient(headers=await request.all_headers()) as unheard:
            assert (await unheard.post(request.url, content=request.post_data)).status_code == 303
        await route.continue_()

    await page.goto(f"{url}/account/link?token={await club.link('magic-link')}")
    await page.route("**/account/link", twice)
    await page.get_by_role("button").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Hello, Ada")


async def test_every_page_fits_320_px_with_long_unbroken_words(club, page, url, enter):
    long, zone = "W" * 100, "America/Argentina/ComodRivadavia"
    for user in (club.mentor, club.mentee):
        change = {"name": long, "email": f"{'w' * 63}{user['id']}@{'w' * 60}.example.com", "timezone": zone}
        user |= await club.call("PATCH", f"/users/{user['id']}", change | {"hourly_rate": 10**11})
    billed = await club.completed(topic=long * 5)
    await club.act(billed, "correct", {"billed_minutes": 45, "reason": long * 5})
    await club.request(club.at(days=1), topic=long * 5)
    await club.act(await club.session(), "cancel")
    await club.session(club.at(hours=-9))
    await club.run("auto-end-sessions")
    coming = await club.session(club.at(minutes=5))
    await club.schedule(timezone="America/North_Dakota/New_Salem")

    async def fits():
        await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert await page.evaluate("document.documentElement.scrollWidth") <= 320, page.url
        assert await page.evaluate(STICKING_OUT) == [], page.url

    await page.set_viewport_size(NARROW)
    paths = ["", "bills", "past", f"sessions/{coming['id']}/cancel", "erase", "link?token=spent"]
    for user, own in ((club.mentee, []), (club.mentor, ["requests/1/decline", "reports/1/delete"])):
        await enter(user)
        for path in [*paths, *own, f"link?token={await club.link('password-reset', user['email'])}"]:
            await page.goto(f"{url}/account/{path}")
            await fits()
    await page.goto(f"{url}/account/")
    await page.get_by_label("Time zone", exact=True).fill(long)
    await press(page, "Save the profile", "WWW")
    await fits()


async def test_every_page_is_accessible(club, page, url, enter):
    await club.completed()
    await club.request(topic="x" * 300)
    await club.session(club.at(hours=-9))
    await club.run("auto-end-sessions")
    await club.session(club.at(minutes=5))
    await club.schedule("7 6 * * *")
    await club.run("report-1")
    links = [await club.link("password-reset"), await club.link("sign-up", "cy@example.com"), "spent"]
    paths = ["sign-in", "sign-in/password", "sign-up", "reset", *(f"link?token={link}" for link in links)]
    unsubscribe = (await club.mail("summary"))[0].unsubscribe_url.partition("8000")[2]
    for path in [*(f"/account/{path}" for path in paths), unsubscribe]:
        await page.goto(url + path)
        await assert_accessible(page)
    for user in (club.mentee, club.mentor):
        await enter(user)
        await page.locator("#new-report").get_by_label("Or a cron").fill("* * * * *")
        await press(page, "Schedule the report", "at least 5 minutes apart")
        await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        await assert_accessible(page)
    for path in ("bills", "requests/1/decline", "erase"):
        await page.goto(f"{url}/account/{path}")
        await assert_accessible(page)
