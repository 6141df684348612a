"""The pages that ask before something is lost. Each is a GET of the path that then takes its form."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.responses import Response

from mentoring.domain import requests, sessions
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.audience import who_is_told
from mentoring.domain.money.billing import price
from mentoring.domain.refusals import Conflict, Refusal
from mentoring.domain.reports import schedules
from mentoring.domain.transaction import Transaction
from mentoring.transactions import read
from mentoring.web.account.history import people
from mentoring.web.account.home import may_change, show_home
from mentoring.web.account.typed import zone_of
from mentoring.web.account.visit import Show, Visit

Subject = Callable[[Transaction, Visit], Awaitable[dict[str, Any] | None]]
"""What a question is about, or None if the member can no longer do it."""


def _question(template: str, subject: Subject) -> Show:
    async def show(visit: Visit) -> Response:
        if visit.refusal:
            return await show_home(visit)
        try:
            async with read(visit.platform, visit.caller.member) as tx:
                user, values = await accounts.me(tx), await subject(tx, visit)
        except Refusal as refusal:
            visit.refusal = refusal
            return await show_home(visit)
        if values is None:
            return visit.lead_to(
                "", "That can no longer be done. This page shows how things stand now.", "warn"
            )
        return visit.page(template, **values, user=user, now=tx.now, zone=zone_of(user))

    return show


async def _request(tx: Transaction, visit: Visit) -> dict[str, Any] | None:
    request = await requests.get(tx, visit.id)
    tx.actor.must_be(request.mentor_id, "the mentor")
    if request.status != "pending":
        return None
    told = await who_is_told(tx, {request.mentee_id})
    return {"booking": request, "people": await people(tx, [request]), "told": told}


async def _session(tx: Transaction, visit: Visit) -> dict[str, Any] | None:
    session = await sessions.get(tx, visit.id)
    if not may_change(session, tx.actor.member_id, tx.now):
        return None
    return {
        "booking": session,
        "people": await people(tx, [session]),
        "told": await who_is_told(tx, session.both),
    }


async def _starting(tx: Transaction, visit: Visit) -> dict[str, Any] | None:
    session = await sessions.get(tx, visit.id)
    return (
        {"booking": session, "people": await people(tx, [session])} if session.status == "scheduled" else None
    )


async def _ending(tx: Transaction, visit: Visit) -> dict[str, Any] | None:
    session = await sessions.get(tx, visit.id)
    if session.status == "completed":
        raise Conflict().plainly("This session has already ended.")
    if session.status != "running":
        return None
    bill = {"minutes": session.minutes_so_far(tx.now), "price": price}
    return {"booking": session, "people": await people(tx, [session]), **bill}


async def _report(tx: Transaction, visit: Visit) -> dict[str, Any]:
    return {
        "schedule": await schedules.get(tx, visit.id),
        "monday_too": await schedules.holds_back_monday_mail(tx, visit.id),
    }


async def _account(tx: Transaction, visit: Visit) -> dict[str, Any]:
    return {}


ask_to_decline = _question("decline.html", _request)
ask_to_cancel = _question("cancel.html", _session)
ask_to_start = _question("start.html", _starting)
ask_to_end = _question("end.html", _ending)
ask_to_delete = _question("delete.html", _report)
ask_to_erase = _question("erase.html", _account)
