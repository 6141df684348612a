"""An alert is a problem appearing or ending."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any

from ..channels import Alert, Channel
from ..clock import Clock
from ..database import Database
from ..errors import describe_error
from ..health import Health
from ..log import log
from ..problem import Problem
from ..run import Run
from ..shift import Shift
from ..store import incidents
from ..store.incidents import Incident, key_of

INTERVAL = 15.0
PATIENCE = 5.0
"""Real seconds for a channel to take a message."""
SPACING, LONGEST_SPACING = 60, 3600
"""Seconds between two messages to a channel. Each failure in a row doubles it."""
MEMORY = timedelta(days=1)
CALM = (0, 300, 1200, 7200)
"""Seconds that a problem must stay away to end its first, second, third and any later incident of a day."""

Examine = Callable[[], Awaitable[Health]]


class Alerter:
    def __init__(
        self, database: Database, clock: Clock, health: Examine, channels: Sequence[Channel]
    ) -> None:
        self._database, self._clock, self._health = database, clock, health
        self._channels: dict[str, Channel] = {}
        for channel in channels:
            name = type(channel).__name__
            self._channels[f"{name} {len(self._channels) + 1}" if name in self._channels else name] = channel
        self._failure_told: dict[str, float] = {}

    def job_failed(self, run: Run[Any], error: BaseException) -> None:
        """Called on the event loop for each failed attempt. Ten thousand of one job count as one."""
        now = self._clock.monotonic()
        if now >= self._failure_told.get(run.job, now - SPACING) + SPACING:
            self._failure_told[run.job] = now
            for channel in self._channels.values():
                with suppress(Exception):
                    channel.job_failed(run, error)

    async def serve(self, shift: Shift) -> None:
        known = await self._database.transact(partial(incidents.load, since=self._clock.now() - MEMORY))
        watch = _Watch(self._database, self._clock, self._health, self._channels, known)
        await shift.rest(INTERVAL, poll=True)
        while not shift.ending:
            await watch.look()
            await shift.rest(INTERVAL, poll=True)
        await watch.save()


class _Watch:
    """One shift's incidents. They live in memory and are written behind, so alerts outlast the database."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        health: Examine,
        channels: dict[str, Channel],
        known: list[Incident],
    ) -> None:
        self._database, self._clock, self._health = database, clock, health
        self._channels, self._known = channels, known
        self._unsaved: dict[str, Incident] = {}
        self._away_since: dict[str, float] = {}
        self._next_turn = dict.fromkeys(channels, float("-inf"))
        self._failures: Counter[str] = Counter()

    async def look(self) -> None:
        health = await self._health()
        self._compare({key_of(problem): problem for problem in health.problems})
        readable = health.database_id is not None
        # Saved before it is sent, so that a crash loses nothing, and after, so that it repeats nothing.
        writable = readable and await self.save()
        await asyncio.gather(*map(self._tell, self._channels))
        if writable:
            await self.save()

    def _compare(self, problems: dict[str, Problem]) -> None:
        now, elapsed = self._clock.now(), self._clock.monotonic()
        self._known = [each for each in self._known if not each.ended_at or each.ended_at > now - MEMORY]
        standing = {each.key: each for each in self._known if not each.ended_at}
        for key, problem in problems.items():
            self._away_since.pop(key, None)
            if key not in standing:
                standing[key] = incident = Incident.of(problem, now)
                self._known.append(incident)
                self._announce(incident, "started")

        # What stood when a check began to fail may be out of sight rather than over.
        blind = [standing[key].started_at for key in problems if key.startswith("check-failed:")]
        for key, incident in standing.items():
            if key in problems or "database" in problems:
                continue
            if key != "database" and any(incident.started_at < since for since in blind):
                continue
            earlier = sum(each.key == key for each in self._known) - 1
            if elapsed - self._away_since.setdefault(key, elapsed) >= CALM[min(earlier, len(CALM) - 1)]:
                del self._away_since[key]
                incident.ended_at = now
                self._announce(incident, "ended")

    def _announce(self, incident: Incident, event: str) -> None:
        for name in self._channels:
            incident.owed.setdefault(name, []).append(event)
        self._unsaved[incident.id] = incident
        write, name = (log.info, "alert.ended") if event == "ended" else (log.error, "alert.started")
        write(name, key=incident.key, summary=incident.summary, critical=incident.critical)

    async def _tell(self, name: str) -> None:
        owed = sorted((each for each in self._known if name in each.owed), key=lambda each: each.started_at)
        if not owed or self._clock.monotonic() < self._next_turn[name]:
            return
        alerts = [Alert(each.problem, ended=event == "ended") for each in owed for event in each.owed[name]]
        try:
            async with asyncio.timeout(PATIENCE):
                await self._channels[name].send(alerts)
        except (Exception, SystemExit) as error:
            self._failures[name] += 1
            log.warning("alert.not_delivered", channel=name, error=describe_error(error))
        else:
            self._failures[name] = 0
            for each in owed:
                del each.owed[name]
                self._unsaved[each.id] = each
        doublings = max(self._failures[name] - 1, 0)
        self._next_turn[name] = self._clock.monotonic() + min(SPACING * 2**doublings, LONGEST_SPACING)

    async def save(self) -> bool:
        if rows := [asdict(each) for each in self._unsaved.values()]:
            try:
                await self._database.transact(partial(incidents.save, rows=rows, now=self._clock.now()))
            except Exception as error:
                log.warning("alert.not_recorded", error=describe_error(error))
                return False
            self._unsaved.clear()
        return True
