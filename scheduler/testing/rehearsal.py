"""The steps of a run from `make_run`: each is simply done, and nothing waits or is stored."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine, Iterable
from datetime import datetime
from functools import partial
from typing import Any

from ..conversion import result_annotation
from ..declaration import Call
from ..engine.journal import in_one_transaction
from ..engine.steps import end_of, listed, read_back, stored, take_name, with_connection
from ..errors import RunFailed, describe_error
from ..hosts.background import background
from ..run import Run
from ..values import Duration


class Rehearsal:
    def __init__(self, run: Run[Any], make_child: Callable[..., Run[Any]]) -> None:
        self._run, self._make_child = run, make_child
        self._used: set[str] = set()

    async def step(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        return await self._done(name, function, _called(partial(function, *args, **kwargs)))

    def blocking_step(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        take_name(self._used, name)
        try:
            value = function(*args, **kwargs)
            value = self.block(value) if inspect.iscoroutine(value) else value
        except BaseException:
            self._used.discard(name)
            raise
        return read_back(name, stored(name, value), result_annotation(function))

    async def transaction(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        async def work() -> Any:
            values = []
            scheduler = self._run.scheduler
            await in_one_transaction(
                scheduler.database,
                with_connection(function, args, kwargs),
                lambda _, value: values.append(value),
            )
            return values[0]

        return await self._done(name, function, work())

    async def sleep(self, name: str, length: Duration | datetime) -> None:
        take_name(self._used, name)
        end_of(length, self._run.tick)

    async def gather(self, name: str, calls: Iterable[Call]) -> list[Any]:
        take_name(self._used, name)
        results, errors = [], []
        for call in listed(name, calls):
            job = call.job
            places, named = job.signature.decode(self._make_child(job.signature.encode(call.args), job.name))
            try:
                value = await _called(partial(job.function, *places, **named))
                results.append(read_back(name, stored(name, value), job.signature.returns))
            except Exception as error:
                errors.append(error)
        if errors:
            told = f"{len(errors)} of the children of {name!r} did not succeed; {describe_error(errors[0])}"
            raise RunFailed(told) from errors[0]
        return results

    def block(self, work: Coroutine[Any, Any, Any]) -> Any:
        return background.run(work)

    async def _done(self, name: str, function: Callable[..., Any], work: Coroutine[Any, Any, Any]) -> Any:
        try:
            take_name(self._used, name)
        except Exception:
            work.close()
            raise
        try:
            return read_back(name, stored(name, await work), result_annotation(function))
        except BaseException:
            self._used.discard(name)
            raise


async def _called(work: Callable[[], Any]) -> Any:
    value = work() if inspect.iscoroutinefunction(work) else await asyncio.to_thread(work)
    return await value if inspect.isawaitable(value) else value
