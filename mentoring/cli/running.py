"""What every command starts with."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from mentoring.settings import Settings
    from mentoring.wiring import Platform

T = TypeVar("T")


def settings_with_queue() -> Settings:
    from mentoring.config.environment import configure
    from mentoring.errors import Refusal

    settings = configure()
    if not settings.queue_url:
        raise Refusal("there is no queue: set MENTORING_QUEUE_URL, as in redis://host:6379")
    return settings


def on_platform(
    work: Callable[[Platform], Awaitable[T]], settings: Settings | None = None, *, worker: bool = False
) -> T:
    import asyncio

    from mentoring.config.environment import configure
    from mentoring.config.logs import configure_logging, log
    from mentoring.domain import refusals
    from mentoring.errors import Refusal
    from mentoring.wiring import open_platform

    async def opened(settings: Settings) -> T:
        async with open_platform(settings, worker=worker) as platform:
            configure_logging(platform.context.settings)
            try:
                return await work(platform)
            except refusals.Refusal as error:
                raise Refusal(str(error)) from None

    if settings:
        return asyncio.run(opened(settings))
    settings = configure()
    new = settings.sqlite_file and not settings.sqlite_file.exists()
    result = asyncio.run(opened(settings))
    if new:
        # In the wrong folder, `pause` or `token` would otherwise seem to have worked.
        advice = "If you meant an existing one, check the working folder and MENTORING_DATABASE_URL."
        log.warning("database.created", file=str(settings.sqlite_file), advice=advice)
    return result
