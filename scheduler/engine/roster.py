"""Keeps the database in step with a process's jobs: those added since its start, and their former names."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

import sqlalchemy as sa

from ..clock import Clock
from ..database import Database, is_outage
from ..declaration import Job
from ..errors import describe_error
from ..log import log
from ..store import aliases
from ..store.schedules.edits import Edits
from .loop import POLL


class Roster:
    def __init__(self, database: Database, clock: Clock, jobs: Mapping[str, Job], *, declares: bool) -> None:
        self._database, self._clock, self._jobs, self._declares = database, clock, jobs, declares
        self._declared: set[str] = set()
        self.changed = asyncio.Event()

    async def update(self) -> bool:
        """Says whether it has changed anything."""
        jobs, database = dict(self._jobs.items()), self._database
        former = {old: name for name, job in jobs.items() for old in job.aliases}
        found: dict[str, str] = {}
        if former:
            async with database.read() as connection:
                found = await connection.run_sync(aliases.stored, former)
        for old, new in found.items():
            while await database.transact(
                partial(aliases.take_over, old=old, new=new, now=self._clock.now())
            ):
                pass
            log.info("job.renamed", job=new, former=old)

        def declare(connection: sa.Connection) -> set[str]:
            names = jobs.keys() - self._declared - aliases.in_use(connection, former)
            former_names = aliases.stored(connection, former).values()
            Edits(connection, jobs, self._clock.now()).declare(names := names - {*former_names})
            return names

        if not self._declares or not jobs.keys() - self._declared:
            return bool(found)
        self._declared |= (added := await database.transact(declare))
        return bool(found or added)

    async def keep(self, on_change: Callable[[], Awaitable[None]]) -> None:
        """Runs until it is cancelled."""
        told, again = set(self._jobs), False
        while True:
            # A program that still has the former name may queue a run at any time.
            again |= any(job.aliases for job in self._jobs.values())
            await self._clock.wait(self.changed, 2 * POLL if again else None, poll=True)
            self.changed.clear()
            names, again = set(self._jobs), False
            try:
                if await self.update() or names != told:
                    await on_change()
                told = names
            except Exception as error:
                again = True
                log.error(
                    "jobs.not_declared", error=describe_error(error), exc_info=not is_outage(error) and error
                )
