"""One request for a member's page: its cookie, its form, and the check that the form is ours."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass, field
from secrets import token_urlsafe
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from mentoring.domain import tokens
from mentoring.domain.fields import MOST_FIELDS
from mentoring.domain.refusals import Refusal, TooMany
from mentoring.web.account.look import look
from mentoring.web.api.authentication import Caller, recognize
from mentoring.web.api.endpoint import log, parse_id
from mentoring.wiring import Platform
from scheduler.database import UNAVAILABLE, is_outage

HOME = "/account/"
COOKIE = "member"


@dataclass
class Visit:
    request: Request
    caller: Caller
    cookie: str
    """A sign-in's token, or for a stranger a random value. Either way, forms are tied to it."""
    form: dict[str, str] = field(default_factory=dict)
    refusal: Refusal | None = None

    @property
    def platform(self) -> Platform:
        return self.caller.platform

    @property
    def id(self) -> int:
        return parse_id(self.request.path_params["id"])

    @property
    def csrf(self) -> str:
        key = self.platform.context.settings.secret_key.encode()
        return hmac.new(key, f"member form:{self.cookie}".encode(), "sha256").hexdigest()

    def given(self, *names: str) -> dict[str, str]:
        return {name: self.form[name] for name in names if name in self.form}

    def page(self, template: str, /, **values: Any) -> Response:
        """After a refusal it has that status, says why, and keeps what was typed."""
        response = look().page(
            template,
            self.refusal.status if self.refusal else 200,
            **{"zone": None, **values},
            csrf=self.csrf,
            refusal=self.refusal,
            refused_form=self.request.url.path if self.refusal else None,
            typed=self.form,
            done=self.request.query_params.get("done"),
        )
        if isinstance(self.refusal, TooMany):
            response.headers["Retry-After"] = str(self.refusal.retry_after)
        return response


@dataclass(frozen=True)
class Screen:
    """A GET shows it. A POST acts, and goes to where `act` says, or if refused shows it again."""

    path: str
    show: Callable[[Visit], Awaitable[Response]]
    act: Callable[[Visit], Awaitable[str]] | None = None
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
        if not (self.public or visit.caller.actor):
            return RedirectResponse(f"{HOME}sign-in", 303)
        if self.act is None or request.method != "POST":
            response = await self.show(visit)
        elif not await _read_form(visit):
            # No cookie is set here: a form on another site comes without ours, and must not replace it.
            return look().page("trouble.html", 403, forged=True)
        else:
            try:
                response = RedirectResponse(HOME + await self.act(visit), 303)
            except Refusal as refusal:
                visit.refusal = refusal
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


async def _read_form(visit: Visit) -> bool:
    """Whether it came from a page that we gave this browser."""
    # A neighbouring subdomain could plant a cookie of its own, along with the matching field.
    if visit.request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return False
    try:
        form = await visit.request.form(max_files=0, max_fields=MOST_FIELDS)
    except (HTTPException, ClientDisconnect):
        return False
    visit.form = {name: str(value) for name, value in form.items()}
    return hmac.compare_digest(visit.form.get("csrf", "").encode(errors="replace"), visit.csrf.encode())
