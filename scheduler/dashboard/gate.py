"""Who is signed in. A sign-in is a signed cookie, so every replica knows it without a write."""

import hashlib
import hmac
import ipaddress
import math
import secrets
from typing import Any
from urllib.parse import quote

from itsdangerous import BadData, URLSafeSerializer
from starlette.requests import Request
from starlette.responses import Response

from ..clock import Clock

SESSION, FLASH, CLAIM = "scheduler_session", "scheduler_flash", "scheduler_claim"
LIFETIMES = {SESSION: 7 * 86_400, FLASH: 60, CLAIM: 60}
ATTEMPTS, WINDOW = 5, 300
"""So many wrong tokens from one address within so many seconds."""
MOST_ADDRESSES = 10_000


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def address_of(request: Request) -> str:
    return request.client.host if request.client else "unknown"


class Gate:
    def __init__(self, token: str, clock: Clock) -> None:
        self._token, self._clock = token, clock
        self._signer = URLSafeSerializer(token, signer_kwargs={"digest_method": hashlib.sha256})
        self._misses: dict[str, list[float]] = {}

    def wait(self, request: Request) -> int:
        """Seconds until this client may try a token again."""
        misses = self._misses.get(_network(request), [])
        return (
            max(math.ceil(misses[0] + WINDOW - self._clock.monotonic()), 0) if len(misses) == ATTEMPTS else 0
        )

    def admits(self, request: Request, token: str) -> bool:
        misses = self._misses.pop(network := _network(request), [])
        if same(token, self._token):
            return True
        self._misses[network] = [*misses, self._clock.monotonic()][-ATTEMPTS:]
        if len(self._misses) > MOST_ADDRESSES:
            del self._misses[next(iter(self._misses))]
        return False

    def open_session(self, request: Request, response: Response) -> None:
        """The session's one value is what its forms must repeat."""
        self.write(request, response, SESSION, secrets.token_urlsafe(24))

    def read(self, request: Request, cookie: str) -> Any:
        try:
            written_at, value = self._signer.loads(request.cookies.get(cookie, ""), salt=cookie)
        except BadData:
            return None
        return value if abs(self._clock.now().timestamp() - written_at) <= LIFETIMES[cookie] else None

    def write(self, request: Request, response: Response, cookie: str, value: object) -> None:
        """None deletes the cookie."""
        signed = (
            "" if value is None else self._signer.dumps([self._clock.now().timestamp(), value], salt=cookie)
        )
        set_cookie(request, response, cookie, signed, LIFETIMES[cookie])


def set_cookie(request: Request, response: Response, cookie: str, value: str, lifetime: int) -> None:
    """An empty value deletes it."""
    # Believed from any client, since a false claim of TLS only costs that client its own cookie.
    claims = (
        request.scope["scheme"],
        *(request.headers.get(name, "") for name in ("X-Forwarded-Proto", "Origin")),
    )
    response.set_cookie(
        cookie,
        value,
        max_age=lifetime if value else 0,
        path=quote(request.scope.get("root_path", "")) or "/",
        secure=any(claim.lower().startswith("https") for claim in claims),
        httponly=True,
        samesite="lax",
    )


def _network(request: Request) -> str:
    """One IPv6 customer has a whole /64 to try from."""
    try:
        address = ipaddress.IPv6Address(address_of(request))
    except ValueError:
        return address_of(request)
    return str(address.ipv4_mapped or int(address) >> 64)
