"""Cron as people type it, and what they are told when it cannot work."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler import Cron, InvalidSchedule

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("@daily", "0 0 * * *"),
        (" @Weekly\r\n", "0 0 * * 0"),
        ("0  6\t* *\N{NO-BREAK SPACE}mon", "0 6 * * 1"),
        ("0 6 ? * MON-SUN", "0 6 * * *"),
        ("0 6 * * fri-mon", "0 6 * * 0,1,5,6"),
        ("0 6 * * SAT-TUE/2", "0 6 * * 1,6"),
        ("0 6 * * 7", "0 6 * * 0"),
        ("0 6 * * Tuesday, thurs", "0 6 * * 2,4"),
        ("0 6 1 January,sept ?", "0 6 1 1,9 *"),
        ("00, 30 09 - 17 * * *", "0,30 9-17 * * *"),
        ("0 0 6 * * *", "0 6 * * *"),
        ("0 0 6 * * ?", "0 6 * * *"),
        ("0 22-2 * * *", "0 0,1,2,22,23 * * *"),
        ("50-10/10 22-2/2 * * *", "0,10,50 0,2,22 * * *"),
        ("0 6 30-2 nov-feb *", "0 6 1,2,30,31 1,2,11,12 *"),
    ],
)
def test_spellings_of_one_schedule_tick_alike(typed, meant):
    assert list(islice(Cron.parse(typed).ticks(MONDAY), 20)) == list(
        islice(Cron.parse(meant).ticks(MONDAY), 20)
    )


@pytest.mark.parametrize(
    ("expression", "zone", "ticks"),
    [
        ("0 0 13 * FRI", "UTC", ["2026-01-09T00:00Z", "2026-01-13T00:00Z"]),
        ("0 0 */2 * FRI", "UTC", ["2026-01-09T00:00Z", "2026-01-23T00:00Z"]),
        ("0 0 L * *", "UTC", ["2026-01-31T00:00Z", "2026-02-28T00:00Z"]),
        ("0 0 * * FRI#2", "UTC", ["2026-01-09T00:00Z", "2026-02-13T00:00Z"]),
        ("0 0 29 2 *", "UTC", ["2028-02-29T00:00Z", "2032-02-29T00:00Z"]),
        ("*/20 * * * * *", "UTC", ["2026-01-05T00:00:20Z", "2026-01-05T00:00:40Z"]),
        ("0 6 * * *", " asia/KATHMANDU ", ["2026-01-05T06:00+05:45", "2026-01-06T06:00+05:45"]),
        ("30 2 8 3 *", "America/New York", ["2026-03-08T03:00-04:00", "2027-03-08T02:30-05:00"]),
        ("30 1 1 11 *", "America/New_York", ["2026-11-01T01:30-04:00", "2027-11-01T01:30-04:00"]),
        ("*/60 1 1 11 *", "America/New_York", ["2026-11-01T01:00-04:00", "2026-11-01T01:00-05:00"]),
    ],
)
def test_ticks(expression, zone, ticks):
    cron, (first, second) = Cron.parse(expression, zone), map(datetime.fromisoformat, ticks)

    assert (cron.after(MONDAY), cron.after(first)) == (first, second)
    assert (cron.latest(second), cron.latest(second - datetime.resolution)) == (second, first)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "five fields"),
        ("0 6 * *", "not 4"),
        ("0 0 6 * * * 2026", "not 7"),
        ("60 * * * *", "minute '60'"),
        ("*/0 * * * *", "minute '*/0'"),
        ("0 24 * * *", "hour '24' is not valid; use 0-23"),
        ("0 0 0 * *", "day of month '0'"),
        ("0 0 * JANVIER *", "month 'JANVIER'"),
        ("0 0 * * 8", "day of week '8'"),
        ("61 * * * * *", "second '61'"),
        ("0 0 30 2 *", "never fires"),
        ("0 0 */31 * MON#2", "never fires"),
        ("@reboot", "@daily"),
        ("0 12 * * ? *", "write '0 12 * * *'"),
        ("0 8 1 * ? *", "write '0 8 1 * *'"),
        ("cron(0/15 9 ? * 2-6 2027)", "write '0/15 9 * * MON-FRI', with start= and end="),
        ("0 9 ? * 6L *", "write '0 9 * * 5L'"),
        ("CRON_TZ=Europe/Paris 0 6 * * *", "write '0 6 * * *', and give timezone='Europe/Paris'"),
        ("@every 1h30m", "use every=5400"),
        ("rate(5 minutes)", "use every=300"),
        ("0 9 15W * *", "the weekday nearest to day 15"),
        ("H 4 * * *", "jitter="),
        ("1," * 100_000, "at most 500 characters"),
        (None, "must be text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_expression_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InvalidSchedule) as refusal:
        Cron.parse(typed)

    assert refusal.value.field == "cron"
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("Europe/Pariss", "did you mean 'Europe/Paris'?"),
        ("new york", "did you mean 'America/New_York'?"),
        ("GMT+2", "'Etc/GMT-2' for that fixed offset"),
        ("utc -05:00", "'Etc/GMT+5' for that fixed offset"),
        ("+02:00", "use a name such as"),
        ("../zones", "use a name such as"),
        ("", "use a name such as"),
    ],
)
def test_an_unknown_zone_is_refused_with_advice(typed, advice):
    with pytest.raises(InvalidSchedule) as refusal:
        Cron.parse("@daily", typed)

    assert refusal.value.field == "timezone"
    assert advice in str(refusal.value)


ATOMS = st.sampled_from(["*", "?", "0", "1", "5", "7", "12", "31", "L", "LW", "5L", "SUN", "FEB", "²", ""])
FIELDS = st.recursive(ATOMS, lambda part: st.tuples(part, st.sampled_from(",-/#"), part).map("".join))


@settings(max_examples=500)
@given(st.dictionaries(st.integers(0, 5), FIELDS, max_size=3), st.integers(0, 1))
def test_whatever_is_accepted_can_be_computed_described_and_stored(fields, first):
    with suppress(InvalidSchedule):
        cron = Cron.parse(" ".join(fields.get(place, "*") for place in range(first, 6)), "Europe/Paris")

        assert cron.latest(MONDAY) <= MONDAY < cron.after(MONDAY)
        assert cron.describe()
        assert Cron.parse(cron.expression, cron.timezone) == cron


def test_a_step_of_two_seconds_reads_as_every_other_second():
    assert Cron.parse("*/2 * * * * *").describe() == "Every other second of every minute"


@pytest.mark.parametrize(
    ("typed", "does", "meant"),
    [
        ("*/90 * * * *", "0 * * * *", "minutes=90"),
        ("0 */36 * * *", "0 0 * * *", "hours=36"),
        ("*/45 * * * *", "0,45 * * * *", "minutes=45"),
        ("0 0 */45 * *", "0 0 1 * *", "days=45"),
        ("*/60 * * * *", "0 * * * *", None),
        ("*/30 * * * *", "*/30 * * * *", None),
    ],
)
def test_a_step_that_is_too_long_is_described_as_what_it_does(typed, does, meant):
    cron = Cron.parse(typed)
    assert cron.describe() == Cron.parse(does).describe()
    assert f"every=timedelta({meant})" in cron.warning if meant else cron.warning is None
