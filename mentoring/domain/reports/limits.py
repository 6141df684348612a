"""Which crons a member may have."""

from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, product

from cronsim import CronSim

from mentoring.domain.refusals import Invalid
from scheduler import Cron, InvalidSchedule

DAY = 86_400


def check_cron(expression: str, most_fields: int, least_interval: float) -> None:
    try:
        cron = Cron.parse(expression)
    except InvalidSchedule as error:
        raise Invalid(cron=str(error)).plainly(f"That schedule cannot be used: {error}.") from None
    if len(cron.expression.split()) > most_fields:
        raise Invalid(
            cron=f"{expression!r} has seconds; use five fields: minute, hour, day, month, weekday"
        ).plainly("A schedule has five parts: minute, hour, day, month and weekday. Leave out the seconds.")
    if (gap := _gap_under(cron.expression, least_interval)) is not None:
        advice = f"keep them at least {_span(least_interval)} apart"
        raise Invalid(cron=f"{expression!r} has times only {_span(gap)} apart; {advice}").plainly(
            f"That would send reports only {_span(gap)} apart. Please {advice}."
        )


def _gap_under(expression: str, least: float) -> int | None:
    """Some gap between two ticks, in seconds of the wall clock, that is shorter than `least`."""
    parsed = CronSim(expression, datetime(2000, 1, 1, tzinfo=UTC))
    clock = product(sorted(parsed.hours), sorted(parsed.minutes), sorted(parsed.seconds))
    times = [hour * 3600 + minute * 60 + second for hour, minute, second in clock]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    overnight = DAY - times[-1] + times[0]
    if overnight < least:
        days = islice(CronSim(" ".join(["0 0", *expression.split()[-3:]]), parsed.dt), 100)
        if any(later - earlier == timedelta(days=1) for earlier, later in pairwise(days)):
            gaps.append(overnight)
    return min((gap for gap in gaps if gap < least), default=None)


def _span(seconds: float) -> str:
    count, unit = (seconds, "second") if seconds % 60 else (seconds / 60, "minute")
    return f"{count:g} {unit}{'' if count == 1 else 's'}"
