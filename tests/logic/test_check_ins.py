import pytest

from scheduler import job
from scheduler.monitoring.check_ins import monitor_config

DAY = 86_400


@pytest.mark.parametrize("timeout", [None, 30 * DAY])
def test_a_monitor_stays_within_what_sentry_accepts(timeout):
    slow = job("slow", every=90 * DAY, jitter=60 * DAY, timeout=timeout)(lambda run: None)
    config = monitor_config(slow, slow.timing)
    assert (config["max_runtime"], config["checkin_margin"]) == (10_080, 40_320)
