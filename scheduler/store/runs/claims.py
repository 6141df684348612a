"""The one claim. Of the runs that are up next, each starts, is blocked, or is ended as no longer due."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

import sqlalchemy as sa

from ...database import from_micros, micros
from ...database.prepared import Prepared
from ...declaration import Job
from ...log import log
from ...timing import too_late
from ..tables import BACKFILL, DECLARED, READY
from . import pauses, permits
from .attempts import CLAIM, STILL_WANTED, Claim, as_claims, call_off, give_way

_START = Prepared(
    "UPDATE OR FAIL scheduler_runs SET status = 'running', process = :me, blocked_by = NULL, started_at = "
    "coalesce(started_at, :now), resumed_at = CASE WHEN started_at > 0 THEN CAST(:now AS bigint) END "
    "WHERE id IN :runs"
)
_BLOCK = Prepared(
    "UPDATE scheduler_runs SET blocked_by = name FROM unnest(CAST(:name AS text[]), CAST(:run AS "
    "bigint[])) AS "
    "blocked(name, run) WHERE id = run",
    sqlite="UPDATE scheduler_runs SET blocked_by = :name WHERE id = :run",
)
_HELD_BY = Prepared(f"SELECT {CLAIM} FROM scheduler_runs WHERE status = 'running' AND process = :process")
_ANNOUNCED = Prepared(f"SELECT {CLAIM} FROM scheduler_runs WHERE blocked_by = '{permits.WORKER}' ORDER BY id")
_DUE = Prepared(
    f"SELECT {CLAIM} FROM scheduler_runs WHERE {READY} AND ready_at <= :now AND queue <> '{BACKFILL}'"
)


class Claims:
    """One transaction's. Its caller has locked the runs."""

    def __init__(
        self,
        connection: sa.Connection,
        process: str,
        now: datetime,
        jobs: Mapping[str, Job],
        believed: tuple[datetime, datetime] | None,
    ) -> None:
        """While the date is in doubt, `believed` has the last heartbeat and the latest date that would do."""
        self._connection, self._me, self._now, self._jobs = connection, process, now, jobs
        self._believed = believed and (micros(believed[0]), micros(believed[1]))
        self.to_wake: set[str] = set()
        """Names whose blocked runs may be free to go, though no permit was released."""
        self.timed: list[tuple[str, int, float]] = []
        """The permits of rates that were taken: each one's name, slot and seconds."""
        self.set_aside = 0

    def admit(self, found: Sequence[Claim], most: int, *, announce: bool = False) -> list[Claim]:
        """Start up to so many, or hand them to a transport, whose worker will claim them in the same way."""
        admitted: list[Claim] = [*found[:most]]
        taken: list[permits.Permit] = []
        jobs = [self._jobs[name] for name in {claim.job for claim in found}]
        if (
            self._believed
            or any(job.limit or job.rate or job.catch_up is not None for job in jobs)
            or any(claim.lock for claim in found)
        ):
            admitted, taken = self._share_out(self._still_due(found), most)
        if admitted and announce:
            block(self._connection, permits.WORKER, admitted)
        elif admitted:
            _START(self._connection, me=self._me, now=self._now, runs=[claim.id for claim in admitted])
            permits.take(self._connection, self._now, taken)
            self.timed += [(name, slot, seconds) for name, slot, _, seconds in taken if seconds]
        return admitted

    def _still_due(self, found: Sequence[Claim]) -> list[Claim]:
        connection, now, jobs = self._connection, self._now, self._jobs
        leapt = [claim for claim in found if self._due_by_a_leap(claim)]
        block(connection, permits.DATE, leapt)
        # The lanes of paused jobs are passed over, but for the one that has what a person has asked for.
        resumed = [claim for claim in found if claim.used_ms is not None and claim.queue == DECLARED]
        paused = pauses.paused(connection, {claim.job for claim in resumed})
        block(connection, permits.PAUSE, held := [claim for claim in resumed if claim.job in paused])
        out = {claim.id for claim in leapt + held}
        found = [claim for claim in found if claim.id not in out]
        if late := [claim for claim in found if self._too_late(claim)]:
            why, runs = "It waited for longer than its job's catch_up.", [claim.id for claim in late]
            out.update(call_off(connection, now, "missed", why, "id IN :runs", runs=runs))
        for claim in late:
            log.warning("tick.missed", **claim.for_log, schedule=claim.name, last_tick=claim.for_log["tick"])
        if retries := [claim.id for claim in found if claim.attempt > 1 and _is_fresh(claim)]:
            why, which = (
                "Its schedule was paused, replaced or deleted.",
                f"id IN :runs AND NOT {STILL_WANTED}",
            )
            out.update(call_off(connection, now, "skipped", why, which, runs=retries))
        # On PostgreSQL a retry and a newer run may each have been queued without seeing the other.
        if locks := {
            each.lock for each in found if each.lock and permits.gives_way(each.lock, jobs[each.job])
        }:
            out.update(give_way(connection, now, locks))
        for claim in found if out else ():
            if claim.id in out:
                self.to_wake.update(name for name, _, _ in self._needs(claim))
        self.set_aside += len(out)
        return [claim for claim in found if claim.id not in out]

    def _share_out(self, found: Sequence[Claim], most: int) -> tuple[list[Claim], list[permits.Permit]]:
        connection = self._connection
        needs = [self._needs(claim) for claim in found]
        names = {name for each in needs for name, _, _ in each}
        contested = permits.contested(connection, names)
        held = permits.held(connection, names)
        first = permits.first_in_line(connection, {claim.lock for claim in found if claim.lock})
        admitted: list[Claim] = []
        taken: list[permits.Permit] = []
        blocked = []
        for claim, needed in zip(found, needs, strict=True):
            for name, capacity, _ in needed:
                if name in contested or held[name][0] >= capacity or first.get(name, claim.id) != claim.id:
                    blocked.append((name, claim.id))
                    break
            else:
                if len(admitted) < most:
                    admitted.append(claim)
                    for name, _, seconds in needed:
                        taken.append((name, held[name][1], claim.id, seconds))
                        held[name] = [held[name][0] + 1, held[name][1] + 1]
        _BLOCK.many(connection, blocked)
        self.set_aside += len(blocked)
        self.to_wake |= contested
        return admitted, taken

    def _needs(self, claim: Claim) -> list[tuple[str, int, float | None]]:
        counted = permits.counted(self._jobs[claim.job], claim)
        return [(claim.lock, 1, None), *counted] if claim.lock else counted

    def _too_late(self, claim: Claim) -> bool:
        catch_up = self._jobs[claim.job].catch_up
        first = catch_up is not None and claim.attempt == 1 and _is_fresh(claim)
        return first and too_late(from_micros(claim.ready_at), self._now, catch_up)

    def _due_by_a_leap(self, claim: Claim) -> bool:
        if not self._believed:
            return False
        last_beat, latest = self._believed
        return claim.created_at <= latest and claim.ready_at > max(claim.created_at, last_beat)


def _is_fresh(claim: Claim) -> bool:
    """What a person has asked for, or what has been at work before, is never dropped for having waited."""
    return not claim.requested and claim.used_ms is None


def block(connection: sa.Connection, name: str | None, claims: Collection[Claim]) -> None:
    _BLOCK.many(connection, [(name, claim.id) for claim in claims])


def held_by(connection: sa.Connection, process: str) -> list[Claim]:
    return as_claims(_HELD_BY(connection, process=process))


def announced(connection: sa.Connection, due_by: datetime | None) -> list[Claim]:
    """The runs that a transport should be holding. With `due_by`, also those that no server has seen yet."""
    return as_claims([*_ANNOUNCED(connection), *(_DUE(connection, now=due_by) if due_by else ())])
