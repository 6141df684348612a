"""Commands that move a whole database."""

from pathlib import Path
from typing import Annotated

import typer


def backup(
    file: Path, overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE.")] = False
) -> None:
    """Write a consistent copy of the SQLite database, also under a live server."""
    from mentoring.config.environment import configure
    from mentoring.errors import Refusal
    from mentoring.storage.backups import back_up, existing_database

    source = existing_database(configure())
    if file.is_dir() or file.resolve() == source.resolve():
        raise Refusal(f"{file} is a folder or the database itself: name a new file")
    if file.exists() and not overwrite:
        raise Refusal(f"{file} exists: name a new file, or add --overwrite")
    back_up(source, file)
    print(f"Backed up {source} to {file}")


def restore(file: Path) -> None:
    """Put a backup in place of the database, which is kept. Stop the server first."""
    import asyncio

    from mentoring.config.environment import configure
    from mentoring.storage.restoring import restore_backup

    kept = asyncio.run(restore_backup(configure(), file))
    print(f"Restored {file}." + (f" The database it replaced is now {kept}." if kept else ""))
    print("Mail that may have gone out already is held: release or discard it on the dashboard's mail page.")


def copy_database(
    target_url: Annotated[str, typer.Argument(help="As in postgresql://user:password@host/name.")],
) -> None:
    """Copy the SQLite database into an empty PostgreSQL one, and verify it. Stop the server first."""
    import asyncio

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from mentoring.config.environment import configure
    from mentoring.storage.copying import copy_to_postgres

    settings = configure()
    console = Console(stderr=True)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as progress:
        rows = asyncio.run(copy_to_postgres(settings, target_url, progress))
    print(f"Copied and verified {rows} rows. Set MENTORING_DATABASE_URL to the new database, then start.")
