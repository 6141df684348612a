"""What every command starts with."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from mentoring.settings import Settings
    from mentoring.wiring import Platform

T = TypeVar("T")


def on_platform(
    work: Callable[[Platform], Awaitable[T]], settings: Settings | None = None, *, worker: bool = False
) -> T:
    import asyncio

    from mentoring.environment import configure
    from mentoring.logs import configure_logging
    from mentoring.wiring import open_platform

    async def opened() -> T:
        async with open_platform(settings or configure(), worker=worker) as platform:
            configure_logging(platform.context.settings)
            return await work(platform)

    return asyncio.run(opened())
