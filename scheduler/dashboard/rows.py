"""Rows of the ledger, with all that a table says of each."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from ..records import RunRecord
from ..store.queries.gaps import Tally, gaps_among
from ..store.queries.sequels import Sequel, as_runs, sequels
from .section import Visit

COUNTED_IN_A_LIST = 200
"""Ticks of each gap. The gap's own page counts as many as a backfill takes."""


class Row(NamedTuple):
    run: RunRecord
    sequel: Sequel
    gap: Tally | None


async def rows_of(
    visit: Visit, records: Sequence[RunRecord], *, fold: bool = True, ticks: int = COUNTED_IN_A_LIST
) -> list[Row]:
    """With `fold`, a run that has gone on after crashes is one row."""
    if not records:
        return []
    async with visit.scheduler.reading() as connection:
        found, gaps = await connection.run_sync(lambda on: (sequels(on, records), gaps_among(on, records)))
    tallies = (
        await asyncio.to_thread(lambda: {id: gap.tally(ticks) for id, gap in gaps.items()}) if gaps else {}
    )
    shown = as_runs(records, found) if fold else records
    return [Row(run, found.get(run.id, Sequel(False, 0, None)), tallies.get(run.id)) for run in shown]
