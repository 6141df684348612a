"""Who gets a process's free slots: the higher priority first, and at equal priority each job in turn."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import count
from typing import TypeVar

import sqlalchemy as sa

from ..declaration import Job
from ..store.runs import lanes
from ..store.runs.attempts import Claim
from ..store.runs.claims import Claims
from ..store.runs.lanes import Lane
from ..store.tables import BACKFILL, DEFAULT

MOST_STARTS = 500
"""From one queue in one cycle, which bounds how long other writers wait for it."""
MOST_SET_ASIDE = 1_000

T = TypeVar("T", bound=Iterable[Claim])


class Slots(dict[str, int]):
    """How many more runs a process can start, by queue. A queue that is not here shares the default's."""

    def pool(self, queue: str) -> str:
        return queue if queue in self else DEFAULT

    def free(self, queue: str) -> int:
        return max(self[self.pool(queue)], 0)

    def take(self, claims: T) -> T:
        for claim in claims:
            self[claim.queue if claim.queue in self else DEFAULT] -= 1
        return claims


class Turns:
    def __init__(self, jobs: Mapping[str, Job]) -> None:
        self._jobs = jobs
        self.waiting: dict[Lane, bool] = {}
        """The lanes that are known to have runs which could start, and whether those are in parts."""
        self.barred: Collection[str] = ()
        """The jobs that get no slot for now."""
        self._served: dict[str, int] = {}
        self._turn = count(1)
        self._last_part: dict[Lane, str] = {}

    def wait_for(self, slots: Slots, queue: str) -> bool:
        """Whether any runs already wait for this queue's slots."""
        return any(slots.pool(lane.queue) == slots.pool(queue) for lane in self.waiting)

    def next(self, among: Iterable[Lane], slots: Slots) -> tuple[Lane, int] | None:
        """Whose turn it is, and its share of the free slots."""
        if not (able := [lane for lane in among if slots.free(lane.queue) and lane.job not in self.barred]):
            return None
        lane = min(able, key=lambda lane: (-lane.priority, self._served.get(lane.job, 0)))
        pool = slots.pool(lane.queue)
        equals = sum(each.priority == lane.priority and slots.pool(each.queue) == pool for each in able)
        self._served[lane.job] = next(self._turn)
        return lane, -(-slots.free(pool) // equals)

    def take(
        self, connection: sa.Connection, now: datetime, claims: Claims, slots: Slots, *, announce: bool
    ) -> tuple[list[Claim], list[Claim], bool]:
        """The runs that were claimed and announced, and whether another cycle would find more to do."""
        started: list[Claim] = []
        announced: list[Claim] = []
        if announce:
            slots = Slots({DEFAULT: MOST_STARTS, BACKFILL: slots.free(BACKFILL)})
        while claims.set_aside < MOST_SET_ASIDE and (turn := self.next(self.waiting, slots)):
            lane, share = turn
            hand_over = announce and lane.queue != BACKFILL
            # The more runs have had to be set aside, the more are looked at.
            found = self._up_next(connection, now, lane, min(share + 3 * claims.set_aside, MOST_STARTS))
            before = claims.set_aside
            admitted = slots.take(claims.admit(found, share, announce=hand_over))
            (announced if hand_over else started).extend(admitted)
            if len(admitted) + claims.set_aside - before < len(found):
                self.waiting.setdefault(lane, False)
            if admitted or found:
                self._last_part[lane] = (admitted or found)[-1].part
        full = max(len(started), len(announced)) >= MOST_STARTS
        return started, announced, full or claims.set_aside >= MOST_SET_ASIDE

    def _up_next(self, connection: sa.Connection, now: datetime, lane: Lane, most: int) -> list[Claim]:
        """Forgets a lane that has no more than these."""
        job = self._jobs[lane.job]
        if parted := job.per or self.waiting[lane]:
            found = lanes.by_turns(connection, now, lane, job, most, self._last_part.get(lane, ""))
        else:
            found = lanes.oldest(connection, now, lane, most)
        if len(found) < (1 if parted else most):
            del self.waiting[lane]
        return found
