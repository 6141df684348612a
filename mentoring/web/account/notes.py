"""What one answer leaves for the next page, in signed cookies. Each is shown once, and not again on Back."""

from typing import Any

from itsdangerous import BadData, URLSafeSerializer
from starlette.requests import Request
from starlette.responses import Response

from mentoring.context import Context

HOME = "/account/"
NOTICE, UNSENT = "notice", "unsent"
LIFETIMES = {NOTICE: 60, UNSENT: 3600}
"""Seconds. A form that was not sent has to outlast the wait for a sign-in link."""
LARGEST = 4000
"""A browser drops a cookie of over 4,096 bytes without a word."""


class Notes:
    def __init__(self, context: Context, request: Request) -> None:
        self._signer = URLSafeSerializer(context.settings.secret_key)
        self._request, self._now = request, context.clock.now().timestamp()
        self._secure = request.url.scheme == "https" or context.settings.base_url.startswith("https:")
        self._cookies: dict[str, tuple[str, int]] = {}

    def leave(self, name: str, value: object) -> bool:
        """False if it is too large."""
        signed = self._signer.dumps([self._now, value], salt=name)
        if fits := len(signed) <= LARGEST:
            self.set_cookie(name, signed, LIFETIMES[name])
        return fits

    def take(self, name: str) -> Any:
        if name not in self._request.cookies:
            return None
        self.set_cookie(name, "", 0)
        try:
            left_at, value = self._signer.loads(self._request.cookies[name], salt=name)
        except BadData:
            return None
        return value if abs(self._now - left_at) <= LIFETIMES[name] else None

    def set_cookie(self, name: str, value: str, lifetime: int) -> None:
        self._cookies[name] = value, lifetime

    def onto(self, response: Response) -> Response:
        for name, (value, lifetime) in self._cookies.items():
            response.set_cookie(name, value, lifetime, path=HOME, secure=self._secure, httponly=True)
        return response
