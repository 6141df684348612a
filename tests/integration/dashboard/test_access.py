"""Signing in to the dashboard, and what it refuses."""

import re
import sqlite3
from contextlib import closing

import httpx
import pytest
from fastapi import FastAPI
from structlog.testing import capture_logs

from mentoring.web.mail_pages import mail_section
from scheduler.dashboard import Dashboard, Section, alerts, listings, overview, runs, schedules, sign_outs
from tests.support.dashboard import TOKEN, Operator, client_of, text_of


async def test_a_stranger_and_the_watchdog_get_no_page_and_no_action(platform, api):
    sections = [overview.SECTION, runs.SECTION, alerts.SECTION, schedules.SECTION, mail_section(platform)]
    sections += [each for each in vars(listings).values() if isinstance(each, Section)]
    api.headers["Authorization"] = f"Bearer {platform.watchdog_token}"
    assert (await Operator(api).sign_in(platform.watchdog_token)).status_code == 403
    for section in sections:
        for method, paths in (("GET", section.pages), ("POST", section.actions)):
            for path in paths:
                response = await api.request(method, "/scheduler" + re.sub(r"{.*}", "1", path))
                assert (response.status_code, response.text) == (303, "")
                assert response.headers["Location"].startswith("/scheduler/sign-in")


async def test_signing_in_leads_to_the_page_that_was_wanted_and_signing_out_ends_it(stranger):
    form = await stranger.client.get("/scheduler/history?job=tidy&status=failed", follow_redirects=True)
    action, fields = await stranger.form(form.url.raw_path.decode().removeprefix("/scheduler"), "Sign in")
    response = await stranger.client.post(action, data=fields | {"token": f" {TOKEN}\r\n"})
    assert response.headers["Location"] == "/scheduler/history?job=tidy&status=failed"
    assert TOKEN not in response.headers["Set-Cookie"]
    assert "Admin token" in await stranger.press("/", "Sign out")
    await stranger.open("/", 303)


@pytest.mark.parametrize(
    "back", ["https://elsewhere.test/", "//elsewhere.test", "/\\elsewhere.test", "/scheduler/../api", "/api"]
)
async def test_signing_in_never_leads_out_of_the_dashboard(stranger, back):
    assert (await stranger.sign_in(back=back)).headers["Location"] == "/scheduler/"


async def test_five_wrong_tokens_shut_out_that_address_alone_for_five_minutes(shop, stranger, clock):
    with capture_logs() as log:
        for guess in ("", "é", "x" * 5000, TOKEN[:-1], TOKEN.upper()):
            assert (await stranger.sign_in(guess)).status_code == 403
    assert [entry["event"] for entry in log] == ["operator.sign_in_refused"] * 5
    assert TOKEN[:-1] not in str(log)
    refused = await stranger.sign_in()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "300")
    async with client_of(shop.app, "192.0.2.2") as other:
        assert (await Operator(other).sign_in()).status_code == 303
    await clock.advance(300)
    assert (await stranger.sign_in()).status_code == 303


async def test_an_ipv6_network_shares_its_attempts(shop):
    answers = []
    for host in range(1, 7):
        async with client_of(shop.app, f"2001:db8::{host}") as client:
            answers.append((await Operator(client).sign_in("wrong")).status_code)
    assert answers == [403] * 5 + [429]


async def test_another_site_cannot_use_up_the_attempts(stranger):
    for _ in range(6):
        await stranger.sign_in("wrong", headers={"Sec-Fetch-Site": "cross-site"})
    assert (await stranger.sign_in()).status_code == 303


async def test_a_session_holds_on_every_replica_until_the_token_changes_or_a_week_passes(
    shop, operator, clock
):
    for token, status in ((TOKEN, 200), ("a-new-token", 303)):
        replica = FastAPI()
        replica.mount("/scheduler", Dashboard(shop.scheduler, token))
        async with client_of(replica) as client:
            client.cookies = operator.client.cookies
            await Operator(client).open("/", status)
    clock.step(days=7, seconds=1)
    await operator.open("/", 303)


async def status_of_copy(cookies, scheduler):
    """At another replica, or after a restart."""
    app = FastAPI()
    app.mount("/scheduler", Dashboard(scheduler, TOKEN))
    async with client_of(app) as client:
        client.cookies = cookies
        return (await client.get("/scheduler/history")).status_code


@pytest.mark.stages("sqlite", "postgres")
async def test_signing_out_ends_that_sign_in_everywhere_and_no_other(shop, operator, stranger, clock):
    await stranger.sign_in()
    copy = httpx.Cookies(operator.client.cookies)
    action, fields = await operator.form("/", "Pause tidy")
    assert await status_of_copy(copy, shop.scheduler) == 200
    assert "cannot be written" not in await operator.press("/", "Sign out")
    operator.client.cookies = copy
    assert "Admin token" in await operator.submit(action, fields)
    assert not (await shop.scheduler.schedule("tidy")).paused
    await stranger.open()

    await shop.scheduler.stop()
    clock.step(days=1000)
    await stranger.sign_in()
    await stranger.press("/", "Sign out")
    clock.step(days=-1000)
    assert await status_of_copy(copy, shop.scheduler) == 303


async def test_while_the_database_is_locked_an_operator_signs_in_reads_and_signs_out(
    shop, stranger, database, monkeypatch
):
    monkeypatch.setattr(sign_outs, "WRITE_TIMEOUT", 0.01)
    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        await stranger.sign_in()
        assert "No runs match" in await stranger.read("/history")
        copy = httpx.Cookies(stranger.client.cookies)
        assert "signed out, but the database cannot be written" in await stranger.press("/", "Sign out")
        stranger.client.cookies = copy
        await stranger.open("/", 303)
    # Writers take turns, so this one ends after that which was waiting.
    await database.transact(lambda connection: None)
    assert await status_of_copy(copy, shop.scheduler) == 303


async def test_an_action_needs_the_secret_of_this_session_and_is_logged(shop, operator, stranger):
    await stranger.sign_in()
    action, fields = await operator.form("/", "Pause tidy")
    _, of_another_session = await stranger.form("/", "Pause tidy")
    for forged in ({}, {"csrf": ""}, {"csrf": "é"}, of_another_session):
        assert (await operator.client.post(action, data=forged)).status_code == 403
    assert (await operator.client.get(action, params=fields | {"key": "tidy"})).status_code == 404
    assert not (await shop.scheduler.schedule("tidy")).paused

    with capture_logs() as log:
        await operator.submit(action, fields)
    assert (await shop.scheduler.schedule("tidy")).paused
    (entry,) = [entry for entry in log if entry["event"] == "operator.acted"]
    assert (entry["action"], entry["client"]) == ("/scheduler/pause", "192.0.2.1")
    assert entry["result"].startswith("tidy is paused")


async def test_behind_a_tls_proxy_the_cookie_is_secure_and_no_address_names_a_scheme(platform, api):
    operator = Operator(api)
    plain = (await operator.sign_in(platform.admin_token)).headers["Set-Cookie"]
    assert "HttpOnly" in plain and "SameSite=lax" in plain and "Secure" not in plain
    assert not re.findall(r'(?:href|action|src)="(?:https?:)?//', await operator.open())
    for path, to in (("/scheduler", "scheduler/"), ("/scheduler/history/", "/scheduler/history")):
        assert (await api.get(path)).headers["Location"] == to
    proxied = await operator.sign_in(platform.admin_token, headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in proxied.headers["Set-Cookie"]


async def test_pages_allow_no_foreign_code_no_frame_and_no_cache(operator):
    for path in ("/", "/sign-in", "/nowhere"):
        headers = (await operator.client.get(f"/scheduler{path}")).headers
        policy = headers["Content-Security-Policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert headers["Cache-Control"] == "no-store"


async def test_it_mounts_anywhere_in_a_bare_fastapi_app_with_the_hosts_own_section(shop, tmp_path):
    (tmp_path / "stock.html").write_text(
        """{% extends "dashboard.html" %}{% from "controls.html" import action with context %}
        {% block title %}Stock{% endblock %}
        {% block content %}<h1>{{ count }} in stock</h1>
        {{ action("/stock/sell", "Sell one") }}{% endblock %}"""
    )
    stock = ["a hat"]

    async def show(visit):
        return visit.page("stock.html", count=len(stock))

    async def sell(visit):
        return f"Sold {stock.pop()}."

    section = Section("Stock", {"/stock": show}, {"/stock/sell": sell}, tmp_path, refusals=(IndexError,))
    app = FastAPI()
    app.mount("/ops/crons", Dashboard(shop.scheduler, TOKEN, sections=[section]))
    async with client_of(app) as client:
        operator = Operator(client, "/ops/crons")
        await operator.open("/stock", 303)
        await operator.sign_in()
        for link in set(re.findall(r'href="(/.*?)"', await operator.open())):
            response = await client.get(link)
            assert response.status_code == 200 and "Stock" in text_of(response.text), link
        assert "Sold a hat. 0 in stock" in await operator.press("/stock", "Sell one")
        assert "Nothing was changed: pop from empty list" in await operator.press("/stock", "Sell one")


async def test_an_empty_token_is_refused(shop):
    with pytest.raises(ValueError, match="token is empty"):
        Dashboard(shop.scheduler, " ")


async def test_under_litestar_the_links_keep_the_prefix(shop):
    from litestar import Litestar, asgi

    @asgi("/ops/scheduler", is_mount=True, copy_scope=True)
    async def mounted(scope: dict, receive: object, send: object) -> None:
        await dashboard(scope, receive, send)

    dashboard = Dashboard(shop.scheduler, TOKEN)
    async with client_of(Litestar([mounted])) as client:
        await (operator := Operator(client, "/ops/scheduler")).sign_in()
        assert 'href="/ops/scheduler/jobs/tidy"' in await operator.open()
        assert "tidy is paused" in await operator.press("/jobs/tidy", "Pause tidy")
