"""Members: finding them, one page for each, and what can be done to them."""

from typing import Any

from starlette.responses import Response

from mentoring.currencies import major_units
from mentoring.domain import finding, operations, tables
from mentoring.domain.accounts import leaving, links, users
from mentoring.domain.audience import fate_of, who_is_told
from mentoring.domain.money import entries
from mentoring.domain.operation_words import label
from mentoring.domain.privacy import personal_data
from mentoring.domain.refusals import Invalid
from mentoring.domain.reports import schedules, sent_reports
from mentoring.domain.requests import Request
from mentoring.domain.sessions import Session
from mentoring.domain.transaction import Transaction
from mentoring.mail import MailLog
from mentoring.transactions import write
from mentoring.web.account.typed import zone_names
from mentoring.web.office import typed
from mentoring.web.office.forms import PAGE, Act, download, id_of, section, show
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit

RECENT = 10
MONTHS = 12
_REMINDERS = {
    "hour": "An hour before",
    "day": "A day before",
    "both": "A day and an hour before",
    "none": "None",
}
_SWITCHES = ("weekly_report", "monday_mail")
_TEXTS = ("name", "email", "role", "timezone", "hourly_rate", "currency", "meeting_url", "reminders")


def members_section(platform: Platform) -> Section:
    async def member(tx: Transaction, visit: Visit) -> Response:
        return await _member(tx, visit, MailLog(platform.context.database))

    async def export(_: Transaction, visit: Visit) -> Response:
        async with write(platform) as tx:
            data = await operations.perform(tx, "dashboard", personal_data.export, id_of(visit))
        headers = download(f"member-{data.user.id}.json")
        return Response(data.model_dump_json(indent=2), 200, headers, "application/json")

    return section(
        platform,
        "Members",
        {"/members": _listing, "/members/{id}": member, "/members/{id}/export": export},
        {
            "/members/new": (_add, _form),
            "/members/{id}/edit": (_edit, _form),
            "/members/{id}/invite": (_invite, member),
            "/members/{id}/activate": (_activate, member),
            "/members/{id}/deactivate": (_deactivate, _before_deactivating),
            "/members/{id}/erase": (_erase, _before_erasing),
        },
    )


async def _listing(tx: Transaction, visit: Visit) -> Response:
    state, after = visit.choice("state", ("active", "deactivated")), visit.number("after")
    filters = {"q": visit.text("q"), "role": visit.choice("role", ("mentor", "mentee"))}
    asked = {"active": state and state == "active", "after": after or None, "limit": PAGE + 1}
    found = await users.listing(tx, users.UserPage.parse(filters | asked))
    filters["state"] = state
    return show(
        visit,
        "members",
        members=found[:PAGE],
        filters=filters,
        first=after and visit.url("/members", **filters),
        more=found[PAGE:] and visit.url("/members", **filters, after=found[PAGE - 1].id),
    )


async def _member(tx: Transaction, visit: Visit, mail: MailLog) -> Response:
    user = await users.get(tx, id_of(visit))
    theirs = finding.Wanted(member=str(user.id))
    return show(
        visit,
        "member",
        member=user,
        reminders=_REMINDERS,
        sessions=await finding.bookings(tx, Session, tables.sessions, theirs, RECENT),
        requests=await finding.bookings(tx, Request, tables.requests, theirs, RECENT),
        schedules=await schedules.listing(tx, schedules.SchedulePage(user_id=user.id, after=None)),
        months=(await entries.totals_by_month(tx, user.id))[:MONTHS],
        reports=await sent_reports.latest(tx, user.id, RECENT),
        mail=await mail.entries(user.email, limit=RECENT),
        operations=await operations.latest(tx, RECENT, subject=f"member {user.id}"),
    )


async def _form(tx: Transaction, visit: Visit) -> Response:
    user = await users.get(tx, id_of(visit)) if "id" in visit.request.path_params else None
    values: dict[str, Any] = {name: field.default for name, field in users.NewUser.model_fields.items()}
    if user:
        rate = user.hourly_rate if user.role == "mentor" else user.hourly_rate or None
        values = user.model_dump() | {
            "hourly_rate": "" if rate is None else f"{major_units(rate, user.currency):f}"
        }
    else:
        values |= {"name": "", "email": "", "role": "mentee", "timezone": visit.zone.key, "invite": False}
    values |= {f"was_{name}": _as_sent(values[name]) for name in (*_TEXTS, *_SWITCHES)}
    if visit.form:
        values |= {**visit.form, **{name: name in visit.form for name in (*_SWITCHES, "invite")}}
    return show(visit, "member_form", member=user, values=values, zones=zone_names(), reminders=_REMINDERS)


def _as_sent(value: object) -> str:
    return "" if value is None else str(value)


def _typed(visit: Visit) -> dict[str, Any]:
    texts = {name: visit.form[name] for name in _TEXTS if name in visit.form}
    return texts | {name: name in visit.form for name in _SWITCHES}


async def _add(act: Act) -> str:
    user = await act.do(users.create, typed.new_member(_typed(act.visit)))
    act.lead_to(f"/members/{user.id}")
    if "invite" not in act.visit.form:
        return f"Member {user.id} is added. No mail was sent."
    await act.do(links.invite, user.id)
    return f"Member {user.id} is added. {await fate_of(act.tx, 'Their invitation', user.id)}"


async def _edit(act: Act) -> str:
    # What the operator left alone must not undo what the member has changed since the page was shown.
    form = act.visit.form
    edited = {
        name: value for name, value in _typed(act.visit).items() if str(value) != form.get(f"was_{name}")
    }
    if "currency" in edited and "hourly_rate" in form:
        edited["hourly_rate"] = form["hourly_rate"]
    change = typed.member_change(edited, await users.get(act.tx, act.id))
    act.lead_to(f"/members/{act.id}")
    if not change.given():
        return "Nothing differed, so nothing was changed."
    await act.do(users.update, act.id, change)
    return f"Saved: {', '.join(label(name) for name in change.given())}."


async def _invite(act: Act) -> str:
    await act.do(links.invite, act.id)
    act.lead_to(f"/members/{act.id}")
    what = f"An invitation, whose link signs in once within {links.INVITATION_LASTS.days} days,"
    return await fate_of(act.tx, what, act.id)


async def _activate(act: Act) -> str:
    act.lead_to(f"/members/{act.id}")
    if (await users.get(act.tx, act.id)).active:
        return f"Member {act.id} is active already, so nothing was changed."
    await act.do(users.update, act.id, users.UserChange(active=True))
    return f"Member {act.id} is active again."


async def _before_deactivating(tx: Transaction, visit: Visit) -> Response:
    outcomes = {"kept": leaving.KEPT, "called_off": leaving.CALLED_OFF}
    return show(visit, "deactivate", **await _leaver(tx, visit), **outcomes)


async def _deactivate(act: Act) -> str:
    cancel = act.visit.choice("bookings", ("keep", "cancel")) == "cancel"
    left = await act.do(leaving.deactivate, act.id, leaving.Deactivation(cancel_bookings=cancel))
    act.lead_to(f"/members/{act.id}")
    return f"Member {act.id} is deactivated. {await leaving.outcome(act.tx, act.id, left, cancelled=cancel)}"


async def _before_erasing(tx: Transaction, visit: Visit) -> Response:
    return show(visit, "erase", **await _leaver(tx, visit))


async def _erase(act: Act) -> str:
    if "sure" not in act.visit.form:
        raise Invalid("tick the box to say that you mean it")
    await act.do(personal_data.erase, act.id)
    told = await who_is_told(act.tx, act.tx.addressed - {act.id})
    act.lead_to(f"/members/{act.id}")
    return f"Member {act.id} is erased. Their bills keep their sums. {told}".strip()


async def _leaver(tx: Transaction, visit: Visit) -> dict[str, Any]:
    user = await users.get(tx, id_of(visit))
    ahead = await leaving.ahead(tx, user.id)
    shown = [*ahead.sessions[:PAGE], *ahead.requests[:PAGE]]
    names = await finding.names(tx, (id for booking in shown for id in booking.both))
    return {
        "member": user,
        "ahead": ahead,
        "names": names,
        "most": PAGE,
        "told": await who_is_told(tx, ahead.others(user.id)),
    }
