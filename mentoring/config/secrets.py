"""The tokens and the signing key that the settings leave unset: made once, then kept with the data."""

import os
from pathlib import Path
from secrets import token_hex

import sqlalchemy as sa
from filelock import FileLock

from mentoring.settings import Settings
from scheduler import Database
from scheduler.database import insert
from scheduler.migrations import keep_private

NAMES = ("admin_token", "watchdog_token", "secret_key")

_shared = sa.Table(
    "mentoring_secrets",
    sa.MetaData(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)
"""Only on PostgreSQL, whose replicas must agree and share no disk."""
_ADVISORY_LOCK = 0x5EC4E7


async def with_secrets(settings: Settings, database: Database) -> Settings:
    fresh = {name: token_hex(24) for name in NAMES if not getattr(settings, name)}
    if not fresh:
        return settings
    if database.path:
        kept = {name: _keep_in_file(settings.data_dir / name, value) for name, value in fresh.items()}
    else:
        kept = await database.transact(lambda connection: keep_in_table(connection, fresh))
    return settings.model_copy(update=kept)


def keep_in_table(connection: sa.Connection, offered: dict[str, str]) -> dict[str, str]:
    """Store the values that are not there yet, and return the ones that are in force."""
    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
    _shared.create(connection, checkfirst=True)
    keep_private(connection, [_shared.name])
    connection.execute(insert(connection, _shared).values(list(offered.items())).on_conflict_do_nothing())
    return {name: value for name, value in connection.execute(sa.select(_shared)) if name in offered}


def kept_in_files(settings: Settings) -> dict[str, str]:
    files = {name: settings.data_dir / name for name in NAMES}
    return {name: file.read_text().strip() for name, file in files.items() if file.exists()}


def _keep_in_file(file: Path, offered: str) -> str:
    with FileLock(file.with_name(".secrets.lock")):
        file.touch(0o600)
        if kept := file.read_text().strip():
            return kept
        with file.open("w") as stream:
            print(offered, file=stream, flush=True)
            os.fsync(stream.fileno())
    return offered
