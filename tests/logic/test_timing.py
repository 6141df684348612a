"""Intervals, jitter, the stagger, and values as people type them."""

from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scheduler import Cron, InvalidArgument, job, typed
from scheduler.monitoring.stagger import clashes
from scheduler.timing import Timing

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
ZONES = ["America/New_York", "Europe/Paris", "Australia/Lord_Howe", "America/Havana"]


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("line", ["30 2 * * *", "30 1 * * *", "15 0 * * *"])
def test_whole_days_tick_as_a_daily_cron_does_all_year(zone, line):
    expected = list(islice(Cron.parse(line, zone).ticks(MONDAY), 366))
    timing = Timing.parse(None, timedelta(days=1), zone, expected[0])
    assert list(islice(timing.ticks(timing.after(MONDAY)), 366)) == expected


def test_any_other_interval_is_elapsed_time():
    timing = Timing.parse(None, timedelta(hours=36), "Europe/Paris", MONDAY)
    assert timing.after(MONDAY + timedelta(days=179)) == MONDAY + timedelta(days=180)


@given(st.sampled_from([1, 1.5, 5400, 86_400, 14 * 86_400]), st.sampled_from(ZONES), st.floats(0, 1e9))
def test_after_and_latest_agree(every, zone, elapsed):
    timing, now = Timing.parse(None, every, zone, MONDAY), MONDAY + timedelta(seconds=elapsed)
    assert timing.latest(now) <= now < timing.after(now) == timing.after(timing.latest(now))
    assert Timing.read(*timing.columns.values()) == timing


def test_jitter_is_fixed_by_key_and_tick_and_ends_before_the_next_tick():
    one, twin = (Timing.parse("* * * * *", None, "UTC", jitter=3600) for _ in range(2))
    delays = [one.delay(str(key), MONDAY) for key in range(200)]
    assert delays == [twin.delay(str(key), MONDAY) for key in range(200)]
    assert timedelta(seconds=55) < max(delays) < timedelta(seconds=60)
    assert delays[0] != one.delay("0", MONDAY + timedelta(minutes=1))


@pytest.mark.parametrize(
    ("bad", "field", "says"),
    [
        ({"cron": "@daily", "every": 60}, "every", "give one of the two"),
        ({"every": 0.5}, "every", "every is 0.5: use an interval of at least 1 second"),
        ({"every": "90m"}, "every", "use seconds or a timedelta"),
        ({"every": 60, "start": MONDAY.replace(tzinfo=None)}, "start", "naive"),
        ({"every": 60, "start": MONDAY, "end": MONDAY - timedelta(days=1)}, "end", "before the start"),
        ({"every": 60, "jitter": -1}, "jitter", "jitter is -1"),
        ({"overlap": "allow"}, "overlap", "'skip', 'queue' or 'replace'"),
        ({"overlap": "replace", "catch_up": "all"}, "overlap", "drop one"),
        ({"catch_up": "latest"}, "catch_up", "use 'all'"),
        ({"limit": 0}, "limit", "from 1"),
    ],
    ids=str,
)
def test_a_bad_declaration_names_its_field(bad, field, says):
    with pytest.raises(InvalidArgument, match=says) as refusal:
        job("x", **bad)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("crons", "starts"),
    [
        ([f"0 {hour} * * *" for hour in range(12)], []),
        (["0 6 * * MON", "0 6 * * TUE", "0 6 1 * *"], ["j1 and j2 both", "j0 and j2 both"]),
        (["0 6 * * *", "0 * * * *", "0 6 * * *"], ["j0, j1 and j2 all start at minute 0"]),
        (["0 * * * *"] * 40, ["j0, j1, j2, j3, j4 and 35 more all"]),
        ([f"{minute} * * * *" for minute in range(20)] * 2, ["j0", "j1", "j2", "j3", "16 more groups"]),
    ],
)
def test_the_stagger_warns_of_real_meetings_only_and_briefly(crons, starts):
    found = clashes([job(f"j{n}", cron)(print) for n, cron in enumerate(crons)], MONDAY)
    assert sorted(
        text[: len(start)] for text, start in zip(sorted(found), sorted(starts), strict=True)
    ) == sorted(starts)


@pytest.mark.parametrize(
    "text", ["5400", " 90M ", "1h30m", "1 hour 30 min\r\n", "1.5h", "1:30", "01:30:00", "in 1:30 h"]
)
def test_a_duration_as_typed(text):
    assert typed.duration("every", text) == 5400


@pytest.mark.parametrize(
    "text", ["1h30", "1:3", "1:75", "1:30 min", "-5", "1,5h", "2 months", "soon", "9" * 500]
)
def test_a_duration_that_could_mean_something_else_is_refused(text):
    with pytest.raises(InvalidArgument, match="as in 90m"):
        typed.duration("every", text)
