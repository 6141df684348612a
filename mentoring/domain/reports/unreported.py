"""How each bill and each correction comes to count in exactly one mail of each report.

Billing lists a session in `unreported`, once for each report that counts it, and the mail that counts it
takes it out. Comparing times alone would lose a bill that commits just after a report has read, or that is
dated by a clock which has stepped back.

A report counts a session's figures as they then stand. So a correction is listed, in
`unreported_corrections`, only for the reports that no longer have its session ahead of them.
"""

import sqlalchemy as sa

from mentoring.domain.accounts.users import weekly_key
from mentoring.domain.money.entries import Entry
from mentoring.domain.reports.contents import schedule_key
from mentoring.domain.tables import report_schedules, unreported, unreported_corrections
from mentoring.domain.transaction import Transaction


async def enter(tx: Transaction, entry: Entry) -> None:
    summaries = sa.select(report_schedules.c.id).where(
        report_schedules.c.user_id.in_([entry.mentor_id, entry.mentee_id]),
        report_schedules.c.report == "summary",
    )
    keys = [weekly_key(entry.mentor_id), *map(schedule_key, await tx.connection.scalars(summaries))]
    if entry.kind == "bill":
        rows = [{"report_key": key, "session_id": entry.session_id} for key in keys]
        await tx.connection.execute(unreported.insert(), rows)
        return
    # A report locks these rows before it reads the figures: it sees this entry's, or we see them gone.
    its = unreported.c.report_key.in_(keys) & (unreported.c.session_id == entry.session_id)
    ahead = set(await tx.connection.scalars(sa.select(unreported.c.report_key).where(its).with_for_update()))
    if entry.kind == "reversal":
        await tx.connection.execute(unreported.delete().where(its))
    if rows := [{"report_key": key, "entry_id": entry.id} for key in keys if key not in ahead]:
        await tx.connection.execute(unreported_corrections.insert(), rows)


async def clear(tx: Transaction, key: str) -> None:
    for table in (unreported, unreported_corrections):
        await tx.connection.execute(table.delete().where(table.c.report_key == key))
