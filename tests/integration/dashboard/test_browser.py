"""The dashboard in Chromium."""

import asyncio
import json
import re
import socket
import threading

import pytest
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount

from mentoring.app import build_app
from mentoring.cli.demo import add_samples
from mentoring.mail import Desk
from scheduler import Scheduler, job
from scheduler.dashboard import Dashboard
from tests.support.browser import assert_accessible
from tests.support.dashboard import HOSTILE, TOKEN
from tests.support.server import eventually

expect.set_options(timeout=30_000)

STICKING_OUT = """[...document.querySelectorAll("table, button, a:not(.skip)")].filter(each => {
    const edge = (each.closest(".card") ?? document.documentElement).getBoundingClientRect().right;
    return each.checkVisibility() && each.getBoundingClientRect().right > edge;
}).map(each => each.innerText.slice(0, 40))"""


async def sign_in(page, url, token=TOKEN):
    await page.goto(f"{url}/scheduler/sign-in#token={token}")
    await page.wait_for_selector("#verdict")


async def refresh(page):
    """As coming back to the tab does, which saves waiting for the timer."""
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


async def test_the_schedulers_pages_are_accessible_and_show_html_as_text(page, serve, shop, clock):
    await page.goto(f"{(url := await serve(shop.app))}/scheduler/")
    await page.get_by_label("Admin token").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_have_text("That is not the admin token.")
    await assert_accessible(page)
    await sign_in(page, url)
    await assert_accessible(page)

    shop.error = HOSTILE + "x" * 200
    await shop.scheduler.put_schedule(HOSTILE, job="report", cron="5 * * * *", args={HOSTILE: HOSTILE})
    await clock.advance(minutes=12)
    failed = (await shop.scheduler.history(status="failed"))[0]
    for path in ("", "jobs/tidy", "history", f"runs/{failed.id}", "schedules", "alerts"):
        await page.goto(f"{url}/scheduler/{path}")
        assert HOSTILE in await page.inner_text("main") and not await page.locator("main img").count()
        await assert_accessible(page)
    clock.step(hours=1)
    for path in ("", "processes", "nowhere"):
        await page.goto(f"{url}/scheduler/{path}")
        await assert_accessible(page)


async def test_the_mail_pages_are_accessible(page, serve, platform, clock):
    await add_samples(platform)
    await Desk(platform.context.outbox).flag("ravi@example.com")
    async with platform.scheduler:
        await clock.advance(1)
        await sign_in(page, url := await serve(build_app(platform)), platform.admin_token)
        for path, words in (
            ("", "Waiting for a decision"),
            ("?to=kenji@example.com", "Not yet due"),
            ("/1", "Hello Amara"),
            ("/flags", "ravi@example.com"),
        ):
            await page.goto(f"{url}/scheduler/mail{path}")
            assert words in await page.inner_text("main")
            await assert_accessible(page)


async def test_it_works_by_keyboard_and_a_refresh_keeps_focus_and_typing(page, serve, shop, clock):
    await sign_in(page, url := await serve(shop.app))
    run_now = page.get_by_role("button", name="Run now tidy")
    await page.keyboard.press("Tab")
    await expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    await page.keyboard.press("Enter")
    for _ in range(20):
        if await run_now.evaluate("button => button === document.activeElement"):
            break
        await page.keyboard.press("Tab")

    shop.error = "no room"
    await clock.advance(minutes=12)
    await expect(page.locator("#problems")).to_contain_text("no room")
    await expect(page).to_have_title("Degraded · Scheduler")
    await expect(run_now).to_be_focused()
    shop.error = None
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("status")).to_contain_text("tidy is queued")
    await clock.advance(5)
    await refresh(page)
    await expect(page.locator("h1")).to_have_text("Healthy")
    await expect(page.get_by_role("status")).to_have_count(0)
    refreshed = await page.inner_text("#live")
    await page.reload()
    assert await page.inner_text("#live") == refreshed

    await page.goto(f"{url}/scheduler/history")
    await (field := page.get_by_label("Stored schedule's key")).fill("half typ")
    rows = await page.locator("tbody tr").count()
    await clock.advance(minutes=10)
    await refresh(page)
    await expect(page.locator("tbody tr")).to_have_count(rows + 2)
    await expect(field).to_be_focused()
    await expect(field).to_have_value("half typ")


async def test_an_action_keeps_focus_and_scroll_and_its_notice_goes_when_untrue(page, serve, shop, clock):
    for number in range(40):
        await shop.scheduler.put_schedule(f"é {number:02}", job="tidy", cron="5 * * * *")
    await sign_in(page, url := await serve(shop.app))
    await page.goto(f"{url}/scheduler/schedules")
    await page.get_by_role("button", name="Pause é 30").focus()
    scrolled, notice = await page.evaluate("scrollY"), page.get_by_role("status")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Resume é 30")).to_be_focused()
    assert scrolled > 1000 and await page.evaluate("scrollY") == pytest.approx(scrolled, abs=1)
    await expect(notice).to_be_in_viewport()
    await assert_accessible(page)

    await clock.advance(1)
    await refresh(page)
    await expect(page.locator("#as-of")).to_contain_text("00:00:01")
    await expect(notice).to_contain_text("é 30 is paused")
    await shop.scheduler.resume("é 30")
    await refresh(page)
    await expect(notice).to_have_count(0)

    await page.get_by_role("button", name="Run now é 30").click()
    await expect(notice).to_contain_text("is queued")
    await page.get_by_role("button", name="Run now é 30").click()
    await expect(refusal := page.get_by_text("Nothing was changed")).to_be_in_viewport()
    await clock.advance(5)
    await refresh(page)
    await expect(refusal).to_have_count(0)


async def test_without_javascript_an_action_returns_to_its_row(browser, serve, shop):
    for number in range(40):
        await shop.scheduler.put_schedule(f"é/{number:02}", job="tidy", cron="5 * * * *")
    page = await browser.new_page(java_script_enabled=False, timezone_id="Asia/Tokyo")
    await page.goto(f"{await serve(shop.app)}/scheduler/schedules")
    await page.get_by_label("Admin token").fill(TOKEN)
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Pause é/30").click()
    await page.wait_for_url("**#schedule-**")
    assert 0 < (await page.get_by_role("button", name="Resume é/30").bounding_box())["y"] < 700
    assert "2026-01-05 00:05 UTC" in await page.inner_text("main")


async def test_the_platforms_pages_fit_every_width_in_the_browsers_zone(browser, serve, platform, clock):
    await add_samples(platform)
    page = await browser.new_page(timezone_id="Asia/Kathmandu")
    async with platform.scheduler:
        await platform.scheduler.pause("session-reminders")
        await platform.scheduler.reschedule("expire-requests", every=5400)
        await platform.scheduler.run_now("report-1")
        await clock.advance(minutes=20)
        await sign_in(page, url := await serve(build_app(platform)), platform.admin_token)
        paths = await page.locator(".menu a").evaluate_all("links => links.map(link => link.pathname)")
        for path in (*paths, "/scheduler/jobs/session-reminders"):
            await page.goto(url + path)
            assert not re.search(r"\d\d UTC(?!\+0545)", await page.inner_text("main")), path
            for width in (320, 768, 961, 1024, 1250, 1440):
                await page.set_viewport_size({"width": width, "height": 800})
                assert await page.evaluate(STICKING_OUT) == [], (path, width)
        await page.get_by_role("button", name="Show UTC").click()
        await expect(page.locator("#as-of")).to_have_text("2026-01-05 00:20:00 UTC")


async def test_it_says_when_it_has_lost_the_server_and_when_it_is_signed_out(page, serve, shop):
    await sign_in(page, url := await serve(shop.app))
    address, trouble = ("127.0.0.1", int(url.rpartition(":")[2])), page.get_by_role("alert")
    for instead in (None, HTMLResponse("<h1>Welcome to the proxy</h1>")):
        await serve.stop()
        if instead:
            await serve(instead, socket.create_server(address))
        await refresh(page)
        await expect(trouble).to_contain_text("Lost contact with the server")
        await expect(trouble).to_contain_text("from 2026-01-05 00:00:00 UTC")
        await expect(page).to_have_title("No contact · Scheduler")
        await serve.stop()
        await serve(shop.app, socket.create_server(address))
        await refresh(page)
        await expect(trouble).to_be_empty()
    await page.context.clear_cookies()
    await refresh(page)
    await expect(trouble).to_contain_text("You have been signed out")
    await assert_accessible(page)


async def test_the_demos_link_signs_in_and_its_token_reaches_no_address(page, site):
    demo = await asyncio.to_thread(lambda: site.start("demo", "--port", 0).ready())
    link = await asyncio.to_thread(eventually, lambda: re.search(r"Dashboard: +(\S+=(\S+))", demo.log()))
    asked = []
    page.on("request", lambda request: asked.append(request.url.partition("#")[0]))
    await page.goto(link[1])
    await expect(page.locator("#jobs")).to_contain_text("session-reminders")
    assert page.url == f"{demo.url}/scheduler/"
    assert link[2] not in str(asked) and demo.log().count(link[2]) == 1


async def test_a_conversion_shows_its_progress_and_is_cancelled_from_the_page(page, serve, database):
    @job("convert", "@daily")
    def convert(run):
        while not run.cancelled:
            run.progress(3, 9, run.args["file"])
            threading.Event().wait(0.01)

    async with Scheduler(database, [convert]) as scheduler:
        await sign_in(
            page, url := await serve(Starlette(routes=[Mount("/scheduler", Dashboard(scheduler, TOKEN))]))
        )
        await page.goto(f"{url}/scheduler/edit?key=convert")
        await assert_accessible(page)
        await page.goto(f"{url}/scheduler/jobs/convert")
        await page.get_by_role("link", name="Run with arguments").click()
        await assert_accessible(page)
        await page.get_by_label("Arguments, as JSON").fill(json.dumps({"file": HOSTILE}))
        await page.get_by_role("button", name="Queue the run").click()
        await expect(page.get_by_role("progressbar")).to_have_attribute("value", "3")
        assert f"3 of 9 · {HOSTILE}" in await page.inner_text("main")
        await assert_accessible(page)
        await page.get_by_role("button", name="Cancel").click()
        (run,) = await scheduler.history("convert")
        assert (await scheduler.wait(run.id, 30)).status == "cancelled"
