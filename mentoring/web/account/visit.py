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
from mentoring.domain.fields import MOST_FIELDS, SECRET_FIELDS
from mentoring.domain.refusals import Refusal, TooMany
from mentoring.domain.transaction import Transaction
from mentoring.transactions import read
from mentoring.web.account.look import look
from mentoring.web.account.notes import HOME, NOTICE, UNSENT, Notes
from mentoring.web.api.authentication import Caller, recognize
from mentoring.web.api.endpoint import log, parse_id
from mentoring.wiring import Platform
from scheduler.database import UNAVAILABLE, is_outage

COOKIE = "member"
SIGNED_OUT = "You are signed out."
_NOT_KEPT = ("csrf", "author", "prices", *SECRET_FIELDS)
_NONCE = 32
"""The length of the random start of a page's `csrf`."""


class Unsent(Refusal):
    """A form came after its sign-in had ended, and is now shown again."""

    status = 200


@dataclass
class Visit:
    request: Request
    caller: Caller
    cookie: str
    """A sign-in's token, or for a stranger a random value. Either way, forms are tied to it."""
    notes: Notes
    form: dict[str, str] = field(default_factory=dict)
    refusal: Refusal | None = None
    refused_form: str | None = None
    """The path of a refused form, if that is not this request's."""
    notice: str = ""
    outcome: str = ""
    """Where a form leads once it has acted, from the member page."""

    @property
    def platform(self) -> Platform:
        return self.caller.platform

    @property
    def id(self) -> int:
        return parse_id(self.request.path_params["id"])

    def once(self, notice: str = "", outcome: str = "") -> Caller:
        """The caller for this form's action, which then acts at most once and leads to `outcome`."""
        self.notice, self.outcome = notice, outcome
        form = forms.Form(self._of_form("key"), outcome, notice, self._of_form("sign-in"))
        return replace(self.caller, form=form)

    async def say(self, tx: Transaction, notice: str) -> None:
        """In the transaction of the action, so that a second tap is told the same."""
        self.notice = notice
        await forms.say(tx, self._of_form("key"), notice)

    async def repeats(self) -> bool:
        """Whether this form has acted already. If so, the visit ends as that one did, signed in or not."""
        sign_in = self._of_form("sign-in")
        async with read(self.platform) as tx:
            if acted := await forms.acted(tx, self._of_form("key")):
                self.outcome, self.notice = acted.outcome, acted.notice
                if acted.notice and acted.age > forms.STILL_NEWS:
                    self.notice = "You had sent that form before, so nothing was done now."
                if acted.age < forms.SECOND_TAP and await accounts.signed_in(tx, sign_in):
                    self.cookie = sign_in
        return acted is not None

    def lead_to(self, outcome: str, notice: str, tone: str = "good") -> Response:
        if notice:
            self.notes.leave(NOTICE, [tone, notice])
        return RedirectResponse(HOME + outcome, 303)

    @property
    def author(self) -> int | None:
        """The member whose page the form is from, which still shows once that sign-in has ended."""
        id = (given := self.form.get("author", "")).partition(".")[0]
        return int(id) if _same(given, self._proof(id)) else None

    def keep_form(self) -> bool:
        """For its author's next page, where it is filled in again but not sent."""
        typed = {name: text for name, text in self.form.items() if name not in _NOT_KEPT}
        return bool(self.author and self.notes.leave(UNSENT, [self.author, self.request.url.path, typed]))

    def restore_form(self) -> None:
        if self.request.method == "GET" and not self.refusal and (kept := self.notes.take(UNSENT)):
            author, path, typed = kept
            if author == self.caller.member.user_id:
                advice = (
                    "Check what you typed, and send it again" if typed else "Do it again if you still want to"
                )
                self.form, self.refused_form = typed, path
                self.refusal = Unsent().plainly(
                    f"Your sign-in had ended, so your last form was not sent. {advice}."
                )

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
            author=self.caller.actor and self._proof(str(self.caller.actor.user_id)),
            refused_form=self.refusal and (self.refused_form or self.request.url.path),
            typed=self.form,
            done=self.notes.take(NOTICE),
        )
        if isinstance(self.refusal, TooMany):
            response.headers["Retry-After"] = str(self.refusal.retry_after)
        return response

    def _csrf(self, nonce: str) -> str:
        """Each showing of a page has its own, which tells a second tap from a second thought."""
        return nonce + self._signed("form", self.cookie, nonce)

    def _proof(self, member: str) -> str:
        return f"{member}.{self._signed('author', member)}"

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
        caller = await recognize(platform, request, cookie)
        visit = Visit(request, caller, cookie, Notes(platform.context, request))
        act = self.act if request.method == "POST" else None
        readable = act is not None and await _read_form(visit)
        sent = readable and visit.is_ours
        # Before the check for a member, since the first sending may have ended this sign-in.
        if sent and await visit.repeats():
            response = visit.lead_to(visit.outcome, visit.notice)
        elif not (self.public or caller.actor):
            return visit.notes.onto(self._turn_away(visit, readable))
        elif act is None:
            response = await self.show(visit)
        elif not sent:
            if caller.actor and visit.author == caller.actor.user_id and visit.keep_form():
                return visit.notes.onto(visit.lead_to("", ""))
            # No cookie is set here: a form on another site comes without ours, and must not replace it.
            return look().page("trouble.html", 403, forged=True)
        elif await _attempt(act, visit):
            response = visit.lead_to(visit.outcome, visit.notice)
        else:
            response = await self.show(visit)
        if visit.cookie != request.cookies.get(COOKIE):
            visit.notes.set_cookie(COOKIE, visit.cookie, int(tokens.LIFETIMES["sign_in"].total_seconds()))
        return visit.notes.onto(response)

    def _turn_away(self, visit: Visit, sent_a_form: bool) -> Response:
        if not sent_a_form:
            return visit.lead_to("sign-in", "")
        if self.path == "sign-out":
            return visit.lead_to("sign-in", SIGNED_OUT)
        advice = (
            "Sign in, and your page will have it ready" if visit.keep_form() else "Sign in, and send it again"
        )
        return visit.lead_to(
            "sign-in", f"Your sign-in had ended, so that form was not sent. {advice}.", "warn"
        )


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
