"""/health and /health/live."""

import asyncio
import hmac
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from .errors import needs_extra
from .scheduler import Scheduler
from .store.queries.vitals import note_watchdog

with needs_extra("dashboard", "Serving health"):
    from starlette.requests import Request
    from starlette.responses import JSONResponse
    from starlette.routing import Route

_FRESH = {"Cache-Control": "no-store"}


def has_token(request: Request, tokens: Iterable[str]) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").strip().partition(" ")
    matches = (hmac.compare_digest(given.strip().encode(), token.encode()) for token in tokens if token)
    return scheme.lower() == "bearer" and any(matches)


def health_routes(scheduler: Scheduler, tokens: Iterable[str] = ()) -> list[Route]:
    """With one of `tokens` as its bearer token, /health adds the problems."""
    tokens = list(tokens)

    async def health(request: Request) -> JSONResponse:
        found = await scheduler.health()
        body: dict[str, Any] = {
            name: getattr(found, name) for name in ("status", "heartbeat_age", "database_id")
        }
        if has_token(request, tokens):
            body["problems"] = [
                {name: getattr(problem, name) for name in ("key", "summary", "advice", "critical")}
                for problem in found.problems
            ]
            if "X-Watchdog" in request.headers:
                await _check_in(scheduler)
        return JSONResponse(body, 503 if found.status == "down" else 200, _FRESH)

    async def live(request: Request) -> JSONResponse:
        return JSONResponse({"status": "live"}, headers=_FRESH)

    return [Route("/health", health), Route("/health/live", live)]


async def _check_in(scheduler: Scheduler) -> None:
    """The answer matters more: a database that cannot be written must not keep it from the watchdog."""
    seen = partial(note_watchdog, now=scheduler.clock.now())

    async def write() -> None:
        with suppress(Exception):
            await scheduler.database.transact(seen)

    await asyncio.wait([asyncio.ensure_future(write())], timeout=1)
