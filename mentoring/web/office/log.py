"""The operators' log: its page, and the entries of the dashboard's other sections."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import get_args

from starlette.responses import Response

from mentoring.domain import operations
from mentoring.transactions import read, write
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit

PAGE = 50
TEMPLATES = Path(__file__).parent / "templates"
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

    return Section("Log", {"/log": page}, templates=TEMPLATES)


def action_recorder(platform: Platform) -> Callable[[Visit, str], Awaitable[None]]:
    """For the dashboard's `on_action`. The office's own actions are recorded with the change itself."""

    async def record(visit: Visit, result: str) -> None:
        if visit.section and visit.section.templates == TEMPLATES:
            return
        path = visit.request.scope["path"].removeprefix(visit.request.scope.get("root_path", ""))
        words = [word for word in path.split("/") if word and word not in visit.request.path_params.values()]
        area = [] if words[0] == "mail" else ["scheduler"]
        async with write(platform) as tx:
            await operations.record(tx, "dashboard", ".".join(area + words), detail=result)

    return record
