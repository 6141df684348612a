"""Requests and sessions: finding them, one page for each, and what can be done to them."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, get_args

import sqlalchemy as sa
from starlette.responses import Response

from mentoring.domain import finding, operations, requests, sessions, tables
from mentoring.domain.bookings import Booking, parties
from mentoring.domain.money import entries
from mentoring.domain.refusals import Conflict
from mentoring.domain.reports import sent_reports
from mentoring.domain.transaction import Transaction
from mentoring.web.account.typed import zone_names
from mentoring.web.office import typed
from mentoring.web.office.forms import PAGE, Act, Step, View, id_of, section, show
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit

MOST_UNATTENDED = 10
HOW = ("mail", "quiet", "ask")


def sessions_section(platform: Platform) -> Section:
    session_button, request_button = (
        partial(_button, "session", _session),
        partial(_button, "request", _request),
    )
    return section(
        platform,
        "Sessions",
        {
            "/sessions": _sessions,
            "/sessions/{id}": _session,
            "/requests": _requests,
            "/requests/{id}": _request,
        },
        {
            "/sessions/new": (_book, _booking_form),
            "/sessions/{id}/move": (_move, _session),
            "/sessions/{id}/correct": (_correct, _session),
            **session_button(sessions.start, "is running."),
            **session_button(sessions.end, "has ended and is billed. Both people get a receipt."),
            **session_button(sessions.confirm, "is billed for its booked length. Both people get a receipt."),
            **session_button(sessions.cancel, "is cancelled. Both people are told."),
            **session_button(sessions.reopen, "is scheduled again. Both people are told."),
            **request_button(
                requests.accept, "is accepted, and the session is booked. Both people are told."
            ),
            **request_button(requests.decline, "is declined. The mentee is told."),
            **request_button(requests.withdraw, "is withdrawn. The mentor is told."),
            **request_button(requests.reopen, "is pending again. Both people are told."),
        },
    )


async def _sessions(tx: Transaction, visit: Visit) -> Response:
    waiting = finding.Wanted(status="unattended")
    count = await tx.connection.scalar(
        sa.select(sa.func.count()).where(tables.sessions.c.status == "unattended")
    )
    shown = count and not visit.request.query_params
    return show(
        visit,
        "bookings",
        kind="session",
        waiting=count,
        unattended=shown
        and await finding.bookings(tx, sessions.Session, tables.sessions, waiting, MOST_UNATTENDED),
        **await _listing(tx, visit, sessions.Session, tables.sessions, get_args(sessions.Status)),
    )


async def _requests(tx: Transaction, visit: Visit) -> Response:
    listing = await _listing(tx, visit, requests.Request, tables.requests, get_args(requests.Status))
    return show(visit, "bookings", kind="request", waiting=0, unattended=None, **listing)


async def _listing(
    tx: Transaction, visit: Visit, model: type[Booking], table: sa.Table, statuses: Sequence[str]
) -> dict[str, Any]:
    filters: dict[str, Any] = {name: visit.text(name) for name in ("member", "topic", "from", "to")}
    filters["status"], after = visit.choice("status", statuses), visit.number("after")
    found = await finding.bookings(
        tx, model, table, typed.wanted(filters | {"after": after}, visit.zone), PAGE
    )
    return {
        "found": found,
        "filters": filters,
        "statuses": statuses,
        "first": after is not None and visit.url(f"/{table.name}", **filters),
        "more": found.more and visit.url(f"/{table.name}", **filters, after=found.bookings[-1].id),
    }


async def _session(tx: Transaction, visit: Visit) -> Response:
    session = await sessions.get(tx, id_of(visit))
    return show(
        visit,
        "session",
        booking=session,
        people=await parties(tx, session),
        reports=await sent_reports.of_session(tx, session.id),
        entries=await entries.of_session(tx, session.id),
        operations=await operations.latest(tx, PAGE, subject=f"session {session.id}"),
        zones=zone_names(),
    )


async def _request(tx: Transaction, visit: Visit) -> Response:
    request = await requests.get(tx, id_of(visit))
    return show(
        visit,
        "request",
        booking=request,
        people=await parties(tx, request),
        operations=await operations.latest(tx, PAGE, subject=f"request {request.id}"),
    )


async def _booking_form(tx: Transaction, visit: Visit) -> Response:
    given = {
        name: visit.request.query_params.get(name, "") for name in ("mentor", "mentee", "starts_at", "topic")
    }
    usual = {"minutes": "60", "timezone": visit.zone.key, "how": HOW[0]}
    return show(visit, "book", values=usual | given | dict(visit.form), zones=zone_names())


async def _book(act: Act) -> str:
    new, how = await typed.booking(act.tx, act.visit.form), act.visit.choice("how", HOW)
    if how == "ask":
        request = await act.do(requests.create, new)
        act.lead_to(f"/requests/{request.id}")
        return f"Request {request.id} waits for the mentor, who is told."
    session = await act.do(sessions.book, new)
    act.lead_to(f"/sessions/{session.id}")
    if how == "mail" and session.starts_at > act.tx.now:
        await sessions.announce(act.tx, session, session.both, "session_confirmed")
        return f"Session {session.id} is booked. Both people are told."
    return f"Session {session.id} is booked. No confirmation was sent."


async def _move(act: Act) -> str:
    move = typed.move(act.visit.form)
    act.lead_to(f"/sessions/{act.id}")
    if (await sessions.get(act.tx, act.id)).starts_at == move.starts_at:
        return "It is at that time already, so nothing was changed."
    await act.do(sessions.reschedule, act.id, move)
    return (
        f"Session {act.id} is moved to {act.visit.time(move.starts_at, seconds=False)}. Both people are told."
    )


async def _correct(act: Act) -> str:
    before = await sessions.get(act.tx, act.id)
    session = await act.do(sessions.correct, act.id, typed.correction(act.visit.form, before))
    if session == before:
        raise Conflict("the bill has those figures already")
    act.lead_to(f"/sessions/{act.id}")
    bill = typed.amount(session.billed_amount or 0, session.currency)
    return (
        f"Session {act.id} is now billed {bill} for {session.billed_minutes} min. Both people get a receipt."
    )


def _button(
    noun: str, view: View, action: Callable[[Transaction, int], Awaitable[object]], outcome: str
) -> dict[str, tuple[Step, View]]:
    async def step(act: Act) -> str:
        await act.do(action, act.id)
        # A button in a listing leads back to the listing.
        if not act.visit.text("stay"):
            act.lead_to(f"/{noun}s/{act.id}")
        return f"{noun.title()} {act.id} {outcome}"

    return {f"/{noun}s/{{id}}/{action.__name__}": (step, view)}
