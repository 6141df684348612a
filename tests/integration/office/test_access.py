"""The routes for money and accounts, as a stranger, another member, the member and the admin."""

import itertools
import re
from pathlib import Path

import httpx
import pytest

from mentoring.app import build_app
from mentoring.domain import tables
from mentoring.domain.privacy import personal_data
from mentoring.transactions import read
from mentoring.web.account.entrance import DOORS
from tests.released import interface
from tests.support.dashboard import Operator
from tests.support.domain import Visitor

BOTH, MEMBER, ADMIN = {"member", "admin"}, {"member"}, {"admin"}
PUBLIC = {
    "GET /scheduler/health",
    "GET /scheduler/health/live",
    *(f"GET /account/{door.path}" for door in DOORS),
}
NEWCOMER = {"name": "Cy", "email": "new-{email}", "role": "mentor", "invite": "on"}
WHEN = {"starts_at": "2027-01-04 10:00", "timezone": "UTC"}
CORRECTION = {"billed_minutes": "10", "reason": "Short"}

# The route with the thing that it is tried on, whom it serves, and what is sent or what shows that it has.
CASES = {
    "GET /api/users/{member}/export": (BOTH, "{email}"),
    "DELETE /api/users/{member}": (BOTH, None),
    "POST /api/users/{member}/invite": (ADMIN, None),
    "POST /api/users/{member}/deactivate": (ADMIN, {"cancel_bookings": "true"}),
    "POST /api/requests/{pending}/withdraw": (BOTH, None),
    "POST /api/requests/{declined}/reopen": (ADMIN, None),
    "POST /api/sessions/{cancelled}/reopen": (ADMIN, None),
    "POST /api/sessions/{billed}/correct": (ADMIN, CORRECTION),
    "GET /api/entries?user_id={member}": (BOTH, "Wrong bill of {member}"),
    "GET /api/reports?user_id={member}": (BOTH, '"user_id":{member},'),
    "POST /api/reports/{report}/resend": (ADMIN, None),
    "GET /api/statement?month=2026-01": (ADMIN, "{email}"),
    "GET /api/actions?subject=member+{member}": (ADMIN, "member.create"),
    "GET /account/bills": (MEMBER, "Topic of {member}"),
    "GET /account/past": (MEMBER, "Topic of {member}"),
    "GET /account/export": (MEMBER, "{email}"),
    "POST /account/erase": (MEMBER, {"email": "{email}"}),
    "POST /account/requests/{pending}/withdraw": (MEMBER, {}),
    "POST /account/monday/off": (MEMBER, {}),
    "POST /account/monday/on": (MEMBER, {}),
    "POST /account/reminders": (MEMBER, {"reminders": "both"}),
    "GET /scheduler/members?q={member}": (ADMIN, "{email}"),
    "GET /scheduler/members/{member}": (ADMIN, "{email}"),
    "GET /scheduler/members/{member}/export": (ADMIN, "{email}"),
    "POST /scheduler/members/new": (ADMIN, NEWCOMER),
    "POST /scheduler/members/{member}/edit": (ADMIN, {"name": "Eve"}),
    "POST /scheduler/members/{member}/invite": (ADMIN, {}),
    "POST /scheduler/members/{member}/deactivate": (ADMIN, {"bookings": "keep"}),
    "POST /scheduler/members/{inactive}/activate": (ADMIN, {}),
    "POST /scheduler/members/{member}/erase": (ADMIN, {"sure": "on"}),
    "GET /scheduler/sessions?member={member}": (ADMIN, "Topic of {member}"),
    "GET /scheduler/sessions/{billed}": (ADMIN, "Topic of {member}"),
    "POST /scheduler/sessions/new": (ADMIN, {"mentor": "{mentor}", "mentee": "{member}", **WHEN}),
    "POST /scheduler/sessions/{scheduled}/move": (ADMIN, WHEN),
    "POST /scheduler/sessions/{scheduled}/cancel": (ADMIN, {}),
    "POST /scheduler/sessions/{scheduled}/start": (ADMIN, {"early": "on"}),
    "POST /scheduler/sessions/{running}/end": (ADMIN, {}),
    "POST /scheduler/sessions/{unattended}/confirm": (ADMIN, {}),
    "POST /scheduler/sessions/{cancelled}/reopen": (ADMIN, {}),
    "POST /scheduler/sessions/{billed}/correct": (ADMIN, CORRECTION),
    "GET /scheduler/requests?member={member}": (ADMIN, "Topic of {member}"),
    "GET /scheduler/requests/{pending}": (ADMIN, "Topic of {member}"),
    "POST /scheduler/requests/{pending}/accept": (ADMIN, {}),
    "POST /scheduler/requests/{pending}/decline": (ADMIN, {}),
    "POST /scheduler/requests/{pending}/withdraw": (ADMIN, {}),
    "POST /scheduler/requests/{declined}/reopen": (ADMIN, {}),
    "POST /scheduler/reports/{report}/resend": (ADMIN, {}),
    "GET /scheduler/month?month=2026-01&by=mentee&after={mentor}": (ADMIN, "{email}"),
    "GET /scheduler/month/csv?month=2026-01": (ADMIN, "{email}"),
    "GET /scheduler/log?subject=member+{member}": (ADMIN, "Added a member"),
    "POST /scheduler/import": (ADMIN, {"kind": "members"}),
}


def routes_of(platform):
    """All of them, and those that no release has had yet."""
    released = set(Path(interface.__file__).with_name("interface.txt").read_text().splitlines())
    found = set(interface._routes(build_app(platform).routes))
    return [{line.removeprefix("route ") for line in lines} for lines in (found, found - released)]


class Scene:
    """A mentee with one thing of each kind. It is set anew whenever an attempt has changed it."""

    def __init__(self, club):
        self.club, self._days = club, itertools.count(2)

    async def set(self):
        club = self.club
        club.mentor = await club.user("mentor", hourly_rate=6000)
        club.mentee = await club.user("mentee")
        id, topic = club.mentee["id"], f"Topic of {club.mentee['id']}"
        self.names = {"member": id, "mentor": club.mentor["id"], "email": club.mentee["email"]}
        self.names["inactive"] = (await club.user("mentor", active=False))["id"]
        for table, book, statuses in [
            (tables.requests, club.request, ("pending", "declined")),
            (tables.sessions, club.session, ("scheduled", "running", "unattended", "cancelled")),
        ]:
            for status in statuses:
                self.names[status] = (await book(club.at(days=next(self._days)), topic=topic))["id"]
                await club.execute(table.update().filter_by(id=self.names[status]).values(status=status))
        summary = await club.schedule("*/5 * * * *", user_id=id)
        billed = await club.completed(topic=topic)
        club.clock.step(minutes=6)
        await club.run(f"report-{summary['id']}")
        await club.act(billed, "correct", {"billed_minutes": 30, "reason": f"Wrong bill of {id}"})
        (report,) = await club.call("GET", f"/reports?user_id={id}")
        self.names |= {"billed": billed["id"], "report": report["id"]}

    async def state(self):
        """All that is the mentee's, and the active mentors, of whom an attempt may add one."""
        async with read(self.club.platform) as tx:
            theirs = await personal_data.export(tx, self.names["member"])
            active = (
                tables.users.select()
                .with_only_columns(tables.users.c.id)
                .filter_by(active=True, role="mentor")
            )
            others = list(await tx.connection.scalars(active.where(tables.users.c.id > theirs.user.id)))
        return theirs.model_dump(exclude={"exported_at", "operations"}), others


@pytest.fixture
async def arrive(club):
    async with httpx.AsyncClient(transport=club.api._transport, base_url=club.api.base_url) as client:

        async def arrive(who):
            """With all that they have: a bearer token, their sign-in's cookie, and their forms' tokens."""
            client.cookies.clear()
            client.headers.pop("Authorization", None)
            if who in ("other", "member"):
                client.headers.update(
                    await club.sign_in(club.mentee if who == "member" else await club.user("mentee"))
                )
                client.cookies.set("member", client.headers["Authorization"].split()[1], "localhost.local")
            await (browser := Visitor(client)).get()
            csrf = dict.fromkeys(("account", "scheduler"), browser.csrf)
            if who == "admin":
                client.headers.update(club.api.headers)
                await (operator := Operator(client)).sign_in(club.platform.admin_token)
                csrf["scheduler"] = (await operator.form("/members/new", "Sign out"))[1]["csrf"]
            return client, csrf

        yield arrive


async def attempt(client, csrf, case, names):
    method, path = case.format(**names).split()
    sent = CASES[case][1] if method != "GET" else None
    fields = sent and {name: value.format(**names) for name, value in sent.items()}
    if path.startswith("/api/") or method == "GET":
        return await client.request(method, path, json=fields)
    members = f"email,name,role\nimported-{names['email']},Di,mentor\n"
    files = {"file": ("members.csv", members)} if path.endswith("/import") else None
    return await client.post(path, data=fields | {"csrf": csrf[path.split("/")[1]]}, files=files)


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_each_new_route_serves_those_whom_it_is_for_and_nobody_else(club, arrive):
    routes, new = routes_of(club.platform)
    tried = {re.sub("{.*?}", "{id}", case.partition("?")[0]) for case in CASES}
    assert tried <= routes
    scene, served = Scene(club), {case: set() for case in CASES}
    await scene.set()
    for case, who in itertools.product(CASES, ("stranger", "other", "member", "admin")):
        if case.endswith("monday/on"):
            await club.call("PATCH", f"/users/{club.mentee['id']}", {"monday_mail": False})
        client, csrf = await arrive(who)
        before = await scene.state()
        answer = await attempt(client, csrf, case, scene.names)
        changed = await scene.state() != before
        assert answer.status_code < 500 and not (changed and case.startswith("GET")), (case, who)
        shown = (
            case.startswith("GET")
            and answer.is_success
            and CASES[case][1].format(**scene.names) in answer.text
        )
        if changed or shown:
            served[case].add(who)
        else:
            assert scene.names["email"] not in answer.text, (case, who)
        if changed:
            await scene.set()
    assert served == {case: whom for case, (whom, _) in CASES.items()}

    # `api/test_access.py` tries every form of the member page.
    new = {route for route in new if not route.startswith("POST /account/")}
    # What is left are the pages that show a form, and the scheduler's and the mail's pages.
    office = {
        route for route in routes if re.search("/scheduler/(members|sessions|requests|month|log)", route)
    }
    for who in ("stranger", "other", "member", "admin"):
        client, csrf = await arrive(who)
        for method, path in map(
            str.split, sorted((new | office) - tried - PUBLIC - {"POST /scheduler/sign-out"})
        ):
            area = path.split("/")[1]
            assert area == "scheduler" or (method, area) == ("GET", "account"), (
                f"add {method} {path} to CASES"
            )
            sent = {"data": {"csrf": csrf[area]}} if method == "POST" else {}
            answer = await client.request(method, re.sub("{.*?}", "1", path), **sent)
            turned_away = "sign-in" in answer.headers.get("Location", "") or answer.status_code == 401
            if area == "account":
                assert turned_away == (who in ("stranger", "admin")), (path, who)
                assert (scene.names["email"] in answer.text) <= (who == "member"), (path, who)
            else:
                assert turned_away == (who != "admin") and answer.status_code < 500, (path, who)
