"""Signing in and up. A mailed link opens a page, and only that page's button spends it."""

from collections.abc import Awaitable, Callable
from functools import partial

from starlette.responses import RedirectResponse, Response

from mentoring.domain import links, tokens
from mentoring.domain.accounts import OPEN_ROLES, Newcomer, Proof, SignIn
from mentoring.domain.passwords import SHORTEST
from mentoring.domain.tokens import Token
from mentoring.transactions import read
from mentoring.web.account.typed import zone_names
from mentoring.web.account.visit import HOME, Screen, Visit
from mentoring.web.api import auth
from mentoring.web.api.authentication import Caller


async def _show(template: str, visit: Visit) -> Response:
    if visit.caller.actor and template != "reset.html":
        return RedirectResponse(HOME, 303)
    return visit.page(template, roles=OPEN_ROLES[visit.platform.context.settings.sign_up])


async def _ask(ask: Callable[[Caller, auth.Address], Awaitable[None]], then: str, visit: Visit) -> str:
    await ask(visit.caller, auth.Address.parse(visit.given("email")))
    return f"{then}?done=mailed"


async def _sign_in(visit: Visit) -> str:
    credentials = auth.Credentials.parse(visit.given("email", "password"))
    return await _enter(visit, await auth.sign_in(visit.caller, credentials))


async def _show_link(visit: Visit) -> Response:
    secret, token = await _link(visit)
    if token is None:
        visit.refusal = visit.refusal or links.spent()
    roles = OPEN_ROLES[visit.platform.context.settings.sign_up]
    return visit.page(
        "link.html", secret=secret, link=token, roles=roles, zones=zone_names(), shortest=SHORTEST
    )


async def _follow_link(visit: Visit) -> str:
    secret, token = await _link(visit)
    caller, proof = visit.caller, {"token": secret}
    if token and token.kind == "password_reset":
        reset = auth.Reset.parse(proof | visit.given("password"))
        return await _enter(visit, await auth.confirm_password_reset(caller, reset), "?done=password")
    if token and token.user_id is None:
        new = Newcomer.parse(proof | visit.given("name", "role", "timezone"))
        return await _enter(visit, await auth.confirm_sign_up(caller, new), "?done=joined")
    if token and token.kind == "email_verification":
        confirmed = await auth.confirm_email_verification(caller, Proof.parse(proof))
        return await _enter(visit, confirmed, "?done=verified")
    return await _enter(visit, await auth.confirm_magic_link(caller, Proof.parse(proof)))


async def _link(visit: Visit) -> tuple[str, Token | None]:
    secret = visit.form.get("token", visit.request.query_params.get("token", "")).strip()
    async with read(visit.platform) as tx:
        token = await tokens.find(tx, secret)
    return secret, token if token and token.kind != "sign_in" else None


async def _enter(visit: Visit, sign_in: SignIn, query: str = "") -> str:
    if visit.caller.actor:
        await auth.sign_out(visit.caller)
    visit.cookie = sign_in.token
    return query


_door = partial(Screen, public=True)

DOORS = [
    _door("sign-in", partial(_show, "sign_in.html"), partial(_ask, auth.magic_link, "sign-in")),
    _door("sign-in/password", partial(_show, "password.html"), _sign_in),
    _door("sign-up", partial(_show, "sign_up.html"), partial(_ask, auth.sign_up, "sign-up")),
    _door("reset", partial(_show, "reset.html"), partial(_ask, auth.password_reset, "reset")),
    _door(links.PATH.removeprefix(HOME), _show_link, _follow_link),
]
