"""Every route, taken from the app itself, is tried by those who must not get in."""

import re

import openapi_spec_validator
import pytest

from mentoring.app import build_app

DOORS = ("sign-up", "magic-link", "password-reset")
PUBLIC = {
    ("GET", "/api/openapi.json"),
    *(("POST", f"/api/auth/{door}{step}") for door in DOORS for step in ("", "/confirm")),
    ("POST", "/api/auth/email-verification/confirm"),
    ("POST", "/api/auth/sign-in"),
}
ADMINS = {
    *(("GET", f"/api/{path}") for path in ("actions", "statement")),
    *(("POST", f"/api/users/{{id}}/{verb}") for verb in ("invite", "deactivate")),
    *(("POST", f"/api/sessions/{{id}}/{verb}") for verb in ("correct", "reopen")),
    ("POST", "/api/requests/{id}/reopen"),
    ("POST", "/api/reports/{id}/resend"),
}
PUBLIC_PAGES = {f"/account/{page}" for page in ("sign-in", "sign-in/password", "sign-up", "reset", "link")}


def operations(routes, prefix=""):
    for route in routes:
        path = prefix + route.path
        yield from operations(getattr(route, "routes", []), path)
        yield from ((method, path) for method in getattr(route, "methods", set()) - {"HEAD"})


def under(platform, *prefixes):
    found = {
        (method, path) for method, path in operations(build_app(platform).routes) if path.startswith(prefixes)
    }
    assert found
    return found


@pytest.fixture
def routes(platform):
    return under(platform, "/api/")


@pytest.fixture
def pages(platform):
    return sorted(under(platform, "/account/"))


@pytest.fixture
def form(club):
    """Valid for every form of the member page."""
    return {
        "starts_at": "2026-02-02T10:00",
        "mentor_id": 1,
        "report": "summary",
        "cron": "@daily",
        "name": "Eve",
    }


@pytest.fixture
async def bodies(club):
    """Gives Ada and Ben a thing of each kind, all with id 1, and gives a valid body for each route."""
    await club.request()
    await club.session()
    await club.schedule()
    return {
        "/api/users": {"email": "cy@example.com", "name": "Cy", "role": "mentor"},
        "/api/auth/email-verification": {"email": "ada@example.com"},
        "/api/auth/password": {"password": "a long password"},
        "/api/users/{id}": {"name": "Eve"},
        "/api/requests": club.booking(),
        "/api/sessions": club.booking(club.at(days=9)),
        "/api/sessions/{id}/reschedule": {"starts_at": club.at(days=8)},
        "/api/report-schedules": {"user_id": 1, "report": "summary", "cron": "@daily"},
        "/api/report-schedules/{id}": {"enabled": False},
    }


def body_of(bodies, method, path):
    return bodies.get(path) if method in ("POST", "PATCH") else None


async def everything(club):
    kinds = ("users", "requests", "sessions", "report-schedules")
    return [await club.call("GET", f"/{kind}") for kind in kinds], await club.mail()


async def test_a_stranger_gets_nothing_from_any_route(club, routes, bodies):
    before = await everything(club)
    for method, path in routes - PUBLIC:
        for token in (b"", b"Bearer ", b"Bearer wr\xf6ng", f"Bearer {club.platform.watchdog_token}"):
            headers = {"Authorization": token}
            answer = await club.api.request(
                method, path.format(id=1), json=body_of(bodies, method, path), headers=headers
            )
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer"), path
    assert await everything(club) == before


@pytest.mark.parametrize("role", ["mentor", "mentee"])
async def test_another_member_gets_nothing_of_theirs_from_any_route(club, routes, bodies, role):
    other = await club.user(role)
    before = await everything(club)
    for method, path in routes - PUBLIC:
        headers = await club.sign_in(other)
        answer = await club.api.request(
            method, path.format(id=1), json=body_of(bodies, method, path), headers=headers
        )
        if (method, path) in ADMINS:
            assert answer.status_code == 403, (method, path)
        elif "{id}" in path:
            assert answer.status_code == 404, (method, path)
        elif path.startswith("/api/auth/"):
            assert answer.is_success and not answer.content, path
        elif path == "/api/me":
            assert answer.json() == other
        elif method != "GET":
            assert answer.status_code == 403, (method, path)
        elif path == "/api/mentors":
            assert answer.json()[0].keys() == {
                "id",
                "name",
                "timezone",
                "hourly_rate",
                "currency",
                "currency_exponent",
            }
        else:
            assert [row["id"] for row in answer.json()] == ([other["id"]] if path == "/api/users" else []), (
                path
            )
    for kind in ("requests", "sessions", "report-schedules"):
        assert await club.call("GET", f"/{kind}?user_id=1", by=other) == []
        assert len(await club.call("GET", f"/{kind}?user_id=1", by=club.mentor)) == 1
    assert await everything(club) == before


async def test_a_stranger_gets_nothing_from_any_page(club, pages, bodies, form, visitor):
    stranger, before = await visitor(), await everything(club)
    for method, path in pages:
        data = form | {"csrf": stranger.csrf}
        answer = await stranger.client.request(method, path.format(id=1), data=data)
        if path in PUBLIC_PAGES:
            assert answer.status_code == (200 if method == "GET" and path != "/account/link" else 422), path
        else:
            assert (answer.status_code, answer.headers["Location"]) == (303, "/account/sign-in"), path
    assert await everything(club) == before


@pytest.mark.parametrize("role", ["mentor", "mentee"])
async def test_another_member_gets_nothing_of_theirs_from_any_page(club, pages, bodies, form, visitor, role):
    theirs = [f"/{kind}/1" for kind in ("users", "requests", "sessions", "report-schedules")] + ["/users/2"]
    before = [await club.call("GET", path) for path in theirs]
    for method, path in pages:
        other = await visitor(await club.user(role))
        data = form | {"csrf": other.csrf, "user_id": 1, "mentee_id": 2}
        answer = await other.client.request(method, path.format(id=1), data=data, follow_redirects=True)
        assert (
            answer.status_code == 404 if method == "POST" and "{id}" in path else answer.status_code < 500
        ), path
        assert not [
            word for word in ("Ben", "Careers", "ada@", "meet.example", "report-1") if word in answer.text
        ]
    assert [await club.call("GET", path) for path in theirs] == before
    for kind in ("requests", "report-schedules"):
        assert (
            len(await club.call("GET", f"/{kind}", by=club.mentee if kind == "requests" else club.mentor))
            == 1
        )


async def test_no_form_is_taken_from_another_site_or_sign_in(club, pages, bodies, form, visitor):
    ada, ben, before = await visitor(club.mentor), await visitor(club.mentee), await everything(club)
    forgeries = [("", {}), ("é", {}), (ben.csrf, {}), (ada.csrf, {"Sec-Fetch-Site": "same-site"})]
    for method, path in pages:
        for csrf, headers in forgeries:
            fields = form | {"csrf": csrf, "email": "ada@example.com"}
            # A GET with all the right fields must change nothing either.
            sent = {"data" if method == "POST" else "params": fields, "headers": headers}
            answer = await ada.client.request(method, path.format(id=1), **sent)
            assert (answer.status_code == 403) == (method == "POST") and "member" not in answer.cookies, path
    assert await everything(club) == before


async def test_neither_a_stranger_nor_a_member_gets_into_the_operators_routes(club, visitor):
    ours = ("/api/", "/account/", "/unsubscribe")
    rest = {(method, path) for method, path in under(club.platform, "/") if not path.startswith(ours)}
    public = {"/", "/health", "/health/live", "/scheduler/sign-in"}
    member = await visitor(club.mentor)
    for method, path in sorted(rest):
        for headers in ({}, await club.sign_in(club.mentor)):
            answer = await member.client.request(method, re.sub(r"{.*?}", "1", path), headers=headers)
            assert not answer.is_success or path in public, (method, path)
            assert answer.status_code != 500 and "problems" not in answer.text


async def test_a_member_does_only_what_their_side_may(club, bodies):
    await club.call("POST", "/requests", club.booking(), by=club.mentor, expect=403)
    for verb in ("accept", "decline"):
        await club.call("POST", f"/requests/1/{verb}", by=club.mentee, expect=403)
    for change in ({"email": "eve@example.com"}, {"role": "mentee"}, {"active": False}):
        assert (await club.call("PATCH", "/users/1", change, by=club.mentor, expect=403))[
            "fields"
        ].keys() == change.keys()
    change = {"name": "Ada L", "timezone": "UTC", "email": "ada@example.com"}
    assert (await club.call("PATCH", "/users/1", change, by=club.mentor)).items() >= change.items()


async def test_the_description_is_valid_and_has_every_route(club, routes):
    openapi_spec_validator.validate(club.description)
    described = {
        (method.upper(), path) for path, methods in club.description["paths"].items() for method in methods
    }
    assert described == routes - {("GET", "/api/openapi.json")}


async def test_a_members_listing_is_filtered_among_their_own(club):
    await club.act(await club.session(), "cancel")
    await club.session()
    await club.session(club.at(days=1), mentee_id=(await club.user("mentee"))["id"])
    assert [each["id"] for each in await club.call("GET", "/sessions?status=scheduled", by=club.mentee)] == [
        2
    ]
