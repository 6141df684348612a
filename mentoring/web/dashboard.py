"""The scheduler's dashboard and /metrics, with mail and the back office added."""

import sys
from dataclasses import replace

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from mentoring.mail.tables import Status, messages
from mentoring.web.mail_pages import mail_section
from mentoring.web.office import action_recorder, office_sections
from mentoring.web.schedule_owners import ScheduleOwners
from mentoring.wiring import Platform
from scheduler.dashboard import Dashboard
from scheduler.metrics import Gauge, metrics_route


def dashboard_routes(platform: Platform) -> list[BaseRoute]:
    async def mail_gauges() -> list[Gauge]:
        async with platform.context.database.read() as connection:
            rows = await connection.execute(sa.select(messages.c.status, sa.func.count()).group_by("status"))
        counts = {(str(status),): 0 for status in Status} | {(status,): count for status, count in rows}
        return [Gauge("mentoring_mail_messages", "Messages in the mail log.", ["status"], counts)]

    sections = [mail_section(platform), *office_sections(platform)]
    dashboard = Dashboard(
        platform.scheduler,
        platform.admin_token,
        sections=[replace(section, group="Back office") for section in sections],
        on_action=action_recorder(platform),
        owners=ScheduleOwners(platform.context.database),
        title="Mentoring",
    )
    return [
        Route("/scheduler", _add_slash),
        # It bounds each form itself, and reads an upload only from an operator who is signed in.
        Mount("/scheduler", dashboard, max_body_size=sys.maxsize),
        metrics_route(platform.scheduler, [platform.admin_token, platform.watchdog_token], [mail_gauges]),
    ]


async def _add_slash(request: Request) -> Response:
    """Starlette's own redirect names a scheme, which is `http` behind a TLS proxy that is not trusted."""
    return RedirectResponse("scheduler/")
