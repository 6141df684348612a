"""Input as people type it is cleaned; anything else is refused by name, and changes nothing."""

import json

import pytest
import sqlalchemy as sa

from mentoring.domain.fields import SECRET_FIELDS
from mentoring.web.api.endpoints import ENDPOINTS

AWKWARD = ["\0", "a\ud800", "x" * 5000, 10**400, -1, 1.5, float("nan"), [[[]]], {"\ud800": 1}]


async def test_case_and_stray_spaces_are_cleaned(club):
    typed = {"email": " Cy@Example.COM ", "name": " Cy\r\n Young ", "role": " Mentor", "currency": "gbp "}
    user = await club.call("POST", "/users", typed | {"timezone": " america/new york", "hourly_rate": "100"})
    clean = ["cy@example.com", "Cy Young", "mentor", "GBP", "America/New_York", 100]
    assert [user[name] for name in [*typed, "timezone", "hourly_rate"]] == clean
    assert await club.call("GET", "/users?email=CY@example.com") == [user]
    assert "email" in (await club.call("POST", "/users", typed, expect=409))["fields"]


async def test_other_spellings_of_a_time_mean_the_same(club):
    for typed in [
        "2026-02-01T10:00:00+01:00",
        " 2026-02-01 09:00z",
        "20260201T040000-0500",
        "2026-02-01 10:00 +01",
    ]:
        request = await club.request(typed)
        assert request["starts_at"] == "2026-02-01T09:00:00Z"
        await club.call("POST", f"/requests/{request['id']}/withdraw")


async def test_a_refusal_names_the_field_the_value_and_the_fix(club):
    user = {"email": "cy@example.com", "name": "Cy", "role": "mentor"}
    for path, field, value, fix in [
        ("/users", "email", "cy.example.com", "@"),
        ("/users", "role", "boss", "'mentor' or 'mentee'"),
        ("/users", "timezone", "Europe/Pariss", "did you mean 'Europe/Paris'"),
        ("/users", "currency", "EURO", "such as EUR"),
        ("/users", "hourly_rate", 12.5, "minor units"),
        ("/users", "hourly_rate", True, "whole number"),
        ("/users", "meeting_url", "javascript:alert(1)", "https://"),
        ("/users", "name", " ", "cannot be empty"),
        ("/requests", "starts_at", "2026-02-01T10:00:00", "no offset"),
        ("/requests", "starts_at", "01/02/2026", "as in 2026-03-06T15:00:00+01:00"),
        ("/requests", "starts_at", 1770000000, "ISO 8601"),
        ("/requests", "starts_at", "2025-02-01T10:00:00+00:00", "in the future"),
        ("/sessions", "starts_at", "0001-01-01T00:00+14:00", "year from 2000"),
        ("/sessions", "starts_at", "9999-12-31T23:59-14:00", "year from 2000"),
        ("/sessions", "minutes", 181, "180"),
        ("/sessions", "mentor_id", club.mentee["id"], "choose a mentor"),
        ("/sessions", "mentee_id", 99, "choose a mentee"),
    ]:
        body = (user if path == "/users" else club.booking()) | {field: value}
        answer = await club.call("POST", path, body, expect=422)
        assert list(answer["fields"]) == [field]
        assert answer["error"].startswith(field) and fix in answer["error"]
        assert ("true" if value is True else str(value)) in answer["error"]
    assert len(await club.call("GET", "/users")) == 2
    assert (
        await club.call("GET", "/requests") == await club.call("GET", "/sessions") == await club.mail() == []
    )


async def test_missing_unknown_and_null_fields_are_refused(club):
    assert list((await club.call("POST", "/users", {}, expect=422))["fields"]) == ["email", "name", "role"]
    assert "timezone" in (await club.call("PATCH", "/users/1", {"zone": "UTC"}, expect=422))["fields"]["zone"]
    assert (await club.call("PATCH", "/users/1", {"name": None}, expect=422))["error"].startswith(
        "name: null"
    )
    assert (await club.call("PATCH", "/users/1", {"meeting_url": None}))["meeting_url"] is None
    assert (await club.call("PATCH", "/users/1", {}))["name"] == "Ada"


@pytest.mark.parametrize("endpoint", [each for each in ENDPOINTS if each.body], ids=lambda each: each.path)
async def test_no_awkward_value_in_any_field_gets_past_validation(club, endpoint):
    path = endpoint.path.format(id=1)
    for field in endpoint.body.model_fields.keys() - set(SECRET_FIELDS):
        for value in AWKWARD:
            answer = await club.call(endpoint.method, path, content=json.dumps({field: value}), expect=422)
            assert field in answer["fields"] and len(answer["error"]) < 1000, value


async def test_every_route_refuses_a_field_that_it_does_not_take(club):
    for endpoint in ENDPOINTS:
        path = endpoint.path.format(id=1)
        body = {"body": {"colour": "red"}}
        # The body is read first, so a route that takes one needs a valid one before its query is judged.
        for sent in (body,) if endpoint.body else (body, {"params": {"colour": ""}}):
            answer = await club.call(endpoint.method, path, **sent, expect=422)
            assert list(answer["fields"]) == ["colour"], path
    answer = await club.call("PATCH", "/users/1?name=Eve", {"timezone": "UTC"}, expect=422)
    assert "takes no query" in answer["fields"]["name"]
    assert (await club.api.get("/api/openapi.json?colour=red")).status_code == 422


async def test_a_route_without_a_body_takes_an_empty_one_and_no_other(club):
    await club.act(session := await club.session(), "start")
    for content in (b'{"billed_minutes": 45}', b"billed_minutes=45", b"[45]", b"45", b"false", b'""'):
        await club.act(session, "end", content=content, expect=422)
    assert (await club.call("GET", "/sessions/1"))["status"] == "running"
    for day, content in enumerate((b"", b"{}", b"null", b" \r\n", b"{ }\n"), 5):
        session = await club.session(club.at(days=day))
        assert (await club.act(session, "cancel", content=content))["status"] == "cancelled"


async def test_a_malformed_body_is_refused_with_the_cause(club):
    for body, cause in [
        (b"", "not valid JSON"),
        (b'{"name": ', "line 1 column 10"),
        (b'{"name": "\xff"}', "utf-8"),
        (b"[]", "one JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"hourly_rate": 1' + b"0" * 5000 + b"}", "digits"),
        (b'{"\\ud800\\u0000": 1}', "no such field"),
        (json.dumps(dict.fromkeys(range(50_000))), "no other fields"),
    ]:
        assert cause in (await club.call("POST", "/users", content=body, expect=422))["error"]
    assert (await club.call("PATCH", "/users/1", content=b'\xef\xbb\xbf{"name": "A"}\r\n'))["name"] == "A"


async def test_a_body_over_1_mb_is_refused_with_or_without_a_length(club):
    async def endless():
        while True:
            yield b" " * 65536

    for content in (b" " * (2**20 + 1), endless()):
        assert "1 MB" in (await club.call("POST", "/users", content=content, expect=413))["error"]


async def test_what_does_not_exist_is_answered_in_json(club):
    for id in ["99", "0", "-1", "abc", "%00", "9" * 19, "9" * 5000]:
        await club.call("GET", f"/sessions/{id}", expect=404)
    assert (await club.api.get("/api/nothing")).json()["error"] == "Not Found"
    answer = await club.api.put("/api/users/1")
    assert answer.status_code == 405 and {"GET", "PATCH"} <= set(answer.headers["Allow"].split(", "))


async def test_listings_are_paged_and_filtered(club):
    ids = [club.mentee["id"], *[(await club.user("mentee"))["id"] for _ in range(4)]]
    pages, url = [], "/api/users?role=Mentee&limit=2"
    while url:
        answer = await club.api.get(url)
        pages.append([user["id"] for user in answer.json()])
        url = answer.links.get("next", {}).get("url")
    assert pages == [ids[:2], ids[2:4], ids[4:]]
    for query in ["limit=0", "limit=201", "after=" + "9" * 30, "status=gone", "colour=red"]:
        assert query.split("=")[0] in (await club.call("GET", f"/sessions?{query}", expect=422))["fields"]


async def test_a_database_that_fails_is_a_503(club):
    await club.execute(sa.text("ALTER TABLE requests RENAME TO gone"))
    assert "try again" in (await club.call("GET", "/requests", expect=503))["error"]
