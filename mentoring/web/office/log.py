"""The operators' log: its page, and the entries of the dashboard's other sections."""

from pathlib import Path
from typing import get_args

from starlette.responses import Response

from mentoring.domain import operations
from mentoring.transactions import read
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit

PAGE = 50
WAYS = get_args(get_args(operations.Via)[0])


def log_section(platform: Platform) -> Section:
    async def page(visit: Visit) -> Response:
        filters = {"via": visit.choice("via", WAYS), "subject": visit.text("subject").lower()}
        before = visit.number("before")
        async with read(platform) as tx:
            found = await operations.latest(tx, PAGE + 1, before, **filters)
        return visit.page(
            "office_log.html",
            operations=found[:PAGE],
            filters=filters,
            ways=WAYS,
            first=before is not None and visit.url("/log", **filters),
            more=found[PAGE:] and visit.url("/log", **filters, before=found[PAGE - 1].id),
        )

    return Section("Log", {"/log": page}, templates=Path(__file__).parent / "templates")
