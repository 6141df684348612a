"""The member page's forms, with what people type into them. Ada is in Paris, and Ben in Tokyo."""

import html
import re

import pytest
import sqlalchemy as sa

from mentoring.domain.tables import users
from mentoring.web.account.actions import ACTIONS
from mentoring.web.account.entrance import DOORS
from mentoring.web.account.typed import PRESETS


def notice(page):
    return html.unescape(re.search(r'class="notice.*?<div>(.*?)</div>', page.text, re.S)[1])


async def test_requests_are_declined_and_sessions_cancelled_and_confirmed(club, visitor):
    await club.request()
    await club.session(club.at(hours=-9))
    await club.run("auto-end-sessions")
    await club.session()
    ada, ben = await visitor(club.mentor), await visitor(club.mentee)
    for path, who in [("requests/1/decline", ada), ("sessions/1/confirm", ada), ("sessions/2/cancel", ben)]:
        offered = [f'action="/account/{path}"' in (await each.get()).text for each in (ada, ben)]
        assert offered == [True, who is ben]
        assert [(await who.post(path)).status_code for _ in range(2)] == [200, 409]
    statuses = [
        (await club.call("GET", path))["status"] for path in ("/requests/1", "/sessions/1", "/sessions/2")
    ]
    assert statuses == ["declined", "completed", "cancelled"]


async def test_a_time_is_read_on_the_members_clock_unless_that_is_ambiguous(club, visitor):
    await club.session()
    ada = await visitor(club.mentor)
    for typed, cause in [
        ("2026-03-29T02:30", "clocks change in Europe/Paris"),
        ("2026-10-25T02:30", "clocks change in Europe/Paris"),
        ("01/02/2026 10:00", "as in 2026-03-06 15:00"),
        ("2026-07-01", "as in 2026-03-06 15:00"),
        ("0001-01-01T00:00", "year from 2000"),
    ]:
        page = await ada.post("sessions/1/move", starts_at=typed)
        assert page.status_code == 422 and cause in notice(page) and f'value="{typed}"' in page.text
    await ada.post("sessions/1/move", starts_at=" 2026-07-01  10:00 ")
    assert (await club.call("GET", "/sessions/1"))["starts_at"] == "2026-07-01T08:00:00Z"


async def test_a_rate_is_typed_in_whole_units_of_its_currency(club, visitor):
    ada = await visitor(club.mentor)
    for rate, currency, stored in [("90.5", " eur", 9050), (" 9000 ", "JPY", 9000), ("1.250", "KWD", 1250)]:
        page = await ada.post("profile", hourly_rate=rate, currency=currency)
        assert (await club.call("GET", "/users/1"))["hourly_rate"] == stored
    assert 'value="1.250"' in page.text
    for rate, currency in [
        ("90,50", "EUR"),
        ("1.234", "EUR"),
        ("90.5", "JPY"),
        ("NaN", "EUR"),
        ("-1", "EUR"),
    ]:
        assert rate in notice(await ada.post("profile", hourly_rate=rate, currency=currency))
    assert (await club.call("GET", "/users/1"))["hourly_rate"] == 1250


async def test_reports_are_managed_by_preset_or_cron_and_shown_in_the_members_zone(club, visitor):
    ben = await visitor(club.mentee)
    assert "my week ahead" in (await ben.get()).text
    page = await ben.post("reports", report="upcoming_sessions", preset="0 6 * * 1")
    assert "Mon 12 Jan 2026, 06:00" in page.text and "my week ahead" not in page.text
    for form, cron in [
        *(({"preset": preset, "cron": " "}, preset) for preset in PRESETS),
        ({"preset": "0 6 * * *", "cron": " 5  7 * * *"}, "5 7 * * *"),
        ({"preset": "", "cron": "5 7 * * *", "was": "5 7 * * *"}, "5 7 * * *"),
        ({"preset": "0 6 * * *", "cron": "5 7 * * *", "was": "5 7 * * *"}, "0 6 * * *"),
    ]:
        page = await ben.post("reports/1", timezone="utc", **form)
        stored = await club.call("GET", "/report-schedules/1")
        assert (page.status_code, "every two weeks " * stored["fortnightly"] + stored["cron"]) == (200, cron)
    assert "Mon 5 Jan 2026, 15:00" in page.text
    for verb, enabled in [("off", [False]), ("on", [True]), ("delete", [])]:
        await ben.post(f"reports/1/{verb}")
        assert [each["enabled"] for each in await club.call("GET", "/report-schedules")] == enabled


async def test_a_mentor_switches_the_weekly_report_and_mends_a_zone_that_is_gone(club, visitor):
    await club.execute(users.update().values(timezone="Mars/Olympus"))
    ada = await visitor(club.mentor)
    assert "Ada L" in (await ada.post("profile", name=" Ada  L", timezone="europe/rome")).text
    for verb in ("off", "on"):
        await ada.post(f"weekly/{verb}")
        user = await club.call("GET", "/users/1")
        assert (user["weekly_report"], user["timezone"]) == (verb == "on", "Europe/Rome")


async def test_a_password_is_set_used_and_removed_and_never_shown(club, visitor):
    ada, password = await visitor(club.mentor), "correct horse battery"
    assert "is set" in notice(await ada.post("password", password=password))
    other = await visitor()
    page = await other.post("sign-in/password", email="ben@example.com", password=password)
    assert page.status_code == 401 and "ben@example.com" in page.text and password not in page.text
    before = other.client.cookies["member"]
    assert (
        "Hello, Ada"
        in (await other.post("sign-in/password", email="ada@example.com", password=password)).text
    )
    assert other.client.cookies["member"] != before
    assert "is removed" in notice(await ada.post("password/remove", current_password=password))


async def test_a_mentor_among_many_is_found_by_name(club, visitor):
    terms = {
        "role": "mentor",
        "timezone": "UTC",
        "hourly_rate": 0,
        "currency": "USD",
        "created_at": club.clock.now(),
    }
    await club.execute(
        users.insert(), [terms | {"name": f"M{n}", "email": f"{n}@example.com"} for n in range(60)]
    )
    ben = await visitor(club.mentee)
    assert "M59" not in (await ben.get()).text
    assert "M59, free" in (await ben.get("?mentor=+m59")).text
    for search in ("%25", "%00"):
        assert "No mentor has that name" in (await ben.get(f"?mentor={search}")).text


@pytest.mark.parametrize(
    "junk", ["", "\0", '"><script>x</script>', "9" * 5000], ids=["empty", "nul", "html", "long"]
)
async def test_junk_in_every_field_of_every_form_is_no_500_and_stays_text(club, visitor, junk):
    await club.session()
    await club.schedule()
    names = "email password token name role timezone currency hourly_rate starts_at"
    names += " minutes topic cron report search"
    for screen in [*DOORS, *ACTIONS]:
        member = await visitor(None if screen.public else club.mentor)
        page = await member.post(screen.path.format(id=1), **dict.fromkeys(names.split(), junk))
        assert page.status_code < 500 and "<script>x" not in page.text, screen.path
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]


async def test_the_cookie_is_secure_behind_a_tls_proxy(club):
    for headers, secure in [({}, False), ({"X-Forwarded-Proto": "https"}, True)]:
        club.api.cookies.clear()
        assert (
            "; Secure" in (await club.api.get("/account/sign-in", headers=headers)).headers["Set-Cookie"]
        ) == secure


async def test_a_database_that_fails_is_a_503(club):
    await club.execute(sa.text("ALTER TABLE tokens RENAME TO gone"))
    assert (await club.api.get("/account/")).status_code == 503
