"""An operator at the dashboard over HTTP, and a small app that has nothing but a scheduler."""

import html
import re

import httpx
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from scheduler import Scheduler, job
from scheduler.dashboard import Dashboard

TOKEN = "the-operators-token"
HOSTILE = "<img src=x onerror=\"document.title='owned'\"><script>alert(1)</script>"


def text_of(markup):
    """What a reader sees."""
    markup = re.sub(r"(?s)<(style|script|svg)\b.*?</\1>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def marks(page, job):
    """The slots of a job's lane in the timeline, by outcome. A day's last slot is 287."""
    lane = re.search(rf'(?s)aria-label="{job}: .*?</svg>', page)[0]
    paths = re.findall(r'class="mark (\w+)" d="(.*?)"', lane)
    return {kind: [int(slot) for slot in re.findall(r"M(\d+)", path)] for kind, path in paths}


class Operator:
    def __init__(self, client, root="/scheduler"):
        self.client, self.root = client, root

    async def sign_in(self, token=TOKEN, *, headers=None, **form):
        return await self.client.post(f"{self.root}/sign-in", data={"token": token, **form}, headers=headers)

    async def open(self, path="/", expect=200, **query):
        response = await self.client.get(self.root + path, params=query or None)
        assert response.status_code == expect, text_of(response.text)
        return response.text

    async def read(self, path="/", expect=200, **query):
        return text_of(await self.open(path, expect, **query))

    async def cells(self, job):
        """A job's row on the first screen, by its headings."""
        row = re.search(rf'(?s)<tr id="job-{job}">.*?</tr>', await self.open())[0]
        cells = re.findall(r'(?s)<td data-label="(.*?)".*?>(.*?)</td>', row)
        return {label: text_of(cell) for label, cell in cells}

    async def form(self, path, button):
        """The address and hidden fields of the form with this button."""
        for action, inside in re.findall(
            r'(?s)<form[^>]* action="(.*?)".*?>(.*?)</form>', await self.open(path)
        ):
            if text_of(inside).endswith(button):
                hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', inside)
                return html.unescape(action), {name: html.unescape(value) for name, value in hidden}
        raise AssertionError(f"no button {button!r} in: {await self.read(path)}")

    async def submit(self, action, fields):
        response = await self.client.post(action, data=fields, follow_redirects=True)
        assert response.status_code == 200, text_of(response.text)
        return text_of(response.text)

    async def press(self, path, button, **typed):
        """Returns the text of the page that follows."""
        action, fields = await self.form(path, button)
        return await self.submit(action, fields | typed)


def client_of(app, address="192.0.2.1"):
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(app, client=(address, 1)), base_url="http://site.test"
    )


class Shop:
    """`tidy` takes two seconds and fails while `error` is set. `report` is for stored schedules."""

    def __init__(self, database, clock, **options):
        self.error = None

        @job("tidy", "10 * * * *", retries=1, retry_delay=30)
        async def tidy(run):
            await clock.sleep(2)
            if self.error:
                raise ValueError(self.error)
            return {"removed": 1234}

        @job("report")
        async def report(run):
            return run.args

        self.scheduler = Scheduler(database, [tidy, report], clock=clock, **options)
        self.app = Starlette(routes=[Mount("/scheduler", Dashboard(self.scheduler, TOKEN))])


@pytest.fixture
async def shop(database, clock):
    shop = Shop(database, clock)
    async with shop.scheduler:
        yield shop


@pytest.fixture
async def stranger(shop):
    async with client_of(shop.app) as client:
        yield Operator(client)


@pytest.fixture
async def operator(shop):
    async with client_of(shop.app) as client:
        await (operator := Operator(client)).sign_in()
        yield operator
