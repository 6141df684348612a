"""The viewer's zone, and the timeline's zoom."""

import html
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from scheduler.dashboard.words import local, localized
from tests.support.dashboard import marks, text_of


def labels(page):
    return re.findall(r">([^<]+)</text>", re.search(r'(?s)<section id="day".*?</section>', page)[0])


async def follow(operator, page, label):
    link = re.search(rf'href="/scheduler([^"#]*)[^>]*>{label}', page)[1]
    return await operator.open(html.unescape(link))


async def test_times_are_in_the_browsers_zone_unless_another_is_chosen(shop, operator):
    async def next_run():
        return re.search(r"Next run in 10 min (\S+ \S+ \S+)", await operator.read("/jobs/tidy"))[1]

    assert await next_run() == "2026-01-05 00:10:00 UTC"
    for nonsense in ("..%2F..%2Fetc", "Mars", "%00", "America"):
        operator.client.cookies["scheduler_browser_zone"] = nonsense
        assert await next_run() == "2026-01-05 00:10:00 UTC"
    operator.client.cookies["scheduler_browser_zone"] = "America%2FNew_York"
    assert await next_run() == "2026-01-04 19:10:00 EST"
    assert 'title="2026-01-05 00:10:00 UTC">2026-01-04 19:10:00 EST' in await operator.open("/jobs/tidy")
    await operator.press("/", "Show UTC")
    assert await next_run() == "2026-01-05 00:10:00 UTC"
    assert "did you mean 'Asia/Kathmandu'?" in await operator.press("/", "Show times there", zone="Kathmandu")
    await operator.press("/", "My zone")
    assert await next_run() == "2026-01-04 19:10:00 EST"
    await operator.press("/", "Show times there", zone=" asia/kathmandu ")
    assert await next_run() == "2026-01-05 05:55:00 UTC+0545"
    assert labels(await operator.open()) == ["08:00", "12:00", "16:00", "20:00", "00:00", "04:00"]
    assert labels(await operator.open(zoom="week")) == ["Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Mon"]


def test_a_repeated_hour_is_told_apart_and_what_is_no_utc_time_is_left_alone():
    zone = ZoneInfo("America/New_York")
    passes = [local(datetime(2026, 11, 1, hour, 30, tzinfo=UTC), zone, False) for hour in (5, 6)]
    assert passes == ["2026-11-01 01:30 EDT", "2026-11-01 01:30 EST"]
    for period in ("2026-01-05 00:00 to 2026-01-05 06:00 UTC", "2026-01-05 00:00 to 06:00 UTC"):
        assert localized(period, zone) == "2026-01-04 19:00 EST to 2026-01-05 01:00 EST"
    for text in ("2026-01-05 05:55:00 UTC+0545", "2026-13-45 10:00 UTC", "0001-01-01 00:00 UTC"):
        assert localized(text, zone).lstrip("0") == text.lstrip("0")


@pytest.mark.stages("sqlite", "postgres")
async def test_a_short_outage_is_drawn_at_every_zoom_and_leads_to_its_page(shop, operator, clock):
    await shop.scheduler.put_schedule("a", job="report", cron="16 * * * *")
    await clock.advance(minutes=20)
    await shop.scheduler.stop()
    await clock.advance(minutes=9)
    await shop.scheduler.start()
    await clock.advance(minutes=30)

    hour = await operator.open(zoom="Hour")
    assert marks(hour, "heartbeat") == {"succeeded": [2, 7, 12, 17, *range(32, 60, 5)], "missed": [22]}
    assert marks(hour, "tidy") == {"succeeded": [10]}
    assert marks(hour, "report") == {"succeeded": [15, 16, 17, 18, 19]}
    assert 'class="outage" d="M33.33 0H48.33V24' in hour
    day, week = await operator.open(), await operator.open("/jobs/heartbeat", zoom="week")
    assert marks(day, "heartbeat") == {"succeeded": [*range(276, 280), *range(282, 288)], "missed": [280]}
    assert marks(week, "heartbeat") == {"succeeded": [167], "missed": [167]}
    assert 'class="outage" d="M99.6 0H99.69V24' in week
    assert "Outage of 9 min from 2026-01-05 00:20 UTC . The server was stopped cleanly." in text_of(week)
    assert "stopped cleanly" in text_of(await follow(operator, week, "Outage of"))

    clock.step(days=2)
    await clock.advance(5)
    assert "Outage of 9 min" not in await operator.read()
    week = await operator.open(zoom="week")
    close = await follow(operator, week[week.index("Outage of 9 min") :], "Zoom to it")
    assert "An earlier hour 2026-01-04 23:55 UTC to 2026-01-05 00:55 UTC" in text_of(close)
    assert marks(close, "tidy") == {"succeeded": [15]} and 'class="outage" d="M41.67 0H56.67V24' in close
    assert marks(await follow(operator, close, "Earlier"), "tidy") == {}
    assert "2026-01-05 00:55 UTC to 2026-01-05 01:55 UTC" in text_of(await follow(operator, close, "Later"))


async def test_a_bad_zoom_or_end_is_named(operator):
    assert "choose from hour, day, week" in await operator.read("/", 422, zoom="year")
    for until in ("soon", "0001-01-01", "9999-12-31T23:59-12:00"):
        assert "use a time after 1970" in await operator.read("/", 422, until=until)
    assert "The past hour" in await operator.read(zoom="hour", until="2030-01-01")
