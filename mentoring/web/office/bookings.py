"""Requests and sessions: finding them, one page for each, and what can be done to them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import sqlalchemy as sa
from starlette.responses import Response

from mentoring.domain import finding, operations, requests, sessions, slots, tables
from mentoring.domain.audience import who_is_told
from mentoring.domain.bookings import Booking, parties
from mentoring.domain.money import entries
from mentoring.domain.money.billing import price
from mentoring.domain.refusals import Conflict
from mentoring.domain.reports import sent_reports
from mentoring.domain.transaction import Transaction
from mentoring.transactions import read
from mentoring.web.account.typed import zone_names
from mentoring.web.office import typed
from mentoring.web.office.forms import PAGE, Act, Step, View, id_of, section, show
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit
from scheduler.dashboard.words import counted

MOST_UNATTENDED = 10
_UNATTENDED = sa.select(sa.func.count()).where(tables.sessions.c.status == "unattended")
HOW = ("mail", "quiet", "ask")


def sessions_section(platform: Platform) -> Section:
    pages = section(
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
            "/sessions/{id}/start": (_start, _session),
            **_buttons("session", _session, sessions.end, sessions.confirm, sessions.cancel, sessions.reopen),
            **_buttons(
                "request", _request, requests.accept, requests.decline, requests.withdraw, requests.reopen
            ),
        },
    )
    return replace(pages, waiting=partial(_waiting, platform))


async def _waiting(platform: Platform) -> str | None:
    async with read(platform) as tx:
        count = await tx.connection.scalar(_UNATTENDED)
    some = counted(count or 0, "unattended session waits", "unattended sessions wait")
    return f"{some} to be confirmed or cancelled." if count else None


async def _sessions(tx: Transaction, visit: Visit) -> Response:
    waiting = finding.Wanted(status="unattended")
    count = await tx.connection.scalar(_UNATTENDED)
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
        told=await who_is_told(tx, session.both),
        obstacle=await slots.obstacle(tx, session, but=session.id) if session.ends_at > tx.now else None,
        price=price,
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
        obstacle=await slots.obstacle(tx, request) if request.starts_at > tx.now else "Its time has passed.",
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
        return await _state(act, request)
    session = await act.do(sessions.book, new)
    await sessions.finish_booking(act.tx, session, mail=how == "mail")
    act.lead_to(f"/sessions/{session.id}")
    return await _state(act, session)


async def _move(act: Act) -> str:
    move = typed.move(act.visit.form)
    act.lead_to(f"/sessions/{act.id}")
    if (await sessions.get(act.tx, act.id)).starts_at == move.starts_at:
        return "It is at that time already, so nothing was changed."
    return await _state(act, await act.do(sessions.reschedule, act.id, move))


async def _start(act: Act) -> str:
    session = await act.do(sessions.start, act.id)
    if session.is_far_off(act.tx.now) and "early" not in act.visit.form:
        raise Conflict("its time has not come; to start it all the same, tick the box under 'Start it early'")
    act.lead_to(f"/sessions/{act.id}")
    return await _state(act, session)


async def _correct(act: Act) -> str:
    before = await sessions.get(act.tx, act.id)
    session = await act.do(sessions.correct, act.id, typed.correction(act.visit.form, before))
    if session == before:
        raise Conflict("the bill has those figures already")
    act.lead_to(f"/sessions/{act.id}")
    return await _state(act, session)


def _buttons(
    noun: str, view: View, *actions: Callable[[Transaction, int], Awaitable[Booking]]
) -> dict[str, tuple[Step, View]]:
    async def step(action: Callable[[Transaction, int], Awaitable[Booking]], act: Act) -> str:
        booking = await act.do(action, act.id)
        # A button in a listing leads back to the listing.
        if not act.visit.text("stay"):
            act.lead_to(f"/{noun}s/{act.id}")
        return await _state(act, booking)

    return {f"/{noun}s/{{id}}/{action.__name__}": (partial(step, action), view) for action in actions}


async def _state(act: Act, booking: Booking) -> str:
    """The notice: how the booking now stands, and who hears of it."""
    if isinstance(booking, requests.Request):
        state = "waits for the mentor" if booking.status == "pending" else f"is {booking.status}"
        return f"Request {booking.id} {state}. {await act.told()}"
    assert isinstance(booking, sessions.Session)
    bill = typed.amount(booking.billed_amount or 0, booking.currency)
    state = {
        "scheduled": f"is booked for {act.visit.time(booking.starts_at, seconds=False)}",
        "completed": f"is now billed {bill} for {booking.billed_minutes} min",
    }.get(booking.status, f"is {booking.status}")
    return f"Session {booking.id} {state}. {await act.told()}"
