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


def blocking(
    call: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Face, P], T]:
    @wraps(call)
    def blocked(face: Face, /, *args: P.args, **options: P.kwargs) -> T:
        client, method = (
            face._client,
            cast("Callable[P, Coroutine[Any, Any, T]]", getattr(face._client, call.__name__)),
        )
        if (connection := options.get("connection")) is None:
            return background.run(method(*args, **options), client._home)
        if not (joined := Joined(connection, client.database.path)).blocking:
            raise WrongConnection(f"connection is async: await scheduler.{call.__name__}() without .sync")
        if file := client.database.file:
            file.keep_whole()
        if client._must_migrate_for(joined):
            background.run(client.migrate(), client._home)
        # The connection belongs to this thread, and on it the call has nothing to wait for.
        try:
            method(*args, **options).send(None)
        except StopIteration as done:
            return cast(T, done.value)
        raise AssertionError(f"{call.__name__} waited on a blocking connection")

    return blocked
