"""`serve`, for a program that has no web server."""

import os
import secrets
import socket
from contextlib import AbstractContextManager

from ..errors import SchedulerError, needs_extra
from ..hosts import signals
from ..hosts.ending import ending
from ..scheduler import Scheduler


def serve(scheduler: Scheduler, host: str, port: int | None) -> None:
    if port is None:
        scheduler.run_forever()
        return
    with needs_extra("dashboard", "--port", SchedulerError):
        import uvicorn
        from starlette.applications import Starlette
        from starlette.responses import RedirectResponse
        from starlette.routing import Mount, Route

        from ..dashboard import Dashboard
        from ..endpoints import health_routes
        from ..metrics import metrics_route
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise SchedulerError(
            f"cannot listen on {host} port {port} ({error}): choose another --port"
        ) from None

    given = os.environ.get("EVERYTICK_TOKEN", "").strip()
    token = given or secrets.token_urlsafe(24)
    routes = [
        *health_routes(scheduler, [token]),
        metrics_route(scheduler, [token]),
        Mount("/scheduler", Dashboard(scheduler, token)),
    ]
    app = Starlette(routes=[*routes, Route("/", lambda _: RedirectResponse("/scheduler/"))])

    class Server(uvicorn.Server):
        def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
            """uvicorn's own handlers would keep a job's forked children from being terminated."""
            return signals.handling(self.handle_exit)

    server = Server(uvicorn.Config(app, lifespan="off", log_config=None, timeout_graceful_shutdown=2))
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/scheduler/"

    scheduler.start_in_thread()
    print(f"Dashboard: {address}" + ("" if given else f"sign-in#token={token}"), flush=True)
    server.run([listener])
    ending.terminated = True
