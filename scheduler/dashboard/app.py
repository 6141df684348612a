"""Routes the sections, behind the sign-in."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from ..database import is_outage
from ..endpoints import health_routes
from ..errors import SchedulerError, describe_error, storable
from ..hosts.background import background
from ..log import log
from ..metrics import metrics_route
from ..scheduler import Scheduler
from . import alerts, claims, listings, once, overview, processes, runs, schedules
from . import outage_pages as outages
from .entrance import Entrance, back_of, redirect
from .forms import read_form
from .gate import CLAIM, FLASH, SESSION, Gate, address_of, same
from .look import Look
from .owners import Owners
from .section import Section, Visit
from .sign_outs import SignOuts

Handler = Callable[[Visit], Awaitable[Response]]

SCRIPTS = [
    Path(__file__).parent / "static" / name
    for name in ("place.js", "forms.js", "notice.js", "unsent.js", "live.js")
]


class Dashboard:
    """An ASGI app to mount at any path. Operators sign in with `token`.

    It also serves `health`, `health/live` and `metrics`, to bearers of `token` or one of `monitor_tokens`.
    `on_action` is awaited after each action that was done, with the visit and the action's sentence.
    `owners` says whose each stored schedule is. `title` heads each page.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        token: str,
        *,
        sections: Iterable[Section] = (),
        monitor_tokens: Iterable[str] = (),
        on_action: Callable[[Visit, str], Awaitable[None]] | None = None,
        owners: Owners | None = None,
        title: str = "Scheduler",
    ) -> None:
        if not isinstance(token, str) or not token.strip():
            raise ValueError("the dashboard's token is empty: pass a long random secret")
        self._scheduler, self._gate = scheduler, Gate(token.strip(), scheduler.clock)
        self._on_action, self._owners, self._sign_outs = on_action, owners, SignOuts(scheduler)
        self._entrance = entrance = Entrance(self._gate, self._sign_outs)
        self._sections = [overview.SECTION, listings.HISTORY, runs.SECTION, schedules.SECTION, *sections]
        self._sections += [alerts.SECTION, outages.SECTION, processes.SECTION]
        folders = [section.templates for section in self._sections if section.templates]
        self._look = Look(*folders, script=SCRIPTS)
        self._look.templates.globals["site_title"] = title

        tokens = [token.strip(), *monitor_tokens]
        routes = [
            *health_routes(scheduler, tokens),
            metrics_route(scheduler, tokens),
            self._route("GET", "/sign-in", entrance.form, public=True),
            self._route("POST", "/sign-in", entrance.sign_in, public=True),
            self._route("POST", "/sign-out", entrance.sign_out),
            self._route("POST", "/zone", entrance.choose_zone),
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
            visit = Visit(request, self._scheduler, self._look, self._sections, section, owners=self._owners)
            try:
                if not public:
                    try:
                        await self._recognize(visit)
                    except Exception as error:
                        # The sign-in may have been ended, so nothing that is stored may be shown.
                        if handler is overview.overview and _no_database(error):
                            return await overview.without_database(visit, error)
                        if handler != self._entrance.sign_out:
                            raise
                largest_file = section.uploads.get(path, 0) if section else 0
                if method == "POST" and (visit.csrf or not largest_file):
                    visit.form, visit.files = await read_form(request, largest_file)
                return await (handler(visit) if public else self._signed_in(handler, visit))
            except HTTPException as error:
                return visit.page("error.html", error.status_code, message=error.detail)
            except Exception as error:
                if not _no_database(error):
                    raise
                message = f"The database does not answer: {describe_error(error).splitlines()[0]}"
                log.error("dashboard.no_database", error=message)
                return visit.page("error.html", 503, message=message)

        return Route(path, endpoint, methods=[method])

    async def _recognize(self, visit: Visit) -> None:
        visit.csrf = self._gate.read(visit.request, SESSION) or ""
        if visit.csrf and await self._sign_outs.has_ended(visit.csrf):
            visit.csrf = ""

    async def _signed_in(self, handler: Handler, visit: Visit) -> Response:
        request, posted = visit.request, visit.request.method == "POST"
        if not visit.csrf:
            wanted = back_of(visit) if posted else visit.here
            unsent = 1 if posted and handler != self._entrance.sign_out else None
            return redirect(
                visit.url("/sign-in", back=None if wanted == visit.url() else wanted, unsent=unsent)
            )
        if posted and not same(visit.form.get("csrf", ""), visit.csrf):
            raise HTTPException(403, "That form is out of date or not ours, so nothing was done. Try again.")
        # A page that refreshes itself in another tab must not take the message that is meant for this one.
        if not posted and "X-Refresh" not in request.headers and (flash := self._gate.read(request, FLASH)):
            visit.flash, visit.claim = flash, self._gate.read(request, CLAIM) or ""
        response = await handler(visit)
        if (claim := request.headers.get("X-Claim")) and not await claims.holds(visit, unquote(claim)):
            response.headers["X-Claim"] = "untrue"
        if visit.flash:
            for cookie in (FLASH, CLAIM):
                self._gate.write(request, response, cookie, None)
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
            done, (message, acted) = True, await once.act(action, visit)
        except once.StillActing:
            response = redirect(back_of(visit))
            self._gate.write(request, response, FLASH, ("warn", once.UNANSWERED))
            return response
        except refusals as error:
            done, acted, message = False, False, f"Nothing was changed: {error}"
        if form and not message:
            return await form(visit)
        log.info(
            "operator.acted" if acted else "operator.repeated" if done else "operator.refused",
            action=request.scope["path"],
            result=message,
            client=address_of(request),
        )
        if acted and self._on_action:
            try:
                await self._on_action(visit, message)
            except Exception as error:
                # The action stands, and an error page would invite doing it again.
                log.error("operator.not_recorded", action=request.scope["path"], error=describe_error(error))
        if form and not done:
            visit.flash = "bad", message
            return await form(visit)
        response = redirect((done and visit.next) or back_of(visit))
        self._gate.write(request, response, FLASH, ("good" if done else "bad", storable(message, 300)))
        self._gate.write(request, response, CLAIM, (done and visit.claim) or None)
        return response


def _no_database(error: Exception) -> bool:
    return is_outage(error) or isinstance(error, TimeoutError)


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
        return redirect(visit.url(f"/{rest.strip('/')}", **visit.request.query_params))
    raise HTTPException(404, "There is no page at this address.")
