"""Checks all of a file's rows, and only then stores any."""

from typing import Any

from mentoring.domain import operations
from mentoring.importing import members, sessions
from mentoring.importing.faults import BadRows
from mentoring.importing.options import Options
from mentoring.importing.outcome import Outcome
from mentoring.importing.rows import Reading
from mentoring.transactions import Host, write


async def import_rows(host: Host, reading: Reading, options: Options, via: operations.Via) -> Outcome:
    kind: Any = members if options.kind == "members" else sessions
    planned = await kind.plan(host, reading, options)
    if reading.faults:
        raise BadRows(reading.faults)
    outcome = Outcome(options, planned, reading.notes)
    if not options.dry_run:
        # Before the rows, so that an import which is cut short is in the log too.
        async with write(host) as tx:
            detail = outcome.tally(done=False) + (", with mail" if options.mail else "")
            await operations.record(tx, via, f"import.{options.kind}", detail=detail)
        await kind.carry_out(host, planned, options)
    return outcome
