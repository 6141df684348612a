"""One shift's incidents. They are written behind, so that alerts outlast the database.

All programs on a database share its incidents. The leader of a duty starts and ends those that it finds,
and the leader of a channel tells that channel of them all.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta

import sqlalchemy as sa

from ..channels import Channel
from ..clock import Clock
from ..database import Database
from ..errors import describe_error
from ..log import log
from ..problem import Problem
from ..records import Row
from ..store.cluster import duties, incidents, leaps, outages
from ..store.cluster.incidents import Incident, key_of
from .telling import DATABASE, MEMORY, Teller, is_notice, is_recent
from .verdict import CHECK_TIMEOUT, OWN, Findings

CALM = (0, 300, 1200, 7200)
"""Seconds that a problem must stay away to end its first, second, third and any later incident of a day."""
LOSSES = "outage notices"
"""The duty of a process that can say what else an outage cost."""

Examine = Callable[[], Awaitable[Findings]]


def duty_of_job(name: str) -> str:
    """Only a process that has a job knows whether it is critical, and sees all its problems."""
    return f"job {name}"


class Watch:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        examine: Examine,
        notice_of: Callable[..., Awaitable[Problem | None]],
        channels: Mapping[str, Channel],
    ) -> None:
        self._database, self._clock, self._examine, self._notice_of = database, clock, examine, notice_of
        self._channels = channels
        self._leads: frozenset[str] = frozenset()
        self._duties: dict[str, Row] = {}
        self._tellers: dict[str, Teller] = {}
        self._known: list[Incident] = []
        self._unsaved: dict[str, Incident] = {}
        self._told: set[int] = set()
        """Outages whose rows still say that a notice is owed."""
        self._lost = False
        self._here_since: dict[str, float] = {}
        self._away_since: dict[str, float] = {}

    async def look(self, leads: frozenset[str], *, early: bool = False) -> None:
        """An `early` look ends nothing, and passes over what a process that has just started may yet mend."""
        found = (await self._examine()).by_check
        keys = {key_of(problem) for problems in found.values() for problem in problems}
        was_lost, self._lost = self._lost, "database" in keys
        # The database may have come back since the last write was tried.
        if was_lost and "database-unwritable" in keys:
            return
        if not self._lost:
            await self._catch_up(leads)
        self._start(found, {"clock-ahead", *DATABASE} if early and "crash-loop" not in keys else keys)
        if not early and not self._lost:
            self._end(found, keys)
        writable = not DATABASE & keys
        if writable and (LOSSES if self._is_led(LOSSES) else OWN) in self._leads:
            await self._give_notices(quietly="crash-loop" in keys)
        # Saved before it is sent, so that a crash loses nothing, and after, so that it repeats nothing.
        news = bool(self._unsaved)
        if (writable := writable and await self.save()) and news:
            await self._catch_up(leads)
        await asyncio.gather(*(teller.tell(self._known) for teller in self._tellers.values()))
        if writable:
            await self.save()

    async def recall(self, leads: frozenset[str]) -> None:
        """Read what other processes, and earlier leaders, have recorded."""
        now = self._clock.now()
        async with self._database.read() as connection:
            self._duties = await connection.run_sync(duties.load)
            stored = await connection.run_sync(incidents.load, now - MEMORY)
        merged = {each.id: each for each in stored} | self._unsaved
        known = [each for each in merged.values() if is_recent(each, now)]
        known.sort(key=lambda each: (each.started_at, each.key))
        self._leads = leads
        self._tellers = {
            duty: self._tellers.get(duty) or Teller(self._clock, channel)
            for duty, channel in self._channels.items()
            if duty in leads
        }
        for duty, teller in self._tellers.items():
            teller.recall(duty, self._duties, known)
        # Each program tells its own channels of a database that is away, since no other can hear of it.
        heard = {incident for teller in self._tellers.values() for incident in teller.begun}
        self._known = [
            each for each in known if each.key not in DATABASE or each.duty in leads or each.id in heard
        ]

    async def _catch_up(self, leads: frozenset[str]) -> None:
        with suppress(Exception):
            async with asyncio.timeout(CHECK_TIMEOUT):
                await self.recall(leads)

    def _is_led(self, duty: str) -> bool:
        return duty in self._leads or (duty in self._duties and self._duties[duty].process is not None)

    def _duty_for(self, problem: Problem, check: str) -> str:
        if problem.key in DATABASE:
            return min(self._tellers, default=OWN)
        its_job = duty_of_job(str(problem.job))
        return its_job if check == OWN and problem.job and self._is_led(its_job) else check

    def _start(self, found: Mapping[str, list[Problem]], keys: set[str]) -> None:
        standing = {each.key: each for each in self._known if not each.ended_at}
        for check, problem in ((check, each) for check, problems in found.items() for each in problems):
            key, duty = key_of(problem), self._duty_for(problem, check)
            self._away_since.pop(key, None)
            if key not in keys or duty not in self._leads:
                continue
            if not (incident := standing.get(key)):
                standing[key] = incident = Incident.of(problem, self._clock.now(), duty)
                self._known.append(incident)
                self._here_since[key] = self._clock.monotonic()
                self._announce(incident)
            elif problem.critical and not incident.critical:
                graver = Incident.of(problem, incident.started_at, duty)
                vars(incident).update(vars(replace(graver, id=incident.id)))
                self._announce(incident)
            elif duty != OWN and (incident.duty == OWN or not self._is_led(incident.duty)):
                incident.duty, self._unsaved[incident.id] = duty, incident

    def _end(self, found: Mapping[str, list[Problem]], keys: set[str]) -> None:
        now, elapsed = self._clock.now(), self._clock.monotonic()
        # What a check that fails had found may be out of sight rather than over.
        blind = {
            duty for duty, its in found.items() if any(key_of(it).startswith("check-failed:") for it in its)
        }
        for key, incident in {each.key: each for each in self._known if not each.ended_at}.items():
            check = incident.duty if incident.duty in found else OWN
            if key in keys or (check in blind and key not in DATABASE):
                continue
            if incident.duty in self._leads or (key in DATABASE and not self._is_led(incident.duty)):
                calm = CALM[min(sum(each.key == key for each in self._known), len(CALM)) - 1]
            elif OWN in self._leads and self._is_abandoned(incident.duty):
                # After a long outage, the program that has the duty may be about to start.
                calm = CALM[1]
            else:
                self._away_since.pop(key, None)
                continue
            if elapsed - self._away_since.setdefault(key, elapsed) >= calm:
                del self._away_since[key]
                lasted = timedelta(seconds=elapsed - self._here_since.pop(key, elapsed))
                # It began by a clock that has been set back since.
                if incident.started_at > now:
                    incident.started_at = now - lasted
                incident.ended_at = now
                self._announce(incident)

    def _is_abandoned(self, duty: str) -> bool:
        """For a day no process has had it, so its check or job was removed rather than stopped."""
        left_at = self._duties[duty].left_at if duty in self._duties else None
        return not self._is_led(duty) and (left_at is None or self._clock.now() - left_at > MEMORY)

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
                    incident = replace(
                        Incident.of(notice, outage.start, OWN), id=notice.key, ended_at=ended_at
                    )
                    self._known.append(incident)
                    self._announce(incident)
        except Exception as error:
            log.warning("outage.not_told", error=describe_error(error))

    def _announce(self, incident: Incident) -> None:
        self._unsaved[incident.id] = incident
        if is_notice(incident):
            log.warning("outage.notice", key=incident.key, summary=incident.summary)
            return
        alarm = log.critical if incident.critical else log.error
        write, name = (log.info, "alert.ended") if incident.ended_at else (alarm, "alert.started")
        write(name, key=incident.key, summary=incident.summary, critical=incident.critical)

    async def save(self) -> bool:
        rows, told = [asdict(each) for each in self._unsaved.values()], [*self._told]
        tellers = {duty: teller for duty, teller in self._tellers.items() if teller.unsaved}

        def write(connection: sa.Connection) -> None:
            incidents.save(connection, rows)
            for duty, teller in sorted(tellers.items()):
                duties.keep_state(connection, duty, teller.told)
            for outage in told:
                outages.mark_told(connection, outage)

        if rows or told or tellers:
            try:
                await self._database.transact(write)
            except Exception as error:
                log.warning("alert.not_recorded", error=describe_error(error))
                return False
            self._unsaved.clear()
            self._told.clear()
            for teller in tellers.values():
                teller.unsaved = False
        return True
