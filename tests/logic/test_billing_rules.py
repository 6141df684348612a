from datetime import timedelta
from decimal import Decimal

import pytest

from mentoring.currencies import major_units
from mentoring.domain.accounts.users import UserChange
from mentoring.domain.money.billing import billable_minutes, price
from mentoring.domain.money.statement import Statement
from mentoring.domain.refusals import Invalid
from mentoring.domain.sessions import Correction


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


@pytest.mark.parametrize(
    "typed", ["90.00", " 90.0 ", "90.", "90,00", "9,000", 90.0, 90.5, 9e3, Decimal("90.00")]
)
def test_an_amount_with_a_decimal_point_is_refused_and_the_unit_is_named(typed):
    for model, field, rest in [
        (UserChange, "hourly_rate", {}),
        (Correction, "billed_amount", {"reason": "x"}),
    ]:
        with pytest.raises(Invalid) as refusal:
            model.parse({field: typed} | rest)
        assert "minor units, such as cents" in refusal.value.fields[field]
        assert getattr(model.parse({field: " 9000 "} | rest), field) == 9000


@pytest.mark.parametrize(
    ("currency", "worth"),
    [("EUR", "90.00"), ("JPY", "9000"), ("HUF", "9000"), ("IDR", "9000"), ("COP", "9000"), ("KWD", "9.000")],
)
def test_a_stored_amount_keeps_its_worth(currency, worth):
    assert str(major_units(9000, currency)) == worth


@pytest.mark.parametrize(
    "typed", ["2027-01", " 2027-1\r\n", "2027/01", "01/2027", "1.2027", "january 2027", "Jan-2027"]
)
def test_a_month_may_be_spelled_as_people_do(typed):
    assert Statement.parse({"month": typed, "by": " Mentor"}) == Statement(month="2027-01", by="mentor")


@pytest.mark.parametrize("typed", ["2027", "2027-13", "27-01", "2027-01-15", "0001-01", "9999-12"])
def test_what_is_no_month_is_refused_with_an_example(typed):
    with pytest.raises(Invalid, match=r"month: .* as in 2027-01"):
        Statement.parse({"month": typed})
