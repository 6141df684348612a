"""Fixtures that every level of test shares."""

import pytest
from hypothesis import settings

from scheduler import Database
from scheduler.testing import VirtualClock

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def clock():
    """Monday 5 January 2026, 00:00 UTC."""
    return VirtualClock()


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path}/data/test.db"


@pytest.fixture
async def database(database_url):
    database = Database(database_url, synced=False)
    yield database
    await database.close()
