"""The blocking face of a call: the same coroutine, run to its end from any thread."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from .client import Client
from .database.joining import Joined
from .errors import WrongConnection
from .hosts.background import background

P = ParamSpec("P")
T = TypeVar("T")


class Face:
    def __init__(self, client: Client) -> None:
        self._client = client

    def _call(self, name: str, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        client, method = self._client, getattr(self._client, name)
        if (connection := options.get("connection")) is None:
            return background.run(method(*args, **options), client._home)
        if not (joined := Joined(connection, client.database.path)).blocking:
            raise WrongConnection(f"connection is async: await scheduler.{name}() without .sync")
        if file := client.database.file:
            file.keep_whole()
        if client._must_migrate_for(joined):
            background.run(client.migrate(), client._home)
        return at_once(method(*args, **options))


def blocking(
    call: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Face, P], T]:
    @wraps(call)
    def blocked(face: Face, /, *args: P.args, **options: P.kwargs) -> T:
        return cast(T, face._call(call.__name__, args, options))

    return blocked


def at_once(work: Coroutine[Any, Any, T]) -> T:
    """For a call on a connection that belongs to this thread, where it has nothing to wait for."""
    try:
        work.send(None)
    except StopIteration as done:
        return cast(T, done.value)
    raise AssertionError(f"{work!r} waited on a blocking connection")
