"""`mentoring members …`"""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from mentoring.cli.office import AsJson, Limit, do, given, group, in_transaction, show

if TYPE_CHECKING:
    from mentoring.domain.accounts.users import User
    from mentoring.domain.transaction import Transaction

T = TypeVar("T")

COLUMNS = "id name email role timezone hourly_rate currency active"

app = group("Find, add, edit, deactivate and erase members.")

Member = Annotated[str, typer.Argument(metavar="MEMBER", help="An id, an address or a whole name.")]
Role = Annotated[str | None, typer.Option(metavar="mentor|mentee")]
Zone = Annotated[str | None, typer.Option("--timezone", "--tz", metavar="ZONE", help="As in Europe/Paris.")]
Rate = Annotated[str | None, typer.Option(metavar="AMOUNT", help="In major units, as in 90.00.")]
Currency = Annotated[str | None, typer.Option(metavar="CODE", help="As in EUR.")]
Link = Annotated[str | None, typer.Option(metavar="URL")]
Reminders = Annotated[str | None, typer.Option(metavar="hour|day|both|none")]


@app.command()
def find(
    words: Annotated[
        list[str] | None, typer.Argument(help="An id, or parts of a name or an address.")
    ] = None,
    role: Role = None,
    active: Annotated[bool | None, typer.Option("--active/--deactivated")] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List the members who match, or all."""
    from mentoring.domain.accounts import users

    def listing(tx: Transaction) -> Awaitable[list[User]]:
        page = users.UserPage.parse(given(q=" ".join(words or ()), role=role, active=active))
        return users.listing(tx, page.model_copy(update={"limit": limit}))

    show(in_transaction(listing, writing=False), COLUMNS, as_json)


@app.command()
def add(
    email: str,
    name: Annotated[str, typer.Option()],
    role: Annotated[str, typer.Option(metavar="mentor|mentee")],
    timezone: Zone = None,
    hourly_rate: Rate = None,
    currency: Currency = None,
    meeting_url: Link = None,
    invite: Annotated[bool, typer.Option("--invite", help="Mail them a link that signs in.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a member."""
    from mentoring.domain.accounts import links, users
    from mentoring.web.office import typed

    terms = given(timezone=timezone, hourly_rate=hourly_rate, currency=currency, meeting_url=meeting_url)

    async def work(tx: Transaction) -> User:
        user = await do(tx, users.create, typed.new_member(given(email=email, name=name, role=role) | terms))
        if invite:
            await do(tx, links.invite, user.id)
        return user

    show([in_transaction(work)], COLUMNS, as_json)


@app.command()
def edit(
    member: Member,
    email: str | None = None,
    name: str | None = None,
    role: Role = None,
    timezone: Zone = None,
    hourly_rate: Rate = None,
    currency: Currency = None,
    meeting_url: Link = None,
    reminders: Reminders = None,
    weekly_report: bool | None = None,
    monday_mail: bool | None = None,
    as_json: AsJson = False,
) -> None:
    """Change what is given, and nothing else."""
    from mentoring.domain.accounts import users
    from mentoring.web.office import typed

    values = given(email=email, name=name, role=role, timezone=timezone, meeting_url=meeting_url)
    values |= given(hourly_rate=hourly_rate, currency=currency, reminders=reminders)
    values |= given(weekly_report=weekly_report, monday_mail=monday_mail)

    async def work(tx: Transaction, user: User) -> User:
        change = typed.member_change(values, user)
        return await do(tx, users.update, user.id, change) if change.given() else user

    show([_on(member, work)], COLUMNS, as_json)


@app.command()
def invite(member: Member) -> None:
    """Mail a member a link that signs them in. The mail waits for a server."""
    from mentoring.domain.accounts import links
    from mentoring.domain.audience import fate_of

    async def work(tx: Transaction, user: User) -> str:
        await do(tx, links.invite, user.id)
        return await fate_of(tx, "An invitation", user.id)

    print(_on(member, work))


@app.command()
def deactivate(
    member: Member,
    cancel: Annotated[
        bool | None,
        typer.Option("--cancel-bookings/--keep-bookings", help="Needed if they have bookings ahead."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Stop a member from signing in or being booked."""
    from mentoring.domain.accounts import leaving
    from mentoring.errors import Refusal

    async def work(tx: Transaction, user: User) -> tuple[leaving.Ahead, str]:
        left = await do(tx, leaving.deactivate, user.id, leaving.Deactivation(cancel_bookings=bool(cancel)))
        if cancel is None and (left.sessions or left.requests):
            raise Refusal(
                f"say what happens to their {left.counts}.\n"
                f"--cancel-bookings: {leaving.CALLED_OFF}\n--keep-bookings: {leaving.KEPT}"
            )
        return left, await leaving.outcome(tx, user.id, left, cancelled=bool(cancel))

    left, outcome = _on(member, work)
    if as_json:
        show([left], "", as_json)
    else:
        print("Deactivated.", outcome)


@app.command()
def activate(member: Member, as_json: AsJson = False) -> None:
    """Let a deactivated member sign in and be booked again."""
    from mentoring.domain.accounts import users

    user = _on(member, lambda tx, user: do(tx, users.update, user.id, users.UserChange(active=True)))
    show([user], COLUMNS, as_json)


@app.command()
def export(member: Member) -> None:
    """Print all that is stored about a member, as JSON."""
    import json

    from mentoring.domain.privacy import personal_data

    data = _on(member, lambda tx, user: do(tx, personal_data.export, user.id))
    print(json.dumps(data.model_dump(mode="json"), indent=2))


@app.command()
def erase(
    member: Member, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Remove a member's name and address everywhere, for good. Their bills keep their sums."""
    from mentoring.domain import finding
    from mentoring.domain.audience import who_is_told
    from mentoring.domain.privacy import personal_data
    from mentoring.errors import Refusal
    from scheduler.cli.output import printable

    user = in_transaction(lambda tx: finding.member(tx, member), writing=False)
    who = printable(f"member {user.id}, {user.name} <{user.email}>")
    if not (yes or sys.stdin.isatty()):
        raise Refusal(f"erasing {who} cannot be undone: add --yes if you mean it")
    if not yes:
        typer.confirm(f"Erase {who}, and call off their bookings? It cannot be undone.", abort=True, err=True)

    async def work(tx: Transaction) -> str:
        await do(tx, personal_data.erase, user.id)
        return await who_is_told(tx, tx.addressed - {user.id})

    print(f"Member {user.id} is erased. Their bills keep their sums. {in_transaction(work)}".strip())


def _on(member: str, work: Callable[[Transaction, User], Awaitable[T]]) -> T:
    from mentoring.domain import finding

    async def found(tx: Transaction) -> T:
        return await work(tx, await finding.member(tx, member))

    return in_transaction(found)
