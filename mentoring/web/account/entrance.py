"""Signing in and up. A mailed link opens a page, and only that page's button spends it."""

from collections.abc import Awaitable, Callable
from functools import partial

from starlette.responses import RedirectResponse, Response

from mentoring.domain.accounts import links, tokens
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts.passwords import SHORTEST
from mentoring.domain.accounts.sign_ins import OPEN_ROLES, Newcomer, Proof, SignIn
from mentoring.domain.accounts.tokens import Token
from mentoring.domain.transaction import Actor
from mentoring.transactions import read
from mentoring.web.account.notes import HOME
from mentoring.web.account.typed import zone_names
from mentoring.web.account.visit import Screen, Visit
from mentoring.web.api import auth
from mentoring.web.api.authentication import Caller

PASSWORD_SET = "Your password is set, and you are signed out everywhere else."
_MAILED = "If that address has an account, a link is on its way to it. You can close this page."
_UNDONE = (
    "The account is back at this address. Its password is removed, and everyone else is signed out. Check "
    "your sessions, reports and profile for changes that you did not make."
)


async def _show(template: str, visit: Visit) -> Response:
    if visit.caller.actor and template != "reset.html":
        return RedirectResponse(HOME, 303)
    return visit.page(template, roles=OPEN_ROLES[visit.platform.context.settings.sign_up])


async def _ask(ask: Callable[[Caller, auth.Address], Awaitable[None]], then: str, visit: Visit) -> None:
    notice = "A link is on its way to that address. Open it to go on." if then == "sign-up" else _MAILED
    await ask(visit.once(notice, then), auth.Address.parse(visit.given("email")))


async def _sign_in(visit: Visit) -> None:
    credentials = auth.Credentials.parse(visit.given("email", "password"))
    await _enter(visit, await auth.sign_in(visit.once(), credentials))


async def _show_link(visit: Visit) -> Response:
    secret, token = await _link(visit)
    actor = visit.caller.actor
    foreign = bool(token and token.kind == "address_change" and actor != Actor(token.user_id))
    if foreign:
        visit.refusal = accounts.not_theirs()
    elif token is None:
        visit.refusal = visit.refusal or links.spent()
    return visit.page(
        "link.html",
        secret=secret,
        link=token,
        foreign=foreign,
        signed_in=actor is not None,
        roles=OPEN_ROLES[visit.platform.context.settings.sign_up],
        zones=zone_names(),
        shortest=SHORTEST,
    )


async def _follow_link(visit: Visit) -> None:
    secret, token = await _link(visit)
    proof = {"token": secret}
    if token is None or token.kind == "magic_link":
        sign_in = await auth.confirm_magic_link(visit.once(), Proof.parse(proof))
    elif token.kind == "password_reset":
        reset = auth.Reset.parse(proof | visit.given("password"))
        sign_in = await auth.confirm_password_reset(visit.once(PASSWORD_SET), reset)
    elif token.user_id is None:
        new = Newcomer.parse(proof | visit.given("name", "role", "timezone"))
        sign_in = await auth.confirm_sign_up(visit.once("Your account is ready."), new)
    else:
        caller = visit.once(_UNDONE if token.kind == "address_undo" else "Your address is confirmed.")
        sign_in = await auth.confirm_email_verification(caller, Proof.parse(proof))
    await _enter(visit, sign_in)


async def _link(visit: Visit) -> tuple[str, Token | None]:
    secret = visit.form.get("token", visit.request.query_params.get("token", "")).strip()
    async with read(visit.platform) as tx:
        token = await tokens.find(tx, secret)
    return secret, token if token and token.kind != "sign_in" else None


async def _enter(visit: Visit, sign_in: SignIn) -> None:
    if visit.caller.actor:
        await auth.sign_out(visit.caller)
    visit.cookie = sign_in.token


_door = partial(Screen, public=True)

DOORS = [
    _door("sign-in", partial(_show, "sign_in.html"), partial(_ask, auth.magic_link, "sign-in")),
    _door("sign-in/password", partial(_show, "password.html"), _sign_in),
    _door("sign-up", partial(_show, "sign_up.html"), partial(_ask, auth.sign_up, "sign-up")),
    _door("reset", partial(_show, "reset.html"), partial(_ask, auth.password_reset, "reset")),
    _door(links.PATH.removeprefix(HOME), _show_link, _follow_link),
]
