"""The operators' log: its page, and the entries of the dashboard's other sections."""

from collections.abc import Awaitable, Callable
from typing import get_args

from starlette.responses import Response

from mentoring.domain import finding, operations
from mentoring.domain.transaction import Transaction
from mentoring.transactions import write
from mentoring.web.office.forms import PAGE, TEMPLATES, section, show
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit

WAYS = get_args(get_args(operations.Via)[0])


def log_section(platform: Platform) -> Section:
    return section(platform, "Log", {"/log": _page}, {})


def action_recorder(platform: Platform) -> Callable[[Visit, str], Awaitable[None]]:
    """For the dashboard's `on_action`. The office's own actions are recorded with the change itself."""

    async def record(visit: Visit, result: str) -> None:
        if visit.section and visit.section.templates == TEMPLATES:
            return
        request = visit.request
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        words = [word for word in path.split("/") if word and word not in request.path_params.values()]
        area = [] if words[0] == "mail" else ["scheduler"]
        async with write(platform) as tx:
            await operations.record(tx, "dashboard", ".".join(area + words), detail=result)

    return record


async def _page(tx: Transaction, visit: Visit) -> Response:
    subject = visit.text("subject")
    filters, before = {"via": visit.choice("via", WAYS), "subject": subject}, visit.number("before")
    found = await operations.latest(tx, PAGE + 1, before, **filters)
    return show(
        visit,
        "log",
        operations=found[:PAGE],
        names=await _names(tx, found),
        filters=filters,
        ways=WAYS,
        first=before is not None and visit.url("/log", **filters),
        more=found[PAGE:] and visit.url("/log", **filters, before=found[PAGE - 1].id),
    )


async def _names(tx: Transaction, found: list[operations.Operation]) -> dict[str, str]:
    """Of today, by subject. The log itself holds none."""
    ids = (int(each.subject.split()[1]) for each in found if each.subject.startswith("member "))
    return {f"member {id}": name for id, name in (await finding.names(tx, ids)).items()}
