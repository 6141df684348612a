"""Who is calling."""

from secrets import compare_digest

from starlette.requests import Request

from mentoring.domain.refusals import Unauthenticated
from mentoring.domain.transaction import ADMIN, Actor
from mentoring.wiring import Platform


async def authenticate(platform: Platform, request: Request) -> Actor:
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() == "bearer" and compare_digest(token.strip().encode(), platform.admin_token.encode()):
        return ADMIN
    raise Unauthenticated("send a valid token, as in 'Authorization: Bearer <token>'")
