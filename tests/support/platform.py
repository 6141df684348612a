"""The whole platform in this process, on the virtual clock. Override `settings` to change it."""

from functools import partialmethod

import httpx
import pytest
from argon2 import PasswordHasher

from mentoring.settings import Settings


@pytest.fixture
def settings(database_url, tmp_path):
    return Settings(database_url=database_url, data_dir=tmp_path / "data", mail_interval=0)


@pytest.fixture
def cheap_hashes(monkeypatch):
    cheap = partialmethod(PasswordHasher.__init__, time_cost=1, memory_cost=8, parallelism=1)
    monkeypatch.setattr(PasswordHasher, "__init__", cheap)


@pytest.fixture
async def platform(settings, clock, database, cheap_hashes):
    """Its scheduler is not started: use `async with platform.scheduler`."""
    from mentoring.wiring import open_platform

    async with open_platform(settings, clock, database) as platform:
        yield platform


@pytest.fixture
async def api(platform):
    """A client that sends the admin token."""
    from mentoring.app import build_app

    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(build_app(platform)),
        base_url=platform.context.settings.base_url,
        headers={"Authorization": f"Bearer {platform.admin_token}"},
    ) as client:
        yield client
