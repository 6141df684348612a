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
    if options.dry_run:
        return outcome
    mail = ", with mail" if options.mail else ""
    # Before the rows, so that an import which is cut short is in the log too.
    async with write(host) as tx:
        detail = f"Not finished: it began with {outcome.tally(done=False)}{mail}"
        entry = await operations.record(tx, via, f"import.{options.kind}", detail=detail)
    stored = await kind.carry_out(host, planned, options, via)
    # The rest came in meanwhile, as by a second import of the file.
    done = [
        row._replace(action="unchanged") if row.action == "add" and row.line not in stored else row
        for row in planned
    ]
    outcome = Outcome(options, done, reading.notes)
    async with write(host) as tx:
        await operations.conclude(tx, entry, outcome.tally(done=True) + mail)
    return outcome
