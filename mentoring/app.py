"""The web application."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import BaseRoute
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from mentoring.config.environment import configure
from mentoring.config.logs import configure_logging
from mentoring.settings import Settings
from mentoring.web.account import account_routes
from mentoring.web.api import api_routes
from mentoring.web.dashboard import dashboard_routes
from mentoring.wiring import Platform, open_platform
from scheduler.endpoints import health_routes

MAX_BODY_SIZE = 1024 * 1024


def build_app(platform: Platform) -> Starlette:
    """The app of an open platform. Starting its scheduler is left to the caller."""
    return _starlette(platform.context.settings, routes=_routes(platform))


def create_app(settings: Settings | None = None) -> Starlette:
    """For any ASGI server, as in `uvicorn mentoring.app:create_app --factory`."""
    settings = settings or configure()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with open_platform(settings) as platform, platform.scheduler:
            configure_logging(platform.context.settings)
            app.router.routes = _routes(platform)
            gc.freeze()
            yield

    return _starlette(settings, lifespan=lifespan)


def _starlette(settings: Settings, **parts: Any) -> Starlette:
    proxies = Middleware(ProxyHeadersMiddleware, trusted_hosts=list(settings.trusted_proxies))
    return Starlette(middleware=[proxies], max_body_size=MAX_BODY_SIZE, **parts)


def _routes(platform: Platform) -> list[BaseRoute]:
    tokens = [platform.admin_token, platform.watchdog_token]
    return [
        *health_routes(platform.scheduler, tokens=tokens),
        *api_routes(platform),
        *account_routes(platform),
        *dashboard_routes(platform),
    ]
