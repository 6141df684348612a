"""An operator's month in a real browser, without SQL."""

import csv
import re
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from playwright.async_api import expect

from mentoring.app import build_app
from mentoring.mail.tables import messages
from tests.support.browser import PHONE, assert_accessible

MEMBERS = """Name;Email;Role;Hourly_Rate;Currency
Grace Hopper;grace@example.com;Mentor;97,30;EUR
Lin Okafor;lin@example.com;Mentee;;
"""


@pytest.fixture
async def office(club, page, serve):
    """The dashboard's address, with the browser signed in."""
    root = f"{await serve(build_app(club.platform))}/scheduler"
    await sign_in(club, page, root)
    return root


async def sign_in(club, page, root):
    await page.goto(f"{root}/sign-in")
    await page.locator("#token").fill(club.platform.admin_token)
    await press(page, "Sign in")
    await page.get_by_role("link", name="Members", exact=True).wait_for()


async def press(page, name, role="button"):
    await page.get_by_role(role, name=name, exact=role == "button").first.click()


async def sees(page, text):
    await page.get_by_text(text).first.wait_for()


async def statement(page, by):
    async with page.expect_download() as download:
        await press(page, f"CSV by {by}", "link")
    return (await (await download.value).path()).read_text("utf-8-sig")


def euros(text):
    return [Decimal(figure) for figure in re.findall(r"€(\d+\.\d\d)", text)]


@pytest.mark.slow
async def test_members_are_imported_a_wrong_bill_corrected_the_month_closed_and_a_member_erased(
    club, page, office
):
    await press(page, "Import", "link")
    file = {"name": "members.csv", "mimeType": "text/csv", "buffer": MEMBERS.encode("utf-8-sig")}
    await page.get_by_label("File", exact=True).set_input_files(file)
    await press(page, "Import")
    await sees(page, "lin@example.com")

    await press(page, "Members", "link")
    await page.get_by_role("searchbox").fill("hopp")
    await press(page, "Search")
    await press(page, "Grace Hopper", "link")
    await press(page, "Book a session", "link")
    await page.get_by_label("Mentee", exact=True).fill("lin okafor")
    await page.get_by_label("Start").fill("2026-01-05T01:00")
    await page.get_by_role("button", name="Book").dblclick()
    await sees(page, "Session #1")
    assert len(await club.call("GET", "/sessions")) == 1

    # Both forget to end it, and it is billed for the whole hour.
    club.clock.step(hours=1)
    await club.act({"id": 1}, "start", by={"id": 4})
    club.clock.step(hours=4)
    await club.run("auto-end-sessions")
    await page.reload()
    await sees(page, "for 60 min")
    await page.get_by_label("Minutes").fill("47")
    await page.get_by_label("Reason").fill("Lin left early")
    await page.get_by_role("button", name="Correct").dblclick()
    await sees(page, "-21.08 EUR")
    owed = Decimal("76.22")

    club.clock.step(datetime(2026, 1, 9, 6, 1, tzinfo=UTC) - club.clock.now())
    await club.run("weekly-reports")
    club.clock.step(days=24)
    await sign_in(club, page, office)
    await press(page, "Month", "link")
    await press(page, "Month before", "link")
    await sees(page, "January 2026 Closed")
    await sees(page, f"{owed} EUR")
    closed = {by: await statement(page, by) for by in ("session", "mentor", "mentee")}
    amounts = {
        by: [Decimal(row["amount"]) for row in csv.DictReader(text.splitlines())]
        for by, text in closed.items()
    }
    assert amounts == {"session": [Decimal("97.30"), Decimal("-21.08")], "mentor": [owed], "mentee": [owed]}

    mail = await club.mail()
    for address in ("grace@example.com", "lin@example.com"):
        theirs = {each.template: each.text for each in mail if each.recipient == address}
        assert Decimal("97.30") in euros(theirs["session_auto_ended"])
        assert {owed, Decimal("21.08")} <= set(euros(theirs["session_corrected"]))
    (weekly,) = [
        each for each in mail if (each.recipient, each.template) == ("grace@example.com", "weekly_report")
    ]
    assert set(euros(weekly.text)) == {owed}
    assert len(await club.mail("session_corrected")) == 2

    await page.goto(f"{office}/members?q=lin")
    await press(page, "Lin Okafor", "link")
    await press(page, "Erase…", "link")
    await page.get_by_label("I mean to erase").check()
    await press(page, "Erase")
    await sees(page, "Member 4 is erased")
    for path in ("members", "sessions/1", "mail", "log", "month?month=2026-01&by=mentee"):
        await page.goto(f"{office}/{path}")
        assert not re.search("Lin |Okafor|lin@", await page.content()), path
    await sees(page, f"{owed} EUR")
    assert await statement(page, "mentor") == closed["mentor"]
    assert f"{owed},EUR" in (erased := await statement(page, "mentee")) and "lin@" not in erased
    assert not re.search("Lin |Okafor|lin@", repr(list(await club.execute(messages.select()))))


@pytest.mark.slow
async def test_every_page_is_accessible_and_fits_a_phone(club, page, office):
    await club.call("PATCH", "/users/2", {"name": "Wolfeschlegelsteinhausenbergerdorff" * 2})
    await club.act(await club.completed(), "correct", {"billed_minutes": 5, "reason": "Short"})
    await club.session()
    await club.request(club.at(days=5))
    await club.schedule()
    members = ("members", "members/1", "members/new", "members/2/deactivate", "members/2/erase")
    bookings = ("sessions", "sessions/1", "sessions/2", "sessions/new", "requests", "requests/1")
    for path in (*members, *bookings, "month?by=mentee", "log"):
        await page.goto(f"{office}/{path}")
        await assert_accessible(page)


SMALL_TARGETS = """[...document.querySelectorAll("nav a, tbody a, .button, button, summary")]
    .filter(each => each.checkVisibility() && each.getBoundingClientRect().height < 44)
    .map(each => each.outerHTML.slice(0, 100))"""
BROKEN_AMOUNTS = """[...document.querySelectorAll(".amount")]
    .filter(each => each.getClientRects().length > 1
        || each.getBoundingClientRect().right > each.closest("td, dd").getBoundingClientRect().right)
    .map(each => each.textContent)"""


async def test_on_a_phone_links_fit_a_finger_and_no_amount_is_broken(club, page, office):
    await club.call("PATCH", "/users/1", {"hourly_rate": 10**12})
    await club.correct(await club.completed(), billed_minutes=120)
    await page.set_viewport_size(PHONE)
    for path in ("members", "members/1", "sessions", "sessions/1", "month"):
        await page.goto(f"{office}/{path}")
        assert (await page.title()).endswith(" · Mentoring") and await page.locator(".amount").count()
        assert await page.evaluate(SMALL_TARGETS) == await page.evaluate(BROKEN_AMOUNTS) == [], path


async def test_a_form_that_outlives_its_sign_in_is_filled_in_again(club, page, office):
    await page.goto(f"{office}/members/1/edit")
    await page.get_by_label("Name", exact=True).fill("Ada King")
    await page.get_by_label("Reminders").select_option("day")
    await page.get_by_label("Mail them the weekly report").uncheck()
    club.clock.step(days=8)
    await club.call("PATCH", "/users/1", {"timezone": "Asia/Tokyo"})
    await press(page, "Save")
    await expect(page.get_by_role("alert")).to_contain_text("your last form was not sent")
    await page.locator("#token").fill(club.platform.admin_token)
    await press(page, "Sign in")
    await sees(page, "Check it, and send it again")
    assert (await club.call("GET", "/users/1"))["name"] == "Ada"
    await press(page, "Save")
    await sees(page, "Saved: name, weekly report, reminders.")
    ada = await club.call("GET", "/users/1")
    assert (ada["name"], ada["reminders"], ada["weekly_report"]) == ("Ada King", "day", False)
    assert ada["timezone"] == "Asia/Tokyo"
