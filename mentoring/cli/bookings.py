"""`mentoring sessions …` and `mentoring requests …`"""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mentoring.cli.office import AsJson, Id, Limit, do, given, group, in_transaction, show

if TYPE_CHECKING:
    from mentoring.domain.bookings import Booking
    from mentoring.domain.transaction import Transaction

_SHARED = "id starts_at minutes mentor mentee status hourly_rate currency"
COLUMNS = {
    "sessions": f"{_SHARED} billed_minutes billed_amount topic",
    "requests": f"{_SHARED} session_id topic",
}

sessions_app = group("Find, book, move, cancel and correct sessions.")
requests_app = group("Find, add, answer, withdraw and reopen requests.")

Person = Annotated[str, typer.Option(metavar="MEMBER", help="An id, an address or a whole name.")]
Start = Annotated[
    str, typer.Option("--at", metavar="TIME", help="As in '2026-03-06 15:00', with --tz or an offset.")
]
Zone = Annotated[str | None, typer.Option("--tz", "--timezone", metavar="ZONE", help="As in Europe/Paris.")]
Minutes = Annotated[str, typer.Option(metavar="LENGTH", help="As in 90 or 1:30.")]
Early = Annotated[bool, typer.Option("--early", help="Do it although its time has not come.")]


def _add_find(app: typer.Typer, kind: str) -> None:
    @app.command(help=f"List {kind}: the latest first, or with --from the earliest.")
    def find(
        topic: Annotated[str, typer.Argument(help="Words of the topic, or an id.")] = "",
        member: Annotated[str, typer.Option(help="An id, or parts of a name or an address.")] = "",
        status: str | None = None,
        since: Annotated[str, typer.Option("--from", metavar="DAY", help="As in 2026-03-01.")] = "",
        until: Annotated[str, typer.Option("--to", metavar="DAY", help="That day included.")] = "",
        timezone: Zone = "UTC",
        limit: Limit = 50,
        as_json: AsJson = False,
    ) -> None:
        from mentoring.domain import finding, requests, sessions, tables
        from mentoring.web.office import typed

        model, page = (
            (sessions.Session, sessions.SessionPage)
            if kind == "sessions"
            else (requests.Request, requests.RequestPage)
        )

        def work(tx: Transaction) -> Awaitable[finding.Found[Any]]:
            texts = {"topic": topic, "member": member, "from": since, "to": until}
            wanted = typed.wanted(
                texts | {"status": page.parse({"status": status}).status}, typed.zone(timezone or "UTC")
            )
            return finding.bookings(tx, model, tables.metadata.tables[kind], wanted, limit)

        found = in_transaction(work, writing=False)
        if found.partial:
            print(f"Warning: too many members match, so some members' {kind} are left out.", file=sys.stderr)
        show([_row(booking, found.names) for booking in found.bookings], COLUMNS[kind], as_json)


_add_find(sessions_app, "sessions")
_add_find(requests_app, "requests")


@sessions_app.command()
def book(
    mentor: Person,
    mentee: Person,
    starts_at: Start,
    timezone: Zone = None,
    minutes: Minutes = "60",
    topic: str = "",
    mail: Annotated[
        bool, typer.Option("--mail", help="Mail both a confirmation. It must be in the future.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Book a session, past or future, at the mentor's rate."""
    from mentoring.domain import sessions
    from mentoring.web.office import typed

    values = given(
        mentor=mentor, mentee=mentee, starts_at=starts_at, timezone=timezone, minutes=minutes, topic=topic
    )

    async def work(tx: Transaction) -> Booking:
        session = await do(tx, sessions.book, await typed.booking(tx, values))
        await sessions.finish_booking(tx, session, mail=mail)
        return session

    _change(work, as_json)


@requests_app.command()
def add(
    mentor: Person,
    mentee: Person,
    starts_at: Start,
    timezone: Zone = None,
    minutes: Minutes = "60",
    topic: str = "",
    as_json: AsJson = False,
) -> None:
    """Ask a mentor for a session, for a mentee."""
    from mentoring.domain import requests
    from mentoring.web.office import typed

    values = given(
        mentor=mentor, mentee=mentee, starts_at=starts_at, timezone=timezone, minutes=minutes, topic=topic
    )

    async def work(tx: Transaction) -> Booking:
        return await do(tx, requests.create, await typed.booking(tx, values))

    _change(work, as_json)


@sessions_app.command()
def move(id: Id, starts_at: Start, timezone: Zone = None, as_json: AsJson = False) -> None:
    """Move a session that has not started, and mail its people."""
    from mentoring.domain import sessions
    from mentoring.web.office import typed

    values = given(starts_at=starts_at, timezone=timezone)

    async def work(tx: Transaction) -> Booking:
        wanted, session = typed.move(values), await sessions.get(tx, id)
        if (session.status, session.starts_at) == ("scheduled", wanted.starts_at):
            print("It is at that time already, so nothing was changed.", file=sys.stderr)
            return session
        return await do(tx, sessions.reschedule, id, wanted)

    _change(work, as_json)


@sessions_app.command()
def start(id: Id, early: Early = False, as_json: AsJson = False) -> None:
    """Start a session. Its bill counts from now."""
    from mentoring.domain import sessions

    async def work(tx: Transaction) -> Booking:
        session = await do(tx, sessions.start, id)
        _check_meant(session, early or not session.is_far_off(tx.now))
        return session

    _change(work, as_json)


@sessions_app.command()
def end(id: Id, early: Early = False, as_json: AsJson = False) -> None:
    """End a running session, and bill the time that it took."""
    from mentoring.domain import sessions

    async def work(tx: Transaction) -> Booking:
        session = await do(tx, sessions.end, id)
        _check_meant(session, early or session.starts_at <= tx.now)
        return session

    _change(work, as_json)


def _check_meant(session: Booking, meant: bool) -> None:
    from mentoring.errors import Refusal

    if not meant:
        raise Refusal(
            f"session {session.id} is booked for {session.starts_at.isoformat()}, which has not come: "
            "add --early if you mean it"
        )


@sessions_app.command()
def correct(
    id: Id,
    reason: Annotated[str, typer.Option(help="Both people read it in their receipt.")],
    minutes: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="As in 90 or 1:30. The amount follows from the rate.")
    ] = None,
    amount: Annotated[
        str | None, typer.Option("--amount", metavar="AMOUNT", help="Instead, the whole bill in major units.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Correct a bill, by a new entry."""
    from mentoring.domain import sessions
    from mentoring.web.office import typed

    values = given(reason=reason, billed_minutes=minutes, billed_amount=amount)

    async def work(tx: Transaction) -> Booking:
        return await do(tx, sessions.correct, id, typed.correction(values, await sessions.get(tx, id)))

    _change(work, as_json)


@sessions_app.command("entries")
def list_entries(id: Id, as_json: AsJson = False) -> None:
    """List a session's bill and its corrections."""
    from mentoring.domain import sessions
    from mentoring.domain.money import entries

    async def work(tx: Transaction) -> list[entries.Entry]:
        return await entries.of_session(tx, (await sessions.get(tx, id)).id)

    found = in_transaction(work, writing=False)
    show(found, "id made_at kind minutes amount currency reason", as_json)


def _add_verb(app: typer.Typer, kind: str, verb: str, help: str) -> None:
    @app.command(verb, help=help)
    def command(id: Id, as_json: AsJson = False) -> None:
        action = getattr(import_module(f"mentoring.domain.{kind}"), verb)
        _change(lambda tx: do(tx, action, id), as_json)


_add_verb(sessions_app, "sessions", "cancel", "Cancel a session, and mail its people.")
_add_verb(sessions_app, "sessions", "confirm", "Bill an unattended session for its booked length.")
_add_verb(
    sessions_app, "sessions", "reopen", "Make a session scheduled again, while its time has not passed."
)
_add_verb(requests_app, "requests", "accept", "Accept a request for its mentor, and show the new session.")
_add_verb(requests_app, "requests", "decline", "Decline a request for its mentor.")
_add_verb(requests_app, "requests", "withdraw", "Withdraw a request for its mentee.")
_add_verb(requests_app, "requests", "reopen", "Make a request pending again, while its time has not come.")


def _change(work: Callable[[Transaction], Awaitable[Booking]], as_json: bool) -> None:
    from mentoring.domain import finding
    from mentoring.domain.audience import who_is_told

    async def named(tx: Transaction) -> tuple[dict[str, Any], str]:
        booking = await work(tx)
        return _row(booking, await finding.names(tx, booking.both)), await who_is_told(tx, tx.addressed)

    row, told = in_transaction(named)
    show([row], COLUMNS["requests" if "session_id" in row else "sessions"], as_json)
    print(told or "No mail is sent.", file=sys.stderr)


def _row(booking: Booking, names: dict[int, str]) -> dict[str, Any]:
    return booking.model_dump() | {"mentor": names[booking.mentor_id], "mentee": names[booking.mentee_id]}
