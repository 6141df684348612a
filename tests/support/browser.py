"""A real browser: the Chromium on PATH, driven by Playwright.

await page.goto(await serve(app))       # or the URL of a server process
await assert_accessible(page)
"""

import asyncio
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvicorn

from tests.support.daemons import free_port

PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
"""The lightest comes first."""
PHONE = {"width": 375, "height": 740}
DESKTOP = {"width": 1280, "height": 900}


@pytest.fixture(scope="session")
def chromium():
    """The address of one for all tests. A thread keeps it, because each test has an event loop of its own."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        pytest.skip("no chromium on PATH: install it to run the browser tests")
    from playwright.sync_api import sync_playwright

    port = free_port()
    with ThreadPoolExecutor(1) as thread:
        playwright = thread.submit(lambda: sync_playwright().start()).result()
        options = {"executable_path": program, "args": [f"--remote-debugging-port={port}", "--disable-gpu"]}
        browser = thread.submit(playwright.chromium.launch, **options).result()
        yield f"http://127.0.0.1:{port}"
        thread.submit(browser.close).result()
        thread.submit(playwright.stop).result()


@pytest.fixture
async def browser(chromium):
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(chromium)
        yield browser
        await browser.close()


@pytest.fixture
async def page(browser):
    """The test fails if a page raises in a script or breaks its content security policy."""
    faults = []
    page = await browser.new_page(viewport=DESKTOP)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    assert not faults


@pytest.fixture
async def serve():
    """Serves an ASGI app on loopback from the test's own loop, so that it can share the virtual clock.

    Pass a socket to choose the port beforehand. `await serve.stop()` takes every server away.
    """
    running = {}

    async def serve(app, listener=None):
        listener = listener or socket.create_server(("127.0.0.1", 0))
        config = uvicorn.Config(app, lifespan="off", ws="none", log_config=None, proxy_headers=False)
        server = uvicorn.Server(config)
        running[server] = asyncio.create_task(server._serve([listener]))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    async def stop():
        for server in running:
            server.should_exit = True
        await asyncio.gather(*running.values())
        running.clear()

    serve.stop = stop
    yield serve
    await stop()


async def assert_accessible(page):
    """axe finds nothing in light on a desktop or in dark on a phone, and neither scrolls sideways."""
    from axe_playwright_python.async_playwright import Axe

    # The page keeps axe's script after the first time.
    for scheme, size, axe in (("dark", PHONE, Axe()), ("light", DESKTOP, Axe("null"))):
        await page.emulate_media(color_scheme=scheme)
        await page.set_viewport_size(size)
        # Preloading would fetch the page's styles again, and they are inline.
        found = await axe.run(page, options={"resultTypes": ["violations"], "preload": False})
        assert not found.violations_count, f"{page.url} in {scheme}: {found.generate_report()}"
        width = await page.evaluate("document.documentElement.scrollWidth")
        assert width <= size["width"], f"{page.url} is {width} px wide on a screen of {size['width']}"
