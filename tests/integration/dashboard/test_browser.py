"""The dashboard in Chromium."""

import asyncio
import json
import re
import socket
import threading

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
