"""What a session costs. Money is a whole number of minor units."""

from datetime import timedelta


def billable_minutes(elapsed: timedelta, booked: int) -> int:
    """The time that it took, to the nearest minute: at least one, and no more than was booked."""
    return min(max((elapsed + timedelta(seconds=30)) // timedelta(minutes=1), 1), booked)


def price(hourly_rate: int, minutes: int) -> int:
    """Half a minor unit rounds up."""
    return (hourly_rate * minutes + 30) // 60
