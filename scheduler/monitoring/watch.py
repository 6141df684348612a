"""One shift's incidents. They live in memory and are written behind, so alerts outlast the database."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from datetime import timedelta

import sqlalchemy as sa

from ..channels import Alert, Channel
from ..clock import Clock
from ..database import Database
from ..errors import describe_error
from ..health import Health
from ..log import log
from ..problem import Problem
from ..store.cluster import incidents, leaps, outages
from ..store.cluster.incidents import Incident, key_of

PATIENCE = 5.0
"""Real seconds for a channel to take a message."""
SPACING, LONGEST_SPACING = 60, 3600
"""Seconds between two messages to a channel. Each failure in a row doubles it."""
MEMORY = timedelta(days=1)
CALM = (0, 300, 1200, 7200)
"""Seconds that a problem must stay away to end its first, second, third and any later incident of a day."""

Examine = Callable[[], Awaitable[Health]]

_DATABASE = {"database", "database-unwritable"}


class Watch:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        health: Examine,
        notice_of: Callable[..., Awaitable[Problem | None]],
        channels: dict[str, Channel],
        known: list[Incident],
    ) -> None:
        self._database, self._clock, self._health, self._notice_of = database, clock, health, notice_of
        self._channels, self._known = channels, known
        self._unsaved: dict[str, Incident] = {}
        self._told: set[int] = set()
        """Outages whose rows still say that a notice is owed."""
        self._lost = False
        self._here_since: dict[str, float] = {}
        self._away_since: dict[str, float] = {}
        self._next_turn = dict.fromkeys(channels, float("-inf"))
        self._failures: Counter[str] = Counter()

    async def look(self, *, early: bool = False) -> None:
        """An `early` look ends nothing, and passes over what a process that has just started may yet mend."""
        problems = {key_of(problem): problem for problem in (await self._health()).problems}
        was_lost, self._lost = self._lost, "database" in problems
        # The database may have come back since the last write was tried.
        if was_lost and "database-unwritable" in problems:
            return
        if early and "crash-loop" not in problems:
            problems = {key: problems[key] for key in problems.keys() & {"clock-ahead", *_DATABASE}}
        standing = self._start(problems)
        if not early:
            self._end(problems, standing)
        writable = not _DATABASE & problems.keys()
        if writable:
            await self._give_notices(quietly="crash-loop" in problems)
        # Saved before it is sent, so that a crash loses nothing, and after, so that it repeats nothing.
        writable = writable and await self.save()
        await asyncio.gather(*map(self._tell, self._channels))
        if writable:
            await self.save()

    def _start(self, problems: dict[str, Problem]) -> dict[str, Incident]:
        now = self._clock.now()
        self._known = [each for each in self._known if abs((each.ended_at or now) - now) < MEMORY]
        standing = {each.key: each for each in self._known if not each.ended_at}
        for key, problem in problems.items():
            self._away_since.pop(key, None)
            if key not in standing:
                standing[key] = incident = Incident.of(problem, now)
                self._known.append(incident)
                self._here_since[key] = self._clock.monotonic()
                self._announce(incident, "started")
            elif problem.critical and not (incident := standing[key]).critical:
                graver = Incident.of(problem, incident.started_at)
                vars(incident).update(vars(replace(graver, id=incident.id, owed=incident.owed)))
                self._announce(incident, "started")
        return standing

    def _end(self, problems: dict[str, Problem], standing: dict[str, Incident]) -> None:
        now, elapsed = self._clock.now(), self._clock.monotonic()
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
                lasted = timedelta(seconds=elapsed - self._here_since.pop(key, elapsed))
                # It began by a clock that has been set back since.
                if incident.started_at > now:
                    incident.started_at = now - lasted
                incident.ended_at = now
                self._announce(incident, "ended")

    async def _give_notices(self, *, quietly: bool) -> None:
        """A notice is an incident that is told only once it has ended."""
        now = self._clock.now()
        try:
            async with self._database.read() as connection:
                untold = await connection.run_sync(outages.untold)
                leap = await connection.run_sync(leaps.doubt, now) if untold else None
            # While the date is in doubt, so is the length of the outage.
            if leap:
                return
            for outage in (each for each in untold if each.id not in self._told):
                if quietly and outage.end - outage.start <= outages.BRIEF:
                    self._told.add(outage.id)
                elif notice := await self._notice_of(outage, now=now):
                    self._told.add(outage.id)
                    # An incident is forgotten a day after its end, told or not.
                    ended_at = outage.end if now - outage.end < MEMORY / 24 else now
                    self._known.append(
                        incident := replace(Incident.of(notice, outage.start), ended_at=ended_at)
                    )
                    self._announce(incident, "ended")
        except Exception as error:
            log.warning("outage.not_told", error=describe_error(error))

    def _announce(self, incident: Incident, event: str) -> None:
        for name in self._channels:
            if incident.owed.setdefault(name, [])[-1:] != [event]:
                incident.owed[name].append(event)
        self._unsaved[incident.id] = incident
        if _is_notice(incident):
            log.warning("outage.notice", key=incident.key, summary=incident.summary)
            return
        alarm = log.critical if incident.critical else log.error
        write, name = (log.info, "alert.ended") if event == "ended" else (alarm, "alert.started")
        write(name, key=incident.key, summary=incident.summary, critical=incident.critical)

    async def _tell(self, name: str) -> None:
        owed = sorted((each for each in self._known if name in each.owed), key=lambda each: each.started_at)
        pressing = not self._failures[name] and any(
            each.key in _DATABASE and not each.ended_at for each in owed
        )
        if not owed or (self._clock.monotonic() < self._next_turn[name] and not pressing):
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
            if all(map(_is_notice, owed)):
                return
        doublings = max(self._failures[name] - 1, 0)
        self._next_turn[name] = self._clock.monotonic() + min(SPACING * 2**doublings, LONGEST_SPACING)

    async def save(self) -> bool:
        rows, told = [asdict(each) for each in self._unsaved.values()], [*self._told]

        def write(connection: sa.Connection) -> None:
            if rows:
                incidents.save(connection, rows)
            for outage in told:
                outages.mark_told(connection, outage)

        if rows or told:
            try:
                await self._database.transact(write)
            except Exception as error:
                log.warning("alert.not_recorded", error=describe_error(error))
                return False
            self._unsaved.clear()
            self._told.clear()
        return True


def _is_notice(incident: Incident) -> bool:
    return incident.key.startswith("outage:")
