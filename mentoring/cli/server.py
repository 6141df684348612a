"""Commands that run until a signal."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mentoring.cli.running import on_platform, settings_with_queue

if TYPE_CHECKING:
    from mentoring.wiring import Platform

Host = Annotated[str, typer.Option(metavar="H", help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65_535, metavar="P", help="0 takes any free one.")]


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Migrate, then run the web server and the scheduler."""
    from mentoring.cli.launcher import listen, run_server, url_of
    from mentoring.config.environment import configure

    settings = configure()
    listener = listen(host, port)
    if "base_url" not in settings.model_fields_set:
        settings = settings.model_copy(update={"base_url": url_of(listener)})
    on_platform(lambda platform: run_server(platform, listener), settings)


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve sample data from ./demo-data, with work due at once. No mail leaves this machine."""
    from mentoring.cli.demo import add_samples, demo_settings, queue_first_runs, welcome
    from mentoring.cli.launcher import listen, run_server, url_of
    from mentoring.config.logs import configure_logging

    listener = listen(host, port)
    settings = demo_settings(Path("demo-data"), url_of(listener))
    configure_logging(settings)

    async def play(platform: Platform) -> None:
        await add_samples(platform)
        await queue_first_runs(platform)
        print(welcome(platform), flush=True)
        await run_server(platform, listener)

    on_platform(play, settings)


def worker() -> None:
    """Run the jobs that the queue announces, with no web server."""
    from mentoring.cli.launcher import run_worker

    on_platform(run_worker, settings_with_queue(), worker=True)
