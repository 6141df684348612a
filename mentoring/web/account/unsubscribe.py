"""One-click unsubscribe (RFC 8058). Only a POST acts, because mail scanners open links."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mentoring.domain.accounts import users
from mentoring.domain.refusals import Conflict, NotFound
from mentoring.domain.reports import schedules, unsubscribe
from mentoring.domain.transaction import Actor, Transaction
from mentoring.transactions import read, write
from mentoring.web.account.look import look
from mentoring.web.account.visit import outage_page
from mentoring.wiring import Platform
from scheduler.database import UNAVAILABLE


def unsubscribe_route(platform: Platform) -> Route:
    settings = platform.context.settings

    def page(status: int = 200, **data: object) -> Response:
        return look().page(
            "unsubscribe.html",
            status,
            **{
                "damaged": False,
                "schedule": None,
                "monday": None,
                "monday_too": False,
                "no_monday_mail": False,
            }
            | data,
        )

    async def serve(request: Request) -> Response:
        try:
            user_id, report = unsubscribe.verify(settings, request.query_params.get("token", ""))
        except NotFound:
            return page(404, damaged=True)
        try:
            if request.method == "POST":
                async with write(platform, Actor(user_id)) as tx:
                    await _switch_off(tx, user_id, report)
            async with read(platform, Actor(user_id)) as tx:
                user = await users.get(tx, user_id)
                if not isinstance(report, int):
                    return page(enabled=user.monday_mail if report else user.weekly_report, monday=report)
                schedule = await schedules.get(tx, report)
                return page(
                    enabled=schedule.subscribed,
                    schedule=schedule,
                    monday_too=await schedules.holds_back_monday_mail(tx, report),
                    no_monday_mail=not user.monday_mail,
                )
        except (NotFound, Conflict):
            # A report that has been deleted since, or whose member was erased, sends nothing either.
            return page(enabled=False)
        except UNAVAILABLE as error:
            return outage_page(error)

    return Route(unsubscribe.PATH, serve, methods=["GET", "POST"])


async def _switch_off(tx: Transaction, user_id: int, report: unsubscribe.Report) -> None:
    if report is None:
        await users.update(tx, user_id, users.UserChange(weekly_report=False))
    elif report == unsubscribe.MONDAY:
        await users.update(tx, user_id, users.UserChange(monday_mail=False))
    else:
        await schedules.update(tx, report, schedules.ScheduleChange(enabled=False))
