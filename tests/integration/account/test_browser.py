"""The member page in a real browser, on the virtual clock."""

import pytest
from playwright.async_api import expect

from mentoring.app import build_app
from tests.support.browser import PHONE, assert_accessible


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
    await page.set_viewport_size(PHONE)
    await enter(club.mentee)
    await page.get_by_label("Starts at").fill("2026-01-05T08:00")
    await page.get_by_label("Topic").fill("<b>Careers</b>")
    await press(page, "Send the request", "Mon 5 Jan 2026, 08:00 has passed")
    await expect(page.get_by_label("Starts at")).to_be_focused()
    await page.get_by_label("Starts at").fill("2026-01-06T18:00")
    await press(page, "Send the request", "is sent")

    await enter(club.mentor)
    await expect(page.get_by_text("1 h with Ben · <b>Careers</b>")).to_be_visible()
    await press(page, "Accept with Ben on Tue 6 Jan 2026, 10:00", "is booked")
    await page.get_by_text("Move or cancel").click()
    await page.get_by_label("New time").fill("2026-01-05T01:10")
    await press(page, "Move", "is moved")
    await press(page, "Start", "has started")
    club.clock.step(minutes=40)
    await press(page, "End with", "is billed")
    await page.get_by_text("Past and cancelled").click()
    await expect(page.get_by_text("billed 40 min, €60.00")).to_be_visible()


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
