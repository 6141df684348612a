"""The member page's forms. Each is an action of the domain, taken as the member, as it is in the API."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from typing import Any

from mentoring.domain import accounts, requests, schedules, sessions, users
from mentoring.domain.bookings import NewBooking
from mentoring.domain.transaction import Transaction
from mentoring.web.account import typed
from mentoring.web.account.home import show_home, zone_of
from mentoring.web.account.visit import Screen, Visit
from mentoring.web.api import auth

Step = Callable[[Transaction, Visit], Awaitable[object]]


def _form(path: str, step: Step, done: str) -> Screen:
    async def act(visit: Visit) -> None:
        async with visit.once(f"?done={done}").acting(visit.caller.member) as tx:
            await step(tx, visit)

    return Screen(path, show_home, act)


def _button(path: str, action: Callable[[Transaction, int], Awaitable[object]], done: str) -> Screen:
    return _form(path, lambda tx, visit: action(tx, visit.id), done)


async def _start_time(tx: Transaction, visit: Visit) -> datetime:
    return typed.instant(visit.form.get("starts_at", ""), zone_of(await accounts.me(tx)))


async def _ask(tx: Transaction, visit: Visit) -> None:
    when = {"mentee_id": tx.actor.user_id, "starts_at": await _start_time(tx, visit)}
    await requests.create(tx, NewBooking.parse(visit.given("mentor_id", "minutes", "topic") | when))


async def _move(tx: Transaction, visit: Visit) -> None:
    await sessions.reschedule(tx, visit.id, sessions.Move.parse({"starts_at": await _start_time(tx, visit)}))


async def _add_report(tx: Transaction, visit: Visit) -> None:
    await schedules.create(tx, schedules.NewSchedule.parse(_report_fields(visit)))


async def _edit_report(tx: Transaction, visit: Visit) -> None:
    await schedules.update(tx, visit.id, schedules.ScheduleChange.parse(_report_fields(visit)))


def _report_fields(visit: Visit) -> dict[str, Any]:
    return visit.given("report", "timezone") | typed.timing(visit.form)


async def _switch_report(tx: Transaction, id: int, *, on: bool) -> None:
    await schedules.update(tx, id, schedules.ScheduleChange(enabled=on))


async def _switch_weekly(tx: Transaction, visit: Visit, *, on: bool) -> None:
    await users.update(tx, tx.actor.member_id, users.UserChange(weekly_report=on))


async def _edit_profile(tx: Transaction, visit: Visit) -> None:
    change: dict[str, Any] = visit.given("name", "timezone", "currency", "meeting_url")
    if "hourly_rate" in visit.form:
        change["hourly_rate"] = typed.minor_units(visit.form["hourly_rate"], change.get("currency", ""))
    await users.update(tx, tx.actor.member_id, users.UserChange.parse(change))


async def _verify_address(visit: Visit) -> None:
    await auth.email_verification(visit.once("?done=mailed"), auth.Address.parse(visit.given("email")))


async def _set_password(visit: Visit) -> None:
    change = auth.PasswordChange.parse(visit.given("password", "current_password"))
    await auth.password(visit.once("?done=password"), change)


async def _remove_password(visit: Visit) -> None:
    change = auth.PasswordChange.parse({"password": None, **visit.given("current_password")})
    await auth.password(visit.once("?done=no-password"), change)


async def _sign_out(visit: Visit) -> None:
    await auth.sign_out(visit.once("sign-in?done=signed-out"))


async def _sign_out_everywhere(visit: Visit) -> None:
    async with visit.once("sign-in?done=signed-out").acting(visit.caller.member) as tx:
        await accounts.sign_out_everywhere(tx)


ACTIONS = [
    _form("requests", _ask, "asked"),
    _button("requests/{id}/accept", requests.accept, "accepted"),
    _button("requests/{id}/decline", requests.decline, "declined"),
    _button("sessions/{id}/start", sessions.start, "started"),
    _button("sessions/{id}/end", sessions.end, "ended"),
    _button("sessions/{id}/confirm", sessions.confirm, "confirmed"),
    _button("sessions/{id}/cancel", sessions.cancel, "cancelled"),
    _form("sessions/{id}/move", _move, "moved"),
    _form("reports", _add_report, "scheduled"),
    _form("reports/{id}", _edit_report, "saved"),
    _button("reports/{id}/on", partial(_switch_report, on=True), "on"),
    _button("reports/{id}/off", partial(_switch_report, on=False), "off"),
    _button("reports/{id}/delete", schedules.delete, "deleted"),
    _form("weekly/on", partial(_switch_weekly, on=True), "on"),
    _form("weekly/off", partial(_switch_weekly, on=False), "off"),
    _form("profile", _edit_profile, "saved"),
    Screen("email", show_home, _verify_address),
    Screen("password", show_home, _set_password),
    Screen("password/remove", show_home, _remove_password),
    Screen("sign-out", show_home, _sign_out),
    Screen("sign-out-everywhere", show_home, _sign_out_everywhere),
]
