"""The JSON API and its OpenAPI description."""

import sys

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute, Mount

from mentoring.domain.refusals import Refusal
from mentoring.web.api.endpoint import answer_error, routes_of
from mentoring.web.api.endpoints import ENDPOINTS
from mentoring.web.api.openapi import openapi_route
from mentoring.wiring import Platform
from scheduler.database import UNAVAILABLE


def api_routes(platform: Platform) -> list[BaseRoute]:
    api = Starlette(
        routes=[*routes_of(platform, ENDPOINTS), openapi_route(ENDPOINTS)],
        exception_handlers=dict.fromkeys((Refusal, HTTPException, *UNAVAILABLE), answer_error),
    )
    # The API limits bodies itself, because the answer of the app's limit is not JSON.
    return [Mount("/api", api, max_body_size=sys.maxsize)]
