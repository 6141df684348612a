"""Mail that the first release wrote, to a member whose address it then changed."""

from pathlib import Path

import pytest
import sqlalchemy as sa

from mentoring.mail import Desk, MailLog
from mentoring.settings import Settings
from mentoring.wiring import open_platform
from scheduler.testing import VirtualClock
from tests.released.populate import SETTINGS
from tests.released.test_databases import stored  # noqa: F401

pytestmark = [pytest.mark.stages("sqlite", "postgres"), pytest.mark.empty_database]


@pytest.mark.parametrize(
    "stored", [Path(__file__).parents[2] / "released" / "format_1"], indirect=True, ids=["1"]
)
async def test_it_follows_the_change(stored, database_url, tmp_path):  # noqa: F811
    engine = sa.create_engine(
        database_url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool
    )
    with engine.begin() as connection:
        connection.execute(sa.text("UPDATE users SET email = 'new@example.com' WHERE id = 2"))
    settings = Settings(database_url=database_url, data_dir=tmp_path, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform:
        log, desk = MailLog(platform.context.database), Desk(platform.context.outbox)
        entries = await log.entries(limit=1000)
        bens = [entry for entry in entries if entry.recipient == "ben@example.com"]
        assert await log.entries("new@example.com") == bens != []
        addresses = {(entry.recipient, (await desk.prospect(entry.id)).address) for entry in entries}
        assert {pair for pair in addresses if len(set(pair)) > 1} == {("ben@example.com", "new@example.com")}
