"""Forms that act once, and the pages of typed jobs, queues and steps, in Chromium."""

from playwright.async_api import expect

from tests.integration.dashboard.test_browser import STICKING_OUT, sign_in
from tests.support.browser import PHONE, assert_accessible

TOO_LOW = """[...document.querySelectorAll("a:not(.skip), button, summary, select")]
    .filter(each => each.checkVisibility() && each.getBoundingClientRect().height < 44)
    .map(each => each.outerHTML.slice(0, 90))"""


async def test_a_double_click_acts_once_and_back_shows_no_old_notice(page, serve, studio):
    await sign_in(page, url := await serve(studio.app))
    await page.get_by_role("button", name="Pause export").click()
    box = await page.get_by_role("button", name="Resume export").bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    # However slow this machine is, it is now the moment at which the page has arrived.
    hit = "at => document.elementFromPoint(...at).closest('button')?.innerText"
    await page.evaluate(
        "live.style.animation = 'none'; live.offsetTop; live.style.animation = ''; "
        "live.getAnimations()[0].pause()"
    )
    assert await page.evaluate(hit, middle) is None
    await page.evaluate("live.getAnimations()[0].finish()")
    assert (await page.evaluate(hit, middle)).startswith("Resume")

    await page.goto(f"{url}/scheduler/enqueue")
    await page.get_by_label("Job").select_option("welcome")
    await page.get_by_label("user").fill("7")
    await page.get_by_label("Delay").fill("1:30")
    await page.get_by_role("button", name="Queue the run").dblclick(delay=20)
    await expect(page.get_by_role("status")).to_contain_text("welcome is queued as run 1")
    assert await studio.scheduler.count("welcome") == 1
    await page.get_by_role("link", name="History", exact=True).click()
    await page.go_back()
    await expect(page.locator("h1")).to_have_text("One-off runs")
    await expect(page.get_by_role("status")).to_have_count(0)


async def test_the_pages_are_accessible_and_a_finger_hits_each_link(page, serve, studio, clock):
    studio.broken = {"a"}
    await studio.scheduler.enqueue("publish", {"files": ["a", "b", "c"]})
    await studio.scheduler.pause("welcome")
    await clock.advance(hours=1, seconds=15)
    await sign_in(page, url := await serve(studio.app))
    for path in ("", "enqueue?job=welcome", "one-offs", "runs/1", "jobs/resize", "processes"):
        await page.goto(f"{url}/scheduler/{path}")
        await assert_accessible(page)
        await page.set_viewport_size(PHONE)
        assert await page.evaluate(TOO_LOW) == await page.evaluate(STICKING_OUT) == [], path
