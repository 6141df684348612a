from datetime import timedelta

import pytest

from mentoring.domain.billing import billable_minutes, price


@pytest.mark.parametrize(
    ("seconds", "minutes"), [(-600, 1), (0, 1), (1529, 25), (1530, 26), (3600, 60), (9000, 60)]
)
def test_minutes_are_the_nearest_from_one_to_the_booked_length(seconds, minutes):
    assert billable_minutes(timedelta(seconds=seconds), booked=60) == minutes


@pytest.mark.parametrize(
    ("rate", "minutes", "amount"), [(9000, 60, 9000), (1000, 25, 417), (1, 30, 1), (1, 29, 0)]
)
def test_a_price_is_rounded_to_the_nearest_minor_unit(rate, minutes, amount):
    assert price(rate, minutes) == amount
