"""A form that is sent twice acts once. The second sending goes to another replica."""

import asyncio

import httpx
import pytest

from mentoring.app import build_app
from mentoring.domain.tables import forms
from mentoring.wiring import open_platform

PASSWORD = "correct horse battery"
REQUEST = {"mentor_id": 1, "starts_at": "2026-01-09T10:00", "minutes": 60}
REPORT = {"report": "summary", "preset": "0 6 * * *"}


@pytest.fixture
async def tap(club, settings):
    """Sends a form thrice, two of them at once, from a browser that hears none of the answers."""
    async with open_platform(settings, club.clock) as replica:
        apps = [build_app(club.platform), build_app(replica)]

        async def tap(browser, path, **form):
            headers = {"Cookie": f"member={browser.client.cookies['member']}"}

            async def send(app):
                async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
                    url = f"{settings.base_url}/account/{path}"
                    return await client.post(url, data={"csrf": browser.csrf} | form, headers=headers)

            answers = [*await asyncio.gather(*map(send, apps)), await send(apps[0])]
            (ending,) = {(a.status_code, a.headers.get("Location"), a.cookies.get("member")) for a in answers}
            assert ending[0] == 303
            return ending[1:]

        yield tap


@pytest.mark.stages("sqlite", "postgres")
async def test_one_request_and_one_report_but_a_fresh_page_makes_another(club, visitor, tap):
    ben = await visitor(club.mentee)
    await tap(ben, "requests", **REQUEST)
    await tap(ben, "reports", **REPORT)
    assert [len(await club.call("GET", path)) for path in ("/requests", "/report-schedules")] == [1, 1]
    assert len(await club.mail()) == 1
    await ben.get()
    await tap(ben, "reports", **REPORT)
    await tap(ben, "reports", **REPORT | {"preset": "0 6 * * 1"})
    assert len(await club.call("GET", "/report-schedules")) == 3


async def test_a_second_tap_on_a_button_is_no_refusal(club, visitor, tap):
    await club.request(club.at(minutes=5))
    ada = await visitor(club.mentor)
    for path in ("requests/1/accept", "sessions/1/start", "sessions/1/end"):
        await tap(ada, path)
    await tap(ada, "password", password=PASSWORD)
    await tap(ada, "email", email="new@example.com")
    assert len(await club.mail("email_verification")) == 1
    assert (await tap(ada, "sign-out"))[0] == "/account/sign-in"


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    ("door", "email", "rest"),
    [
        ("sign-in", "ada@example.com", {}),
        ("reset", "ada@example.com", {"password": PASSWORD}),
        ("sign-up", "cy@example.com", {"name": "Cy", "role": "mentee"}),
        ("email", "new@example.com", {}),
    ],
)
async def test_a_double_tap_on_a_link_ends_signed_in_and_in_no_other_browser(
    club, visitor, tap, door, email, rest
):
    browser = await visitor(club.mentor if door == "email" else None)
    await tap(browser, door, email=email)
    assert len(await club.mail()) == 1
    form = {"token": await club.link()} | rest
    _, cookie = await tap(browser, "link", **form)
    assert (await club.call("GET", "/me", by=cookie))["email"] == email

    other = await visitor()
    assert (await other.post("link", **form)).status_code == 422
    assert (await other.post("link", **form, csrf=browser.csrf)).status_code == 403
    assert (await other.get()).url.path == "/account/sign-in"

    browser.client.cookies.set("member", cookie, "localhost.local", "/account/")
    assert (await browser.post("link", **form)).url.path == "/account/"


@pytest.mark.parametrize("event", ["signing out", "15 minutes"])
async def test_what_ends_a_second_taps_signing_in(club, visitor, tap, event):
    browser, token = await visitor(), await club.link("magic-link")
    _, cookie = await tap(browser, "link", token=token)
    if event == "signing out":
        await club.auth("sign-out", 204, cookie)
    else:
        club.clock.step(minutes=15)
    assert await tap(browser, "link", token=token) == ("/account/", None)


@pytest.mark.stages("sqlite", "postgres")
async def test_the_purge_forgets_a_form_after_30_days(club, visitor):
    await (await visitor(club.mentee)).post("monday/off")
    for days, left in ((29, 1), (1, 0)):
        club.clock.step(days=days)
        await club.run("purge-tokens")
        assert len((await club.execute(forms.select())).all()) == left


async def test_a_form_that_was_refused_can_be_sent_again(club, visitor):
    ben = await visitor(club.mentee)
    for active, status in ((False, 409), (True, 200)):
        await club.call("PATCH", "/users/1", {"active": active})
        assert (await ben.post("requests", **REQUEST)).status_code == status
    assert len(await club.call("GET", "/requests")) == 1
