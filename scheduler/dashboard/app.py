"""Routes the sections, behind the sign-in."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from ..database import is_outage
from ..endpoints import health_routes
from ..errors import SchedulerError, describe_error, storable
from ..hosts.background import background
from ..log import log
from ..metrics import metrics_route
from ..scheduler import Scheduler
from . import listings, overview, runs
from .forms import read_form
from .gate import FLASH, SESSION, Gate, address_of, same
from .look import Look
from .section import Section, Visit
from .words import span

Handler = Callable[[Visit], Awaitable[Response]]


class Dashboard:
    """An ASGI app to mount at any path. Operators sign in with `token`.

    It also serves `health`, `health/live` and `metrics`, to bearers of `token` or one of `monitor_tokens`.
    `on_action` is awaited after each action that was done, with the visit and the action's sentence.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        token: str,
        *,
        sections: Iterable[Section] = (),
        monitor_tokens: Iterable[str] = (),
        on_action: Callable[[Visit, str], Awaitable[None]] | None = None,
    ) -> None:
        if not isinstance(token, str) or not token.strip():
            raise ValueError("the dashboard's token is empty: pass a long random secret")
        self._scheduler, self._gate = scheduler, Gate(token.strip(), scheduler.clock)
        self._on_action = on_action
        self._sections = [overview.SECTION, listings.HISTORY, runs.SECTION, listings.SCHEDULES, *sections]
        self._sections += [listings.ALERTS, listings.PROCESSES]
        folders = [section.templates for section in self._sections if section.templates]
        self._look = Look(*folders, script=Path(__file__).parent / "static" / "live.js")

        tokens = [token.strip(), *monitor_tokens]
        routes = [
            *health_routes(scheduler, tokens),
            metrics_route(scheduler, tokens),
            self._route("GET", "/sign-in", self._sign_in_form, public=True),
            self._route("POST", "/sign-in", self._sign_in, public=True),
            self._route("POST", "/sign-out", self._sign_out),
        ]
        for section in self._sections:
            routes += [self._route("GET", path, page, section) for path, page in section.pages.items()]
            for path, action in section.actions.items():
                act = partial(self._act, action, section.pages.get(path))
                routes.append(self._route("POST", path, act, section))
        self._router = Router([*routes, self._route("GET", "/{rest:path}", _no_page)], redirect_slashes=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._router(_with_prefix(scope), receive, send)

    def wsgi(self, environ: Any, start_response: Any) -> Iterator[bytes]:
        """The same as a WSGI app."""
        from a2wsgi import ASGIMiddleware

        with background.loop() as loop:
            yield from ASGIMiddleware(self, loop=loop)({"REMOTE_PORT": "0"} | environ, start_response)  # type: ignore[arg-type]

    def beside(self, app: Callable[[Any, Any], Any], path: str = "/scheduler") -> Callable[[Any, Any], Any]:
        """A WSGI app that is this dashboard under `path`, and `app` everywhere else."""
        path = f"/{path.strip('/')}"

        def both(environ: Any, start_response: Any) -> Any:
            if not f"{environ.get('PATH_INFO', '')}/".startswith(f"{path}/"):
                return app(environ, start_response)
            under = {
                "SCRIPT_NAME": environ.get("SCRIPT_NAME", "") + path,
                "PATH_INFO": environ["PATH_INFO"][len(path) :],
            }
            return self.wsgi(environ | under, start_response)

        return both

    def _route(
        self,
        method: str,
        path: str,
        handler: Handler,
        section: Section | None = None,
        *,
        public: bool = False,
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            visit = Visit(request, self._scheduler, self._look, self._sections, section)
            try:
                if not public:
                    visit.csrf = self._gate.read(request, SESSION) or ""
                largest_file = section.uploads.get(path, 0) if section else 0
                if method == "POST" and (visit.csrf or not largest_file):
                    visit.form, visit.files = await read_form(request, largest_file)
                return await (handler(visit) if public else self._signed_in(handler, visit))
            except HTTPException as error:
                return visit.page("error.html", error.status_code, message=error.detail)
            except Exception as error:
                if not (is_outage(error) or isinstance(error, TimeoutError)):
                    raise
                message = f"The database does not answer: {describe_error(error).splitlines()[0]}"
                log.error("dashboard.no_database", error=message)
                return visit.page("error.html", 503, message=message)

        return Route(path, endpoint, methods=[method])

    async def _signed_in(self, handler: Handler, visit: Visit) -> Response:
        request, posted = visit.request, visit.request.method == "POST"
        if not visit.csrf:
            wanted = _back(visit) if posted else visit.here
            return _redirect(visit.url("/sign-in", back=None if wanted == visit.url() else wanted))
        if posted and not same(visit.form.get("csrf", ""), visit.csrf):
            raise HTTPException(403, "That form is out of date or not ours, so nothing was done. Try again.")
        # A page that refreshes itself in another tab must not take the message that is meant for this one.
        if not posted and "X-Refresh" not in request.headers:
            visit.flash = self._gate.read(request, FLASH)
        response = await handler(visit)
        if visit.flash:
            self._gate.write(request, response, FLASH, None)
        return response

    async def _act(
        self, action: Callable[[Visit], Awaitable[str]], form: Handler | None, visit: Visit
    ) -> Response:
        request = visit.request
        refusals: tuple[type[Exception], ...] = (
            SchedulerError,
            *(visit.section.refusals if visit.section else ()),
        )
        try:
            done, message = True, await action(visit)
        except refusals as error:
            done, message = False, f"Nothing was changed: {error}"
        if form and not message:
            return await form(visit)
        log.info(
            "operator.acted" if done else "operator.refused",
            action=request.scope["path"],
            result=message,
            client=address_of(request),
        )
        if done and self._on_action:
            try:
                await self._on_action(visit, message)
            except Exception as error:
                # The action stands, and an error page would invite doing it again.
                log.error("operator.not_recorded", action=request.scope["path"], error=describe_error(error))
        if form and not done:
            visit.flash = "bad", message
            return await form(visit)
        response = _redirect((done and visit.next) or _back(visit))
        self._gate.write(request, response, FLASH, ("good" if done else "bad", storable(message, 300)))
        return response

    async def _sign_in_form(self, visit: Visit, status: int = 200, error: str = "") -> Response:
        return visit.page("sign_in.html", status, error=error, back=_back(visit))

    async def _sign_in(self, visit: Visit) -> Response:
        request = visit.request
        if request.headers.get("Sec-Fetch-Site") == "cross-site":
            # Else another site could use up an operator's attempts from the operator's own browser.
            raise HTTPException(403, "Sign in from the dashboard's own page.")
        if wait := self._gate.wait(request):
            error = f"Too many wrong tokens. Try again in {span(wait)}."
            response = await self._sign_in_form(visit, 429, error)
            response.headers["Retry-After"] = str(wait)
            return response
        if not self._gate.admits(request, visit.form.get("token", "").strip()):
            log.warning("operator.sign_in_refused", client=address_of(request))
            return await self._sign_in_form(visit, 403, "That is not the admin token.")
        log.info("operator.signed_in", client=address_of(request))
        response = _redirect(_back(visit))
        self._gate.open_session(request, response)
        return response

    async def _sign_out(self, visit: Visit) -> Response:
        log.info("operator.signed_out", client=address_of(visit.request))
        response = _redirect(visit.url("/sign-in"))
        self._gate.write(visit.request, response, SESSION, None)
        return response


def _with_prefix(scope: Scope) -> Scope:
    """Litestar takes the mount's path off `path` without putting it in `root_path`, and adds a slash."""
    root, path = scope.get("root_path", ""), scope.get("path", "")
    whole = unquote((scope.get("raw_path") or b"").decode("latin-1").partition("?")[0]).removeprefix(root)
    if "litestar_app" in scope and whole.rstrip("/").endswith(inner := f"/{path.strip('/')}".rstrip("/")):
        root += whole.rstrip("/").removesuffix(inner)
        path = root + inner
    # A WSGI server hands over the mount's own address without its slash.
    return {**scope, "root_path": root, "path": f"{root}/" if path == root else path}


async def _no_page(visit: Visit) -> Response:
    rest = visit.request.path_params["rest"]
    if rest.endswith("/"):
        return _redirect(visit.url(f"/{rest.strip('/')}", **visit.request.query_params))
    raise HTTPException(404, "There is no page at this address.")


def _back(visit: Visit) -> str:
    """Where the operator came from, if that is a page of this dashboard."""
    back = visit.form.get("back") or visit.request.query_params.get("back", "")
    ours = back.startswith(visit.url()) and re.fullmatch(r"/(?!/)(?!.*/\.\.)[\w%/.~?&=+-]{0,4000}", back)
    return back if ours else visit.url()


def _redirect(to: str) -> Response:
    return RedirectResponse(to, 303, {"Cache-Control": "no-store"})
