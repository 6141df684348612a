"""Passwords, what ends a sign-in, and the rate limits."""

import asyncio
import json
import threading
from collections import Counter

import argon2
import httpx
import pytest

from mentoring.app import build_app
from mentoring.domain.accounts import passwords
from mentoring.wiring import open_platform

ADA = {"email": "ada@example.com", "password": "correct horse café"}


@pytest.fixture
async def bearer(club):
    """Gives Ada a password, and is her sign-in."""
    token = await club.link("password-reset")
    return (await club.auth("password-reset/confirm", token=token, password=ADA["password"]))["token"]


async def is_live(club, token):
    return (await club.api.get("/api/me", headers={"Authorization": f"Bearer {token}"})).is_success


async def test_a_password_signs_in_however_its_accents_are_encoded(club, bearer):
    signed_in = await club.auth("sign-in", email=" Ada@Example.com", password="correct horse cafe\u0301")
    assert await is_live(club, signed_in["token"]) and await is_live(club, bearer)


async def test_every_wrong_guess_gets_one_answer_after_one_hash_off_the_loop(club, bearer, monkeypatch):
    threads = []
    for name in ("hash", "verify"):
        real = getattr(argon2.PasswordHasher, name)
        spy = lambda *args, real=real: threads.append(threading.current_thread()) or real(*args)  # noqa: E731
        monkeypatch.setattr(argon2.PasswordHasher, name, spy)
    answers = [await club.auth("sign-in", 401, **ADA | {"password": "wrong"})]
    answers += [
        await club.auth("sign-in", 401, **ADA | {"email": f"{name}@example.com"}) for name in ("ben", "cy")
    ]
    await club.call("PATCH", "/users/1", {"active": False})
    answers += [await club.auth("sign-in", 401, **ADA)]
    assert answers == [answers[0]] * 4
    assert len(threads) == 4 and threading.current_thread() not in threads


async def test_a_bad_password_is_refused_unrepeated_and_does_not_spend_the_link(club):
    token = await club.link("password-reset")
    for password in ("hunter2", "hunter2" * 30, "hunter2 and \ud800", ["hunter2"]):
        body = json.dumps({"token": token, "password": password})
        answer = await club.call("POST", "/auth/password-reset/confirm", content=body, expect=422)
        assert list(answer["fields"]) == ["password"] and "hunter2" not in answer["error"]
    await club.auth("password-reset/confirm", token=token, password="hunter2\0 and more")


@pytest.mark.stages("sqlite", "postgres")
async def test_changing_a_password_takes_the_old_one_and_ends_other_sign_ins(club, bearer):
    other = (await club.auth("sign-in", **ADA))["token"]
    await club.auth("password", 422, bearer, password="something newer")
    await club.auth("password", 204, bearer, password="something newer", current_password=ADA["password"])
    assert (await is_live(club, bearer), await is_live(club, other)) == (True, False)
    await club.auth("sign-in", 401, **ADA)
    await club.auth("password", 204, bearer, password=None, current_password="something newer")
    await club.auth("sign-in", 401, **ADA | {"password": "something newer"})
    await club.auth("password", 204, bearer, password=ADA["password"])
    await club.auth("sign-in", **ADA)


@pytest.mark.parametrize("event", ["reset", "deactivation", "new address", "everywhere", "30 days"])
async def test_what_ends_all_sign_ins_and_links(club, visitor, bearer, event):
    browser, link = await visitor(club.mentor), await club.link("magic-link")
    bens = (await club.sign_in(club.mentee))["Authorization"].split()[1]
    if event == "reset":
        await club.auth("password-reset/confirm", token=await club.link("password-reset"), password="x" * 10)
    elif event == "deactivation":
        for active in (False, True):
            await club.call("PATCH", "/users/1", {"active": active})
    elif event == "new address":
        await club.call("PATCH", "/users/1", {"email": "lovelace@example.com"})
    elif event == "everywhere":
        await club.auth("sign-out-everywhere", 204, bearer)
    else:
        club.clock.step(days=30)
    assert (await is_live(club, bearer), await is_live(club, bens)) == (False, event != "30 days")
    assert (await browser.get()).url.path == "/account/sign-in"
    await club.auth("magic-link/confirm", 422, token=link)


async def test_signing_out_ends_that_sign_in_only(club, visitor, bearer):
    browser = await visitor(club.mentor)
    cookie = browser.client.cookies["member"]
    await club.auth("sign-out", 204, bearer)
    assert (await is_live(club, bearer), await is_live(club, cookie)) == (False, True)
    assert "signed out" in (await browser.post("sign-out")).text
    assert not await is_live(club, cookie)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_reset_during_the_check_of_the_old_password_wins(club, bearer, monkeypatch):
    real, token = passwords.matches, await club.link("password-reset")

    async def overtaken(*args):
        await club.auth("password-reset/confirm", token=token, password="x" * 10)
        return await real(*args)

    monkeypatch.setattr(passwords, "matches", overtaken)
    await club.auth("sign-in", 401, **ADA)


@pytest.mark.stages("sqlite", "postgres")
async def test_guesses_are_limited_even_at_once_and_a_link_still_works(club, bearer):
    wrong = ADA | {"password": "wrong"}
    answers = await asyncio.gather(*(club.api.post("/api/auth/sign-in", json=wrong) for _ in range(13)))
    assert Counter(answer.status_code for answer in answers) == {401: 10, 429: 3}
    club.clock.step(minutes=14)
    refused = await club.api.post("/api/auth/sign-in", json=ADA)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")
    await club.auth("magic-link/confirm", token=await club.link("magic-link"))
    club.clock.step(minutes=1)
    await club.auth("sign-in", **ADA)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_limit_holds_across_processes_and_not_past_a_clock_step(club, settings):
    for _ in range(5):
        await club.link("magic-link")
    async with open_platform(settings, club.clock) as other:
        transport = httpx.ASGITransport(build_app(other))
        async with httpx.AsyncClient(transport=transport, base_url=settings.base_url) as client:
            assert (await client.post("/api/auth/sign-up", json={"email": ADA["email"]})).status_code == 429
    club.clock.step(days=-365)
    await club.link("magic-link")


@pytest.mark.parametrize(
    ("path", "field", "most", "usual"), [("sign-in", "email", 30, 200), ("link", "token", 60, 422)]
)
async def test_one_network_is_limited_and_holds_up_no_other(visitor, path, field, most, usual):
    first, neighbour, other = [await visitor(address=f"2001:db8:{end}") for end in (":1", ":2", "1::1")]
    for number in range(most):
        assert (await first.post(path, **{field: f"n{number}@example.com"})).status_code == usual
    assert (await neighbour.post(path, **{field: "z@example.com"})).status_code == 429
    assert (await other.post(path, **{field: "z@example.com"})).status_code == usual


async def test_a_member_cannot_flood_a_mentor_with_requests_and_moves(club):
    session = await club.session(club.at(days=4))
    for hours in range(1, 31):
        await club.call("POST", "/requests", club.booking(club.at(hours=hours)), by=club.mentee)
    await club.call("POST", "/requests", club.booking(), by=club.mentee, expect=429)
    await club.act(session, "reschedule", {"starts_at": club.at(days=5)}, by=club.mentee, expect=429)
    assert len(await club.mail()) == 30
    await club.request()
