"""From an HTTP request to one action of the domain, and back."""

import json
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice
from typing import Any, Literal

import structlog
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from mentoring.domain import operations
from mentoring.domain.fields import MOST_FIELDS, Input, Record
from mentoring.domain.refusals import Forbidden, Invalid, NotFound, Refusal, TooMany
from mentoring.domain.transaction import ADMIN, Page
from mentoring.transactions import read, write
from mentoring.web.api.authentication import authenticate, stranger
from mentoring.wiring import Platform
from scheduler.database import is_outage
from scheduler.errors import storable

LARGEST_BODY = 1024 * 1024

log = structlog.get_logger("mentoring.api")


class Error(Record):
    error: str
    fields: dict[str, str]


@dataclass(frozen=True)
class Endpoint:
    """One operation. Its action takes a transaction, then the path's id, then the body or the page."""

    method: Literal["GET", "POST", "PATCH", "DELETE"]
    path: str
    action: Callable[..., Awaitable[Any]]
    answer: type[Record] | None
    _: KW_ONLY
    body: type[Input] | None = None
    page: type[Page] | None = None
    """Makes it a listing, which answers with an array."""
    query: type[Input] | None = None
    """The parameters of one that is no listing."""
    media: str | None = None
    """The action makes the `Response` itself, of this type."""
    status: int = 200
    who: Literal["admin", "member", "anyone"] = "member"
    """The admin may do whatever a member may. Which rows a member reaches is the domain's business."""
    stepwise: bool = False
    """The action opens transactions of its own, and takes the `Caller` in place of one."""

    async def call(self, platform: Platform, request: Request) -> Any:
        caller = (
            stranger(platform, request) if self.who == "anyone" else await authenticate(platform, request)
        )
        if self.who == "admin" and caller.actor != ADMIN:
            raise Forbidden("only the admin may do this")
        arguments = await self.arguments(request)
        if self.stepwise:
            return await self.action(caller, *arguments)
        recorded = caller.actor == ADMIN and (self.method != "GET" or self.path.endswith("/export"))
        opening = write if recorded or self.method != "GET" else read
        async with opening(platform, caller.actor or caller.member) as tx:
            if recorded:
                return await operations.perform(tx, "api", self.action, *arguments)
            return await self.action(tx, *arguments)

    async def arguments(self, request: Request) -> list[Any]:
        arguments: list[Any] = [parse_id(text) for text in request.path_params.values()]
        if self.body:
            arguments.append(self.body.parse(_json(await _body(request))))
        else:
            await refuse_body(request)
        if parameters := self.page or self.query:
            arguments.append(parameters.parse(dict(request.query_params)))
        else:
            refuse_query(request)
        return arguments


async def refuse_body(request: Request) -> None:
    """Clients send `{}` or `null` where they have nothing to say."""
    body = await _body(request)
    if body.strip() and (data := _json(body)) not in (None, {}):
        advice = "this route takes no body; send none"
        raise (
            _unknown(data, f"there is no such field: {advice}") if isinstance(data, dict) else Invalid(advice)
        )


def refuse_query(request: Request) -> None:
    if request.query_params:
        raise _unknown(request.query_params, "there is no such parameter: this route takes no query")


def _unknown(names: Iterable[str], fault: str) -> Invalid:
    return Invalid(**{storable(name, 80): fault for name in islice(names, MOST_FIELDS)})


def routes_of(platform: Platform, endpoints: Sequence[Endpoint]) -> list[Route]:
    paths: dict[str, dict[str, Endpoint]] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    return [
        Route(path, partial(_serve, platform, found), methods=list(found)) for path, found in paths.items()
    ]


async def answer_error(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
        if isinstance(error, TooMany):
            headers["Retry-After"] = str(error.retry_after)
        return _respond(Error(error=str(error), fields=error.fields), error.status, headers)
    if isinstance(error, HTTPException):
        return _respond(Error(error=error.detail, fields={}), error.status_code, error.headers)
    if not is_outage(error):
        raise error
    log.error("api.database_unavailable", path=request.url.path, exc_info=error)
    return _respond(Error(error="the database is unavailable; try again shortly", fields={}), 503)


async def _serve(platform: Platform, by_method: dict[str, Endpoint], request: Request) -> Response:
    endpoint = by_method["GET" if request.method == "HEAD" else request.method]
    result = await endpoint.call(platform, request)
    if isinstance(result, Response):
        return result
    if endpoint.answer is None:
        return Response(status_code=endpoint.status)
    response = _respond(result, endpoint.status)
    if endpoint.page and len(result) == endpoint.page.parse(dict(request.query_params)).limit:
        following = request.url.include_query_params(after=result[-1].id)
        response.headers["Link"] = f'<{following.path}?{following.query}>; rel="next"'
    return response


def _respond(content: object, status: int, headers: Any = None) -> Response:
    return Response(
        to_json(content), status, {"Cache-Control": "no-store", **(headers or {})}, "application/json"
    )


def parse_id(text: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", text):
        raise NotFound(f"nothing has the id {text[:40]!r}")
    return int(text)


async def _body(request: Request) -> bytearray:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise HTTPException(413, "the body is too large: keep it under 1 MB")
    except ClientDisconnect:
        raise Invalid("the body was cut short") from None
    return body


def _json(body: bytearray) -> object:
    try:
        return json.loads(body)
    except RecursionError:
        raise Invalid("the body is nested too deeply; send one flat JSON object") from None
    except ValueError as error:
        raise Invalid(
            f"the body is not valid JSON ({error}); send one object, with nothing around it"
        ) from None
