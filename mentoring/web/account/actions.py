"""The member page's forms. Each is an action of the domain, taken as the member, as it is in the API.

Each step returns its notice, which it makes from what the action returned.
"""

from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from typing import Any

from mentoring.domain import requests, sessions
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts import users
from mentoring.domain.audience import who_is_told
from mentoring.domain.bookings import Booking
from mentoring.domain.reports import schedules
from mentoring.domain.transaction import Transaction
from mentoring.web.account import own_data, questions, typed
from mentoring.web.account.entrance import PASSWORD_SET
from mentoring.web.account.home import bill_in_words, show_home
from mentoring.web.account.look import local
from mentoring.web.account.visit import SIGNED_OUT, Screen, Show, Visit
from mentoring.web.api import auth

Step = Callable[[Transaction, Visit], Awaitable[str]]

_SAME = "Nothing differed, so nothing was changed."


def _form(path: str, step: Step, show: Show = show_home) -> Screen:
    async def act(visit: Visit) -> None:
        async with visit.once().acting(visit.caller.member) as tx:
            await visit.say(tx, f"{await step(tx, visit)} {await who_is_told(tx, tx.addressed)}".strip())

    return Screen(path, show, act)


def _button(
    path: str, action: Callable[[Transaction, int], Awaitable[Booking]], show: Show = show_home
) -> Screen:
    async def step(tx: Transaction, visit: Visit) -> str:
        return await _state(tx, await action(tx, visit.id))

    return _form(path, step, show)


async def _state(tx: Transaction, booking: Booking) -> str:
    zone = typed.zone_of(await accounts.me(tx))
    when = local(booking.starts_at, zone)
    if isinstance(booking, requests.Request):
        return f"The request for {when} is {'sent' if booking.status == 'pending' else booking.status}."
    assert isinstance(booking, sessions.Session)
    if booking.status == "completed":
        return f"The session has ended. {bill_in_words(booking, tx.now, zone)}"
    state = {"scheduled": "is booked", "running": "has started"}.get(booking.status, f"is {booking.status}")
    return f"The session of {when} {state}."


async def _start_time(tx: Transaction, visit: Visit) -> datetime:
    return typed.instant(visit.form.get("starts_at", ""), typed.zone_of(await accounts.me(tx)))


async def _ask(tx: Transaction, visit: Visit) -> str:
    when = {"mentee_id": tx.actor.user_id, "starts_at": await _start_time(tx, visit)}
    asked = visit.given("mentor_id", "minutes", "topic") | typed.price_shown(visit.form)
    return await _state(tx, await requests.create(tx, requests.NewRequest.parse(asked | when)))


async def _move(tx: Transaction, visit: Visit) -> str:
    move = sessions.Move.parse({"starts_at": await _start_time(tx, visit)})
    before = await sessions.get(tx, visit.id)
    if (session := await sessions.reschedule(tx, visit.id, move)) == before:
        return "The session is at that time already, so nothing was changed."
    return f"The session is moved to {local(session.starts_at, typed.zone_of(await accounts.me(tx)))}."


async def _add_report(tx: Transaction, visit: Visit) -> str:
    added = await schedules.create(tx, schedules.NewSchedule.parse(_report_fields(visit)))
    return f"The report is scheduled: {added.description} ({added.timezone})."


async def _edit_report(tx: Transaction, visit: Visit) -> str:
    before = await schedules.get(tx, visit.id)
    now = await schedules.update(tx, visit.id, schedules.ScheduleChange.parse(_report_fields(visit)))
    return _SAME if now == before else f"The report is saved: {now.description} ({now.timezone})."


def _report_fields(visit: Visit) -> dict[str, Any]:
    return visit.given("report", "timezone") | typed.timing(visit.form)


async def _switch_report(tx: Transaction, visit: Visit, *, on: bool) -> str:
    before = await accounts.me(tx)
    schedule = await schedules.update(tx, visit.id, schedules.ScheduleChange(enabled=on))
    return f"The report is switched {'on' if schedule.enabled else 'off'}.{await _monday_too(tx, before)}"


async def _delete_report(tx: Transaction, visit: Visit) -> str:
    before = await accounts.me(tx)
    await schedules.delete(tx, visit.id)
    return f"The report is deleted.{await _monday_too(tx, before)}"


async def _monday_too(tx: Transaction, before: users.User) -> str:
    stopped = before.monday_mail and not (await accounts.me(tx)).monday_mail
    return " The Monday mail, which would have come in its place, is switched off too." if stopped else ""


def _switch(path: str, field: str, name: str) -> list[Screen]:
    async def step(tx: Transaction, visit: Visit, *, on: bool) -> str:
        user = await users.update(tx, tx.actor.member_id, users.UserChange.parse({field: on}))
        return f"The {name} is switched {'on' if getattr(user, field) else 'off'}."

    return [_form(f"{path}/{to}", partial(step, on=to == "on")) for to in ("on", "off")]


async def _choose_reminders(tx: Transaction, visit: Visit) -> str:
    return await _save(tx, visit.given("reminders"))


async def _edit_profile(tx: Transaction, visit: Visit) -> str:
    change: dict[str, Any] = visit.given("name", "timezone", "currency", "meeting_url")
    if "hourly_rate" in visit.form:
        change["hourly_rate"] = typed.minor_units(visit.form["hourly_rate"], change.get("currency", ""))
    return await _save(tx, change)


async def _save(tx: Transaction, change: dict[str, Any]) -> str:
    before = await accounts.me(tx)
    user = await users.update(tx, before.id, users.UserChange.parse(change))
    return _SAME if user == before else "Your changes are saved."


async def _verify_address(visit: Visit) -> None:
    notice = (
        "Unless that address belongs to another account, a link is on its way to it. Open it in a browser "
        "where you are signed in, such as this one."
    )
    await auth.email_verification(visit.once(notice), auth.Address.parse(visit.given("email")))


async def _set_password(visit: Visit) -> None:
    change = auth.PasswordChange.parse(visit.given("password", "current_password"))
    await auth.password(visit.once(PASSWORD_SET), change)


async def _remove_password(visit: Visit) -> None:
    change = auth.PasswordChange.parse({"password": None, **visit.given("current_password")})
    await auth.password(visit.once("Your password is removed. Sign in by link from now on."), change)


async def _sign_out(visit: Visit) -> None:
    await auth.sign_out(visit.once(SIGNED_OUT, "sign-in"))


async def _sign_out_everywhere(visit: Visit) -> None:
    async with visit.once("You are signed out everywhere.", "sign-in").acting(visit.caller.member) as tx:
        await accounts.sign_out_everywhere(tx)


ACTIONS = [
    _form("requests", _ask),
    _button("requests/{id}/accept", requests.accept),
    _button("requests/{id}/decline", requests.decline, questions.ask_to_decline),
    _button("requests/{id}/withdraw", requests.withdraw),
    _button("sessions/{id}/start", sessions.start, questions.ask_to_start),
    _button("sessions/{id}/end", sessions.end, questions.ask_to_end),
    _button("sessions/{id}/confirm", sessions.confirm),
    _button("sessions/{id}/cancel", sessions.cancel, questions.ask_to_cancel),
    _form("sessions/{id}/move", _move),
    _form("reports", _add_report),
    _form("reports/{id}", _edit_report),
    _form("reports/{id}/on", partial(_switch_report, on=True)),
    _form("reports/{id}/off", partial(_switch_report, on=False)),
    _form("reports/{id}/delete", _delete_report, questions.ask_to_delete),
    *_switch("weekly", "weekly_report", "weekly report"),
    *_switch("monday", "monday_mail", "Monday mail"),
    _form("reminders", _choose_reminders),
    _form("profile", _edit_profile),
    Screen("email", show_home, _verify_address),
    Screen("password", show_home, _set_password),
    Screen("password/remove", show_home, _remove_password),
    Screen("sign-out", show_home, _sign_out),
    Screen("sign-out-everywhere", show_home, _sign_out_everywhere),
    Screen("erase", questions.ask_to_erase, own_data.erase),
]
