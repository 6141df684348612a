import pytest

from mentoring.domain.refusals import Invalid
from mentoring.domain.reports.limits import check_cron


@pytest.mark.parametrize(
    "cron", ["*/5 * * * *", "*/15 9-17 * * mon-fri", "@daily", "0,58 0,23 * * 1", "0 0 29 2 *"]
)
def test_a_cron_within_the_limits_passes(cron):
    assert check_cron(cron, 5, 300) is None


@pytest.mark.parametrize(
    ("cron", "cause"),
    [
        ("* * * * *", "only 1 minute apart; keep them at least 5 minutes apart"),
        ("0,4 6 1 1 *", "only 4 minutes apart"),
        ("*/7 * * * *", "only 4 minutes apart"),
        ("0,58 0,23 * * 1,2", "only 2 minutes apart"),
        ("0 0 6 * * *", "use five fields"),
        ("0 0 30 2 *", "never fires"),
        ("61 * * * *", "61"),
    ],
)
def test_a_cron_past_the_limits_is_refused_with_the_cause(cron, cause):
    with pytest.raises(Invalid, match=f"^cron: .*{cause}"):
        check_cron(cron, 5, 300)


def test_the_limits_can_admit_seconds():
    check_cron("*/10 * * * * *", 6, 10)
    with pytest.raises(Invalid, match="only 5 seconds apart"):
        check_cron("*/5 * * * * *", 6, 10)
