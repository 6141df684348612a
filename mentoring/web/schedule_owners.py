"""Tells the dashboard which member and report each stored schedule is."""

import re
from collections.abc import Sequence

import sqlalchemy as sa

from mentoring.domain.reports.contents import schedule_ids, schedule_key
from mentoring.domain.search import MOST_WORDS, address_in, id_in, matching
from mentoring.domain.tables import report_schedules, users
from scheduler.dashboard import Owner
from scheduler.database import Database
from scheduler.database.sql import among, gathered

REPORTS = {"summary": "Summary", "upcoming_sessions": "Week ahead"}
"""As the member's page names them."""

_OWNED = report_schedules.join(users, users.c.id == report_schedules.c.user_id)
_ON_PAGE = (
    sa.select(report_schedules.c.id.label("number"), *report_schedules.c["report", "subscribed"])
    .add_columns(users.c.id, users.c.name, users.c.email, users.c.active, users.c.erased_at)
    .select_from(_OWNED)
    .where(among(report_schedules.c.id, "ids"))
)


class ScheduleOwners:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, keys: Sequence[str]) -> dict[str, Owner]:
        async with self._database.read() as connection:
            rows = await connection.execute(_ON_PAGE, {"ids": schedule_ids(keys)})
        owners = {}
        for row in rows:
            state = "erased" if row.erased_at else "" if row.active else "deactivated"
            detail = filter(
                None, ["" if row.erased_at else row.email, f"member\N{NO-BREAK SPACE}{row.id}", state]
            )
            report = REPORTS.get(row.report, row.report)
            owners[schedule_key(row.number)] = Owner(
                row.name,
                " · ".join(detail),
                report,
                f"/members/{row.id}",
                "" if row.subscribed else "Unsubscribed",
            )
        return owners

    async def search(self, text: str) -> list[str] | None:
        """Every word must fit. A member's id or whole address finds theirs, and nobody else's."""
        text = re.sub(r"(?i)\b(?:member|user|id)[ :#-]*(?=\d+(?!\S))", "", address_in(text))
        words = text.replace(",", " ").split()[:MOST_WORDS]
        query = sa.select(gathered(report_schedules.c.id)).select_from(_OWNED)
        personal = False
        async with self._database.read() as connection:
            for word in words:
                if re.fullmatch(r"[^@]+@.+", word):
                    member = await connection.scalar(
                        sa.select(users.c.id).where(users.c.email == word.lower())
                    )
                    begun = users.c.email.startswith(word.lower(), autoescape=True)
                    query, personal = query.where(users.c.id == member if member else begun), True
                else:
                    query = query.where(matching(word) | report_schedules.c.report.in_(_reports_named(word)))
                    personal |= id_in(word) is not None
            ids = await connection.scalar(query) if words else None
        return [schedule_key(id) for id in ids or ()] if ids or personal else None


def _reports_named(word: str) -> list[str]:
    """From four letters on, so that the start of a short name means no report."""
    return [
        report
        for report, title in REPORTS.items()
        if len(word) >= 4
        and any(
            each.startswith(word.lower()) for each in (report, *report.split("_"), *title.lower().split())
        )
    ]
