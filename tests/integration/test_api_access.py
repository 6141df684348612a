"""Every route under /api, taken from the app itself, is tried by those who must not get in."""

import openapi_spec_validator
import pytest

from mentoring.app import build_app

PUBLIC = {("GET", "/api/openapi.json")}


def operations(routes, prefix=""):
    for route in routes:
        path = prefix + route.path
        yield from operations(getattr(route, "routes", []), path)
        if path.startswith("/api"):
            yield from ((method, path) for method in getattr(route, "methods", set()) - {"HEAD"})


@pytest.fixture
def routes(platform):
    found = set(operations(build_app(platform).routes))
    assert len(found) > 20
    return found


@pytest.fixture
async def bodies(club):
    """Gives Ada and Ben a thing of each kind, all with id 1, and gives a valid body for each route."""
    await club.request()
    await club.session()
    await club.schedule()
    return {
        "/api/users": {"email": "cy@example.com", "name": "Cy", "role": "mentor"},
        "/api/users/{id}": {"name": "Eve"},
        "/api/requests": club.booking(),
        "/api/sessions": club.booking(club.at(days=9)),
        "/api/sessions/{id}/reschedule": {"starts_at": club.at(days=8)},
        "/api/report-schedules": {"user_id": 1, "report": "summary", "cron": "@daily"},
        "/api/report-schedules/{id}": {"enabled": False},
    }


async def everything(club):
    kinds = ("users", "requests", "sessions", "report-schedules")
    return [await club.call("GET", f"/{kind}") for kind in kinds], await club.mail()


async def test_a_stranger_gets_nothing_from_any_route(club, routes, bodies):
    before = await everything(club)
    for method, path in routes - PUBLIC:
        for token in (b"", b"Bearer ", b"Bearer wr\xf6ng", f"Bearer {club.platform.watchdog_token}"):
            headers = {"Authorization": token}
            answer = await club.api.request(method, path.format(id=1), json=bodies.get(path), headers=headers)
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer"), path
    assert await everything(club) == before


@pytest.mark.parametrize("role", ["mentor", "mentee"])
async def test_another_member_gets_nothing_of_theirs_from_any_route(club, routes, bodies, role):
    other = await club.user(role)
    headers = await club.sign_in(other)
    before = await everything(club)
    for method, path in routes - PUBLIC:
        answer = await club.api.request(method, path.format(id=1), json=bodies.get(path), headers=headers)
        if "{id}" in path:
            assert answer.status_code == 404, (method, path)
        elif method != "GET":
            assert answer.status_code == 403, (method, path)
        elif path == "/api/mentors":
            assert answer.json()[0].keys() == {"id", "name", "timezone", "hourly_rate", "currency"}
        else:
            assert [row["id"] for row in answer.json()] == ([other["id"]] if path == "/api/users" else []), (
                path
            )
    for kind in ("requests", "sessions", "report-schedules"):
        assert await club.call("GET", f"/{kind}?user_id=1", by=other) == []
        assert len(await club.call("GET", f"/{kind}?user_id=1", by=club.mentor)) == 1
    assert await everything(club) == before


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
