"""One request for a member's page: its cookie, its form, and the checks that the form is ours and new."""

import hmac
import json
from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from secrets import token_hex, token_urlsafe
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from mentoring.domain.accounts import forms, tokens
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.fields import MOST_FIELDS
from mentoring.domain.refusals import Refusal, TooMany
from mentoring.transactions import read
from mentoring.web.account.look import look
from mentoring.web.api.authentication import Caller, recognize
from mentoring.web.api.endpoint import log, parse_id
from mentoring.wiring import Platform
from scheduler.database import UNAVAILABLE, is_outage

HOME = "/account/"
COOKIE = "member"
_NONCE = 32
"""The length of the random start of a page's `csrf`."""


@dataclass
class Visit:
    request: Request
    caller: Caller
    cookie: str
    """A sign-in's token, or for a stranger a random value. Either way, forms are tied to it."""
    form: dict[str, str] = field(default_factory=dict)
    refusal: Refusal | None = None
    outcome: str = ""
    """Where a form leads once it has acted, from the member page."""

    @property
    def platform(self) -> Platform:
        return self.caller.platform

    @property
    def id(self) -> int:
        return parse_id(self.request.path_params["id"])

    def once(self, outcome: str) -> Caller:
        """The caller for this form's action, which then acts at most once and leads to `outcome`."""
        self.outcome = outcome
        form = forms.Form(self._of_form("key"), outcome, self._of_form("sign-in"))
        return replace(self.caller, form=form)

    async def repeats(self) -> bool:
        """Whether this form has acted already. If so, the visit ends as that one did, signed in or not."""
        sign_in = self._of_form("sign-in")
        async with read(self.platform) as tx:
            if acted := await forms.acted(tx, self._of_form("key")):
                self.outcome = acted.outcome
                if acted.just_now and await accounts.signed_in(tx, sign_in):
                    self.cookie = sign_in
        return acted is not None

    @property
    def is_ours(self) -> bool:
        """Whether the form came from a page that we gave this browser."""
        given = self.form.get("csrf", "")
        # A second tap may already carry the cookie that the first was answered with.
        return _same(given, self._csrf(given[:_NONCE])) or _same(self.cookie, self._of_form("sign-in"))

    def given(self, *names: str) -> dict[str, str]:
        return {name: self.form[name] for name in names if name in self.form}

    def page(self, template: str, /, **values: Any) -> Response:
        """After a refusal it has that status, says why, and keeps what was typed."""
        response = look().page(
            template,
            self.refusal.status if self.refusal else 200,
            **{"zone": None, **values},
            csrf=self._csrf(token_hex(_NONCE // 2)),
            refusal=self.refusal,
            refused_form=self.request.url.path if self.refusal else None,
            typed=self.form,
            done=self.request.query_params.get("done"),
        )
        if isinstance(self.refusal, TooMany):
            response.headers["Retry-After"] = str(self.refusal.retry_after)
        return response

    def _csrf(self, nonce: str) -> str:
        """Each showing of a page has its own, which tells a second tap from a second thought."""
        return nonce + self._signed("form", self.cookie, nonce)

    def _of_form(self, purpose: str) -> str:
        return self._signed(purpose, self.request.url.path, sorted(self.form.items()))

    def _signed(self, *parts: object) -> str:
        key = self.platform.context.settings.secret_key.encode()
        return hmac.new(key, json.dumps(["member", *parts]).encode(), "sha256").hexdigest()


Show = Callable[[Visit], Awaitable[Response]]


@dataclass(frozen=True)
class Screen:
    """A GET shows it. A POST acts, and goes to the outcome, or if refused shows it again.

    `act` must act through `Visit.once`.
    """

    path: str
    show: Show
    act: Callable[[Visit], Awaitable[None]] | None = None
    _: KW_ONLY
    public: bool = False

    def route(self, platform: Platform) -> Route:
        async def serve(request: Request) -> Response:
            try:
                return await self._serve(platform, request)
            except UNAVAILABLE as error:
                return outage_page(error)

        return Route(HOME + self.path, serve, methods=["GET", "POST"] if self.act else ["GET"])

    async def _serve(self, platform: Platform, request: Request) -> Response:
        cookie = request.cookies.get(COOKIE) or token_urlsafe(32)
        visit = Visit(request, await recognize(platform, request, cookie), cookie)
        act = self.act if request.method == "POST" else None
        sent = act is not None and await _read_form(visit) and visit.is_ours
        response: Response
        # Before the check for a member, since the first sending may have ended this sign-in.
        if sent and await visit.repeats():
            response = RedirectResponse(HOME + visit.outcome, 303)
        elif not (self.public or visit.caller.actor):
            return RedirectResponse(f"{HOME}sign-in", 303)
        elif act is None:
            response = await self.show(visit)
        elif not sent:
            # No cookie is set here: a form on another site comes without ours, and must not replace it.
            return look().page("trouble.html", 403, forged=True)
        elif await _attempt(act, visit):
            response = RedirectResponse(HOME + visit.outcome, 303)
        else:
            response = await self.show(visit)
        if visit.cookie != request.cookies.get(COOKIE):
            secure = request.url.scheme == "https" or platform.context.settings.base_url.startswith("https:")
            age = int(tokens.LIFETIMES["sign_in"].total_seconds())
            response.set_cookie(COOKIE, visit.cookie, age, path=HOME, secure=secure, httponly=True)
        return response


def outage_page(error: Exception) -> Response:
    if not is_outage(error):
        raise error
    log.error("account.database_unavailable", exc_info=error)
    return look().page("trouble.html", 503, forged=False)


async def _attempt(act: Callable[[Visit], Awaitable[None]], visit: Visit) -> bool:
    try:
        await act(visit)
    except Refusal as refusal:
        # It may have lost a race with its own twin.
        if not await visit.repeats():
            visit.refusal = refusal
    return visit.refusal is None


async def _read_form(visit: Visit) -> bool:
    """False for one that is damaged, or that the browser says is another site's."""
    # A neighbouring subdomain could plant a cookie of its own, along with the matching field.
    if visit.request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return False
    try:
        form = await visit.request.form(max_files=0, max_fields=MOST_FIELDS)
    except (HTTPException, ClientDisconnect):
        return False
    visit.form = {name: str(value) for name, value in form.items()}
    return True


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode(errors="replace"))
