"""A club with one mentor and one mentee, driven through the API. Each answer is held to the OpenAPI file."""

import asyncio
import itertools
import re
from contextlib import AsyncExitStack
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urljoin

import httpx
import jsonschema
import pytest

from mentoring.app import build_app
from mentoring.domain.accounts import tokens
from mentoring.domain.transaction import Transaction
from mentoring.mail.message import unpack
from mentoring.mail.tables import messages
from mentoring.transactions import write


class Club:
    def __init__(self, platform, api, description):
        self.platform, self.api, self.description = platform, api, description
        self.clock, self.scheduler = platform.context.clock, platform.scheduler
        self._numbers = itertools.count(1)

    async def call(self, method, path, body=None, *, by=None, expect=None, **options):
        """The answer's JSON, by default of a success. `by` is a member or a token; else the admin calls."""
        headers = {"Authorization": f"Bearer {by}"} if isinstance(by, str) else by and await self.sign_in(by)
        response = await self.api.request(method, f"/api{path}", json=body, headers=headers, **options)
        assert response.status_code == expect if expect else response.is_success, response.text
        self.hold_to_description(response)
        return response.json() if response.content else None

    async def sign_in(self, user):
        async with write(self.platform) as tx:
            secret, _ = await tokens.issue(tx, "sign_in", user["id"])
        return {"Authorization": f"Bearer {secret}"}

    async def auth(self, path, expect=None, by="none", **body):
        return await self.call("POST", f"/auth/{path}", body, by=by, expect=expect)

    async def link(self, path=None, email="ada@example.com", by="none"):
        """Ask for a link, unless there is no path, and give the token in the last mail."""
        if path:
            await self.auth(path, 202, by, email=email)
        return re.search(r"/account/link\?token=(\S+)", (await self.mail())[-1].text)[1]

    def hold_to_description(self, response):
        path = re.sub(r"^(/api/(?!auth)[^/]+)/[^/]+", r"\1/{id}", response.request.url.path)
        answers = self.description["paths"][path][response.request.method.lower()]["responses"]
        answer = answers[str(response.status_code) if response.is_success else "default"]
        if "content" in answer or response.content:
            schema = answer["content"][response.headers["Content-Type"]]["schema"]
            schema = schema | {"components": self.description["components"]}
            jsonschema.Draft202012Validator(schema).validate(response.json())

    def at(self, **offset):
        return (self.clock.now() + timedelta(**offset)).isoformat()

    async def user(self, role, **fields):
        number = next(self._numbers)
        defaults = {"email": f"{role}{number}@example.com", "name": f"{role.title()} {number}", "role": role}
        if role == "mentor":
            defaults["hourly_rate"] = 0
        return await self.call("POST", "/users", defaults | fields)

    def booking(self, starts_at=None, **fields):
        people = {"mentor_id": self.mentor["id"], "mentee_id": self.mentee["id"]}
        return (
            people | {"starts_at": starts_at or self.at(days=3), "minutes": 60, "topic": "Careers"} | fields
        )

    async def request(self, starts_at=None, **fields):
        return await self.call("POST", "/requests", self.booking(starts_at, **fields))

    async def session(self, starts_at=None, **fields):
        return await self.call("POST", "/sessions", self.booking(starts_at, **fields))

    async def act(self, session, verb, body=None, **options):
        return await self.call("POST", f"/sessions/{session['id']}/{verb}", body, **options)

    async def completed(self, minutes=60, **fields):
        """A session that ends now, and was booked for a time that is free."""
        session = await self.session(self.at(days=-next(self._numbers)), **fields)
        self.clock.step(minutes=-minutes)
        await self.act(session, "start")
        self.clock.step(minutes=minutes)
        return await self.act(session, "end")

    async def correct(self, session, reason="A slip", *, expect=None, **figure):
        return await self.act(session, "correct", {"reason": reason} | figure, expect=expect)

    async def entries(self):
        return [
            (each["kind"], each["minutes"], each["amount"]) for each in await self.call("GET", "/entries")
        ]

    async def schedule(self, cron="0 6 * * *", report="summary", *, expect=None, **fields):
        body = {"user_id": self.mentor["id"], "report": report, "cron": cron} | fields
        return await self.call("POST", "/report-schedules", body, expect=expect)

    async def run(self, job, bad_rows=0):
        """Run a job or a schedule now, and return its metrics."""
        record = await self.scheduler.run_now(job, wait=True)
        assert (record.status, record.bad_rows) == ("succeeded", bad_rows), record.stack or record.error
        return record.metrics

    async def race(self, first, rival):
        """Run `first` until it has made its checks and is about to write, and give `rival` its chance."""
        tasks = []

        def giving_way(real):
            async def pausing(*args, **values):
                if not tasks:
                    tasks.append(asyncio.create_task(rival))
                    # A rival that is held up by a lock, as it should be, gives no sign of it.
                    await asyncio.wait(tasks, timeout=0.4)
                return await real(*args, **values)

            return pausing

        with pytest.MonkeyPatch.context() as patch:
            for name in ("insert", "update"):
                patch.setattr(Transaction, name, giving_way(getattr(Transaction, name)))
            return await first, await tasks[0]

    async def execute(self, statement, *parameters):
        async with self.platform.context.database.write() as connection:
            return await connection.execute(statement, *parameters)

    async def mail(self, template=None):
        """What the outbox holds, oldest first, rendered."""
        found = []
        for row in await self.execute(messages.select().order_by(messages.c.id)):
            if template in (None, row.template):
                message = unpack(row)
                parts = self.platform.context.outbox.templates.render(message)
                found.append(SimpleNamespace(**vars(message) | vars(parts) | row._asdict()))
        return found


@pytest.fixture
async def club(platform, api):
    club = Club(platform, api, (await api.get("/api/openapi.json")).json())
    terms = {"hourly_rate": 9000, "currency": "EUR", "meeting_url": "https://meet.example.com/ada"}
    club.mentor = await club.user(
        "mentor", name="Ada", email="ada@example.com", timezone="Europe/Paris", **terms
    )
    club.mentee = await club.user("mentee", name="Ben", email="ben@example.com", timezone="Asia/Tokyo")
    return club


class Visitor:
    """A browser without the browser: it keeps its cookie, and sends forms with the last page's token."""

    def __init__(self, client):
        self.client = client

    async def get(self, path=""):
        response = await self.client.get(urljoin("/account/", path), follow_redirects=True)
        if found := re.search(r'name="csrf" value="(\w+)"', response.text):
            self.csrf = found[1]
        return response

    async def post(self, path, **form):
        response = await self.client.post(urljoin("/account/", path), data={"csrf": self.csrf} | form)
        return await self.get(response.headers["Location"]) if response.is_redirect else response


@pytest.fixture
async def visitor(club):
    """`await visitor()` is a stranger at the sign-in page, and `await visitor(user)` a member on theirs."""
    app = build_app(club.platform)
    async with AsyncExitStack() as stack:

        async def arrive(user=None, address="192.0.2.1"):
            transport = httpx.ASGITransport(app, client=(address, 1))
            client = httpx.AsyncClient(transport=transport, base_url=club.api.base_url)
            new = Visitor(await stack.enter_async_context(client))
            if user:
                client.cookies.set(
                    "member",
                    (await club.sign_in(user))["Authorization"].split()[1],
                    "localhost.local",
                    "/account/",
                )
            await new.get()
            return new

        yield arrive
