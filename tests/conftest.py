"""Fixtures that every level of test shares."""

import os
from pathlib import Path

import hypothesis
import pytest
import structlog

from scheduler import Database
from scheduler.testing import VirtualClock

pytest.register_assert_rewrite("tests.support")
pytest_plugins = [
    f"tests.support.{path.stem}" for path in sorted((Path(__file__).parent / "support").glob("[a-z]*.py"))
]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """More than there are cores, because tests of real processes spend much of their time waiting."""
    return os.cpu_count() + (2 if config.getoption("all") else 1)


@pytest.fixture(autouse=True)
def _own_log():
    """Once structlog has been configured, the scheduler would log through it in every later test."""
    yield
    structlog.reset_defaults()


@pytest.fixture
def clock():
    """Monday 5 January 2026, 00:00 UTC."""
    return VirtualClock()


@pytest.fixture
async def database(database_url):
    database = Database(database_url, synced=False)
    yield database
    await database.close()
