"""`mentoring reports …`"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mentoring.cli.members import Member
from mentoring.cli.office import AsJson, Id, Limit, do, group, in_transaction, show

if TYPE_CHECKING:
    from mentoring.domain.reports.sent_reports import SentReport
    from mentoring.domain.transaction import Transaction

app = group("Send a corrected report again.")


@app.command()
def find(member: Member, limit: Limit = 50, as_json: AsJson = False) -> None:
    """List the reports that counted a bill, newest first. An outdated one can be sent again."""
    from mentoring.domain import finding
    from mentoring.domain.reports import sent_reports

    async def work(tx: Transaction) -> list[SentReport]:
        return await sent_reports.latest(tx, (await finding.member(tx, member)).id, limit)

    _show(in_transaction(work, writing=False), as_json)


@app.command()
def resend(id: Id, as_json: AsJson = False) -> None:
    """Send a report again with its bills' corrections, which the next report then leaves out."""
    from mentoring.domain.reports import sent_reports

    _show([in_transaction(lambda tx: do(tx, sent_reports.resend, id))], as_json)


def _show(reports: Sequence[SentReport], as_json: bool) -> None:
    show(reports, "id user_id schedule_id since until revision outdated", as_json)
