"""The API's OpenAPI 3.1 description, made from its endpoints."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from mentoring.web.api.endpoint import Endpoint, Error, refuse_body, refuse_query

REFERENCE = "#/components/schemas/{model}"
ERRORS = (
    "401 without a valid token, 403 if not allowed, 404 if absent or another member's, 409 in a wrong state, "
    "413 over 1 MB, 422 for invalid input, 429 past a rate limit, 503 while the database is unavailable."
)


def openapi_route(endpoints: Sequence[Endpoint]) -> Route:
    async def serve(request: Request) -> Response:
        await refuse_body(request)
        refuse_query(request)
        return JSONResponse(describe(tuple(endpoints)))

    return Route("/openapi.json", serve)


@cache
def describe(endpoints: tuple[Endpoint, ...]) -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Error, "serialization")]
    models += [(endpoint.body, "validation") for endpoint in endpoints if endpoint.body]
    models += [(endpoint.answer, "serialization") for endpoint in endpoints if endpoint.answer]
    _, schemas = models_json_schema(models, ref_template=REFERENCE)
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        paths.setdefault(f"/api{endpoint.path}", {})[endpoint.method.lower()] = _operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Mentoring API", "version": version("mentoring")},
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint) -> dict[str, Any]:
    action = endpoint.action
    success: dict[str, Any] = {"description": "Done."}
    operation: dict[str, Any] = {
        "operationId": f"{action.__module__.rpartition('.')[2]}_{action.__name__}",
        "description": action.__doc__,
        "security": [] if endpoint.who == "anyone" else [{"bearer": [endpoint.who]}],
        "parameters": [],
        "responses": {
            str(endpoint.status): success,
            "default": {"description": ERRORS, "content": _json(_reference(Error))},
        },
    }
    if "{id}" in endpoint.path:
        operation["parameters"] += [
            {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
        ]
    if endpoint.body:
        operation["requestBody"] = {"required": True, "content": _json(_reference(endpoint.body))}
    if endpoint.answer:
        one = _reference(endpoint.answer)
        success["content"] = _json({"type": "array", "items": one} if endpoint.page else one)
    if endpoint.media:
        success["content"] = {endpoint.media: {"schema": {"type": "string"}}}
    if parameters := endpoint.page or endpoint.query:
        schema = parameters.model_json_schema()
        operation["parameters"] += [
            {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": field}
            for name, field in schema["properties"].items()
        ]
    if endpoint.page:
        success["headers"] = {
            "Link": {"description": "The next page, if this one is full.", "schema": {"type": "string"}}
        }
    return operation


def _reference(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": REFERENCE.format(model=model.__name__)}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
