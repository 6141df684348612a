"""The month: what each mentor earned and each mentee owes, and a corrected report sent again."""

from collections.abc import AsyncIterator
from datetime import date, timedelta
from functools import partial

from starlette.responses import Response, StreamingResponse

from mentoring.domain.audience import fate_of
from mentoring.domain.money import statement
from mentoring.domain.money.statement import Statement
from mentoring.domain.reports import sent_reports
from mentoring.domain.transaction import Transaction
from mentoring.web.office.forms import PAGE, Act, download, section, show
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit


def month_section(platform: Platform) -> Section:
    views = {"/month": _page, "/month/csv": _csv}
    return section(platform, "Month", views, {"/reports/{id}/resend": (_resend, None)})


async def _page(tx: Transaction, visit: Visit) -> Response:
    month = Statement.parse({"month": visit.text("month") or statement.month_of(tx.now)}).month
    side: statement.Side = "mentee" if visit.choice("by", ("mentor", "mentee")) == "mentee" else "mentor"
    closed, after = await statement.close(tx.scheduler, month, tx.now, "dashboard"), visit.number("after")
    people = await statement.people(tx.scheduler.database, month, side, after or 0, PAGE + 1)
    ids = list(dict.fromkeys(person.user_id for person in people))
    first_day, here = date.fromisoformat(f"{month}-01"), partial(visit.url, "/month", month=month, by=side)
    return show(
        visit,
        "month",
        month=month,
        name=f"{first_day:%B %Y}",
        previous=f"{first_day - timedelta(days=1):%Y-%m}",
        following=month < statement.month_of(tx.now) and f"{first_day + timedelta(days=31):%Y-%m}",
        closed=closed,
        side=side,
        totals=await statement.totals(tx.scheduler.database, month),
        people=[person for person in people if person.user_id not in ids[PAGE:]],
        first=after and here(),
        more=ids[PAGE:] and here(after=ids[PAGE - 1]),
    )


async def _csv(tx: Transaction, visit: Visit) -> Response:
    month = visit.text("month") or statement.month_of(tx.now)
    asked = Statement.parse({"month": month, "by": visit.text("by") or "session"})
    pieces = await statement.as_csv(tx.scheduler, asked, tx.now, "dashboard")

    async def marked() -> AsyncIterator[str]:
        # Without the byte order mark, Excel reads a downloaded file in the system's own encoding.
        yield "\ufeff"
        async for piece in pieces:
            yield piece

    return StreamingResponse(marked(), 200, download(asked.file_name), "text/csv")


async def _resend(act: Act) -> str:
    report = await act.do(sent_reports.resend, act.id)
    fate = await fate_of(act.tx, f"The corrected report for member {report.user_id}", report.user_id)
    return f"{fate} The next one leaves the correction out."
