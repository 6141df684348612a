"""The reports that counted a bill, kept so that one can be sent again after a correction."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import Field

from mentoring.domain.accounts.users import User
from mentoring.domain.fields import Id, Record
from mentoring.domain.refusals import Conflict, NotFound
from mentoring.domain.reports import schedules, unsubscribe
from mentoring.domain.reports.contents import CORRECTIONS, CORRECTIONS_COUNTED, Figures, as_data, report_key
from mentoring.domain.tables import (
    entries,
    report_schedules,
    reported,
    reports,
    unreported_corrections,
    users,
)
from mentoring.domain.transaction import Page, Transaction, locked, owned_by


class SentReport(Record):
    id: int
    user_id: int
    schedule_id: int | None = Field(description="Null for the weekly report.")
    since: datetime
    until: datetime
    figures: Figures
    revision: int = Field(description="How often it was sent again.")
    outdated: bool = Field(False, description="One of its bills has a correction that no report has counted.")
    wanted: bool = Field(
        True,
        exclude=True,
        description="False for an outdated one whose reader is deactivated or has stopped it.",
    )


class SentReportPage(Page):
    user_id: Id | None = None


_waiting = sa.select(entries.c.id).where(
    unreported_corrections.c.report_key == reported.c.report_key,
    unreported_corrections.c.entry_id == entries.c.id,
    entries.c.session_id == reported.c.session_id,
)
_SHOWN = sa.select(reports, _waiting.where(reported.c.report_id == reports.c.id).exists().label("outdated"))


async def listing(tx: Transaction, page: SentReportPage) -> list[SentReport]:
    """List the weekly reports and summaries that counted a bill."""
    query = _SHOWN.where(*(owned_by(reports, id) for id in (page.user_id, tx.actor.user_id)))
    query = query.where(reports.c.id > (page.after or 0)).order_by(reports.c.id)
    return await _all(tx, query.limit(page.limit))


async def latest(tx: Transaction, user_id: int, limit: int = 10) -> list[SentReport]:
    """Newest first."""
    query = _SHOWN.where(reports.c.user_id == user_id, owned_by(reports, tx.actor.user_id))
    return await _all(tx, query.order_by(reports.c.id.desc()).limit(limit))


async def of_session(tx: Transaction, session_id: int) -> list[SentReport]:
    """Those that counted this session's bill."""
    ids = sa.select(reported.c.report_id).where(reported.c.session_id == session_id)
    query = _SHOWN.where(reports.c.id.in_(ids), owned_by(reports, tx.actor.user_id))
    return await _all(tx, query.order_by(reports.c.id))


async def resend(tx: Transaction, id: int) -> SentReport:
    """Send a report again with its bills' corrections, which the next report then leaves out."""
    report = await tx.get(SentReport, reports, id, lock=True)
    user = await _reader(tx, report)
    key = report_key(user.id, report.schedule_id)
    its = CORRECTIONS[user.role].where(
        entries.c.session_id.in_(sa.select(reported.c.session_id).where(reported.c.report_id == id))
    )
    corrections = (await tx.connection.execute(its, {"key": key})).all()
    if not corrections:
        raise Conflict(
            f"report {id} has no correction that is yet to be reported; correct one of its sessions first, "
            "or resend its mail as it was from the mail log"
        )
    await tx.connection.execute(CORRECTIONS_COUNTED, {"key": key, "ids": [each.id for each in corrections]})
    figures = report.figures.corrected_by(corrections).model_dump()
    report = await tx.update(SentReport, reports, id, figures=figures, revision=report.revision + 1)
    data = report.model_dump(include={"since", "until", "schedule_id"}) | figures
    message = user.message(
        f"report_corrected:{id}:{report.revision}",
        "report_corrected",
        data | {"role": user.role, "corrections": as_data(corrections)},
        topic=key,
        unsubscribe_url=unsubscribe.link(tx.settings, user.id, report.schedule_id),
    )
    await tx.outbox.add(tx.connection, message)
    return report


async def _reader(tx: Transaction, report: SentReport) -> User:
    """Takes the lock that the report's job and its switch take, and refuses if it is no longer wanted."""
    user = await tx.get(User, users, report.user_id, lock=not report.schedule_id)
    if id := report.schedule_id:
        await tx.connection.execute(locked(sa.select(report_schedules.c.id).filter_by(id=id)))
    if not user.active:
        raise Conflict(f"member {user.id} is deactivated, and is sent no reports")
    if not await _is_on(tx, report, user):
        raise Conflict(
            f"member {user.id} has switched this report off or deleted it, so it is not sent again"
        )
    return user


async def _all(tx: Transaction, query: sa.Select[*tuple[Any, ...]]) -> list[SentReport]:
    found = await tx.all(SentReport, query)
    for place, report in enumerate(found):
        if report.outdated:
            user = await tx.get(User, users, report.user_id)
            found[place] = report.model_copy(
                update={"wanted": user.active and await _is_on(tx, report, user)}
            )
    return found


async def _is_on(tx: Transaction, report: SentReport, user: User) -> bool:
    if not report.schedule_id:
        return user.weekly_report
    try:
        return (await schedules.get(tx, report.schedule_id)).enabled
    except NotFound:
        return False
