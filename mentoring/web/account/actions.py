"""The member page's forms. Each is an action of the domain, taken as the member, as it is in the API."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from typing import Any

from mentoring.domain import requests, sessions
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts import users
from mentoring.domain.reports import schedules
from mentoring.domain.transaction import Transaction
from mentoring.web.account import own_data, questions, typed
from mentoring.web.account.home import show_home
from mentoring.web.account.visit import Screen, Show, Visit
from mentoring.web.api import auth

Step = Callable[[Transaction, Visit], Awaitable[object]]


def _form(path: str, step: Step, done: str, show: Show = show_home) -> Screen:
    async def act(visit: Visit) -> None:
        outcome = f"?done={done}".format(id=visit.id if "{id}" in path else None)
        async with visit.once(outcome).acting(visit.caller.member) as tx:
            await step(tx, visit)

    return Screen(path, show, act)


def _button(
    path: str, action: Callable[[Transaction, int], Awaitable[object]], done: str, show: Show = show_home
) -> Screen:
    return _form(path, lambda tx, visit: action(tx, visit.id), done, show)


async def _start_time(tx: Transaction, visit: Visit) -> datetime:
    return typed.instant(visit.form.get("starts_at", ""), typed.zone_of(await accounts.me(tx)))


async def _ask(tx: Transaction, visit: Visit) -> None:
    when = {"mentee_id": tx.actor.user_id, "starts_at": await _start_time(tx, visit)}
    asked = visit.given("mentor_id", "minutes", "topic") | typed.price_shown(visit.form)
    await requests.create(tx, requests.NewRequest.parse(asked | when))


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


def _switch(path: str, field: str, done: str) -> list[Screen]:
    async def step(tx: Transaction, visit: Visit, *, on: bool) -> None:
        await users.update(tx, tx.actor.member_id, users.UserChange.parse({field: on}))

    return [_form(f"{path}/{to}", partial(step, on=to == "on"), done + to) for to in ("on", "off")]


async def _choose_reminders(tx: Transaction, visit: Visit) -> None:
    await users.update(tx, tx.actor.member_id, users.UserChange.parse(visit.given("reminders")))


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
    _button("requests/{id}/decline", requests.decline, "declined", questions.ask_to_decline),
    _button("requests/{id}/withdraw", requests.withdraw, "withdrawn"),
    _button("sessions/{id}/start", sessions.start, "started"),
    _button("sessions/{id}/end", sessions.end, "ended&session={id}"),
    _button("sessions/{id}/confirm", sessions.confirm, "confirmed&session={id}"),
    _button("sessions/{id}/cancel", sessions.cancel, "cancelled", questions.ask_to_cancel),
    _form("sessions/{id}/move", _move, "moved"),
    _form("reports", _add_report, "scheduled"),
    _form("reports/{id}", _edit_report, "saved"),
    _button("reports/{id}/on", partial(_switch_report, on=True), "on"),
    _button("reports/{id}/off", partial(_switch_report, on=False), "off"),
    _button("reports/{id}/delete", schedules.delete, "deleted", questions.ask_to_delete),
    *_switch("weekly", "weekly_report", ""),
    *_switch("monday", "monday_mail", "monday-"),
    _form("reminders", _choose_reminders, "saved"),
    _form("profile", _edit_profile, "saved"),
    Screen("email", show_home, _verify_address),
    Screen("password", show_home, _set_password),
    Screen("password/remove", show_home, _remove_password),
    Screen("sign-out", show_home, _sign_out),
    Screen("sign-out-everywhere", show_home, _sign_out_everywhere),
    Screen("erase", questions.ask_to_erase, own_data.erase),
]
