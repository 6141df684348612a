"""The whole platform in this process, on the virtual clock. Override `settings` to change it."""

import httpx
import pytest

from mentoring.settings import Settings


@pytest.fixture
def settings(database_url, queue_url, tmp_path):
    return Settings(
        database_url=database_url, queue_url=queue_url, data_dir=tmp_path / "data", mail_interval=0
    )


@pytest.fixture
async def platform(settings, clock, database):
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
