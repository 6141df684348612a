"""Magic links, signing up and verification, through the API."""

import asyncio
from collections import Counter

import pytest
import sqlalchemy as sa

from mentoring.domain.accounts import links
from mentoring.domain.tables import throttles, tokens
from mentoring.transactions import write

PASSWORD = "correct horse battery"
KINDS = [
    ("magic-link", "ada@example.com", {}, 15),
    ("password-reset", "ada@example.com", {"password": PASSWORD}, 60),
    ("email-verification", "lovelace@example.com", {}, 24 * 60),
    ("sign-up", "cy@example.com", {"name": "Cy", "role": "mentee"}, 24 * 60),
]
each_kind = pytest.mark.parametrize(
    ("path", "email", "rest", "minutes"), KINDS, ids=[kind[0] for kind in KINDS]
)


async def test_a_magic_link_signs_in_and_verifies_the_address(club):
    token = await club.link("magic-link", " ADA@Example.com ")
    signed_in = await club.auth("magic-link/confirm", token=f" {token}\r\n")
    me = await club.call("GET", "/me", by=signed_in["token"])
    assert me == signed_in["user"] == club.mentor | {"email_verified_at": "2026-01-05T00:00:00Z"}
    await club.call("GET", "/me", expect=403)


@pytest.mark.stages("sqlite", "postgres")
@each_kind
async def test_a_link_works_once_even_for_several_at_once(club, path, email, rest, minutes):
    body = {"token": await club.link(path, email, club.mentor)} | rest
    answers = await asyncio.gather(*(club.api.post(f"/api/auth/{path}/confirm", json=body) for _ in range(4)))
    assert Counter(answer.is_success or answer.status_code for answer in answers) == {True: 1, 422: 3}


@each_kind
async def test_a_link_expires(club, path, email, rest, minutes):
    old = await club.link(path, email, club.mentor)
    club.clock.step(1)
    new = await club.link(path, email, club.mentor)
    club.clock.step(minutes * 60 - 1)
    assert "expired" in (await club.auth(f"{path}/confirm", 422, token=old, **rest))["fields"]["token"]
    assert (await club.auth(f"{path}/confirm", token=new, **rest))["user"]["email"] == email


@each_kind
async def test_opening_a_link_does_not_spend_it(club, visitor, path, email, rest, minutes):
    token = await club.link(path, email, club.mentor)
    scanner = await visitor()
    assert (await scanner.client.head(f"/account/link?token={token}")).status_code == 200
    assert email in (await scanner.get(f"link?token={token}")).text
    assert (await scanner.get()).url.path == "/account/sign-in"
    page = await scanner.post("link", token=token, **rest)
    assert page.url.path == "/account/" and email in page.text
    assert (await scanner.get(f"link?token={token}")).status_code == 422


@each_kind
async def test_a_token_is_good_for_its_own_purpose_only(club, path, email, rest, minutes):
    token = await club.link(path, email, club.mentor)
    await club.call("GET", "/me", by=token, expect=401)
    for other, _, fields, _ in KINDS:
        if other != path:
            await club.auth(f"{other}/confirm", 422, token=token, **fields)
    bearer = (await club.auth(f"{path}/confirm", token=token, **rest))["token"]
    await club.auth(f"{path}/confirm", 422, token=bearer, **rest)


async def test_once_the_mail_has_gone_no_table_holds_a_secret(club):
    token = await club.link("password-reset")
    async with club.scheduler:
        await club.clock.advance(1)
    bearer = (await club.auth("password-reset/confirm", token=token, password=PASSWORD))["token"]
    async with club.platform.context.database.read() as connection:
        names = await connection.run_sync(lambda sync: sa.inspect(sync).get_table_names())
        dump = str([(await connection.exec_driver_sql(f"SELECT * FROM {name}")).all() for name in names])
    assert "$argon2id$" in dump and "captured" in dump
    assert not [secret for secret in (token, bearer, PASSWORD) if secret in dump]


@pytest.mark.parametrize("path", ["magic-link", "password-reset", "sign-up", "email-verification"])
async def test_neither_the_answer_nor_the_work_tells_who_has_an_account(club, path):
    gone = await club.user("mentee", active=False)
    headers, statements, seen = await club.sign_in(club.mentor), [], []
    engine = club.platform.context.database.engine.sync_engine
    sa.event.listen(engine, "after_cursor_execute", lambda _, __, sql, *___: statements.append(sql))
    for email in ("ben@example.com", "nobody@example.com", gone["email"]):
        statements.clear()
        answers = [
            await club.api.post(f"/api/auth/{path}", json={"email": email}, headers=headers) for _ in range(6)
        ]
        seen.append(([(each.status_code, each.headers, each.text) for each in answers], len(statements)))
    assert seen[0] == seen[1] == seen[2]
    assert [status for status, *_ in seen[0][0]] == [202] * 5 + [429]
    mailed = {"sign-up": ["ben", "nobody"], "email-verification": ["nobody"]}.get(path, ["ben"])
    assert Counter(mail.recipient for mail in await club.mail()) == {
        f"{name}@example.com": 5 for name in mailed
    }
    assert len((await club.execute(tokens.select().where(tokens.c.kind != "sign_in"))).all()) == 5 * len(
        mailed
    )


@pytest.mark.stages("sqlite", "postgres")
async def test_signing_up_makes_no_user_until_the_link_is_spent(club):
    first, second = [await club.link("sign-up", "Cy@example.com") for _ in range(2)]
    assert await club.call("GET", "/users?email=cy@example.com") == []
    details = {"name": "Cy", "role": "Mentor", "timezone": "asia/tokyo"}
    await club.auth("sign-up/confirm", 422, token=first, **details | {"timezone": "Mars"})
    user = (await club.auth("sign-up/confirm", 201, token=first, **details))["user"]
    assert (user["email"], user["role"], user["timezone"]) == ("cy@example.com", "mentor", "Asia/Tokyo")
    assert user["email_verified_at"]
    await club.auth("sign-up/confirm", 409, token=second, **details)
    again = await club.link("sign-up", "cy@example.com")
    assert (await club.auth("magic-link/confirm", token=again))["user"] == user


class TestSignUpSetting:
    @pytest.fixture
    def settings(self, settings, sign_up):
        return settings.model_copy(update={"sign_up": sign_up})

    @pytest.mark.parametrize("sign_up", ["closed"])
    async def test_closed(self, club, visitor):
        await club.auth("sign-up", 403, email="cy@example.com")
        assert "sign-up" not in (await (await visitor()).get()).text
        assert await club.mail() == []

    @pytest.mark.parametrize("sign_up", ["mentees"])
    async def test_mentees_only(self, club):
        token = await club.link("sign-up", "cy@example.com")
        await club.auth("sign-up/confirm", 422, token=token, name="Cy", role="mentor")
        await club.auth("sign-up/confirm", 201, token=token, name="Cy", role="mentee")


async def test_a_new_address_counts_once_confirmed_and_the_old_one_is_told(club):
    bearer = (await club.auth("magic-link/confirm", token=await club.link("magic-link")))["token"]
    stale = await club.link("magic-link")
    token = await club.link("email-verification", "lovelace@example.com", bearer)
    assert (await club.call("GET", "/me", by=bearer))["email"] == "ada@example.com"
    assert (await club.auth("email-verification/confirm", token=token))["user"]["email_verified_at"]
    await club.call("GET", "/me", by=bearer, expect=401)
    await club.auth("magic-link/confirm", 422, token=stale)
    (notice,) = await club.mail("email_changed")
    assert notice.recipient == "ada@example.com" and "lovelace@example.com" in notice.text


async def test_an_address_taken_in_the_meantime_is_refused(club):
    token = await club.link("email-verification", "cy@example.com", club.mentor)
    await club.user("mentee", email="cy@example.com")
    await club.auth("email-verification/confirm", 409, token=token)
    assert await club.mail("email_changed") == []


@pytest.mark.stages("sqlite", "postgres")
async def test_the_purge_clears_links_sign_ins_and_rate_limits_once_they_expire(club):
    for path, email, *_ in KINDS:
        await club.link(path, email, club.mentor)
    purged = []
    for step in ({}, {"days": 1}, {"days": 29}):
        club.clock.step(**step)
        metrics = await club.run("purge-tokens")
        purged.append((metrics["purged"], bool((await club.execute(throttles.select())).all())))
    assert purged == [(0, True), (4, False), (4, False)]


@pytest.mark.stages("sqlite", "postgres")
async def test_an_invitation_signs_in_for_a_week(club):
    sent = []
    for _ in range(2):
        async with write(club.platform) as tx:
            await links.invite(tx, club.mentee["id"])
        sent.append(await club.link())
    club.clock.step(days=7, seconds=-1)
    assert (await club.auth("magic-link/confirm", token=sent[0]))["user"]["email"] == "ben@example.com"
    club.clock.step(1)
    await club.auth("magic-link/confirm", 422, token=sent[1])
