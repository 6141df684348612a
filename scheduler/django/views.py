"""The dashboard as a view, behind Django's sign-in."""

import secrets
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from django.conf import global_settings, settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import resolve_url
from django.urls import NoReverseMatch, is_valid_path, reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.csrf import csrf_exempt

from ..dashboard import Dashboard, Visit
from .project import scheduler

PERMISSION = "everytick.use_dashboard"

_FOR_MONITORS = ("health", "health/live", "metrics")
_CSRF = "everytick_csrf"


class _Dashboard(Dashboard):
    async def _recognize(self, visit: Visit) -> None:
        visit.csrf = visit.request.scope[_CSRF]


@cache
def _app() -> Dashboard:
    """Its own token only signs its notices."""
    key = salted_hmac(__name__, "dashboard", algorithm="sha256").hexdigest()
    return _Dashboard(scheduler, key, monitor_tokens=scheduler.options.monitor_tokens)


@login_not_required
@csrf_exempt
def dashboard(request: Any, rest: str = "") -> Any:
    """Each form repeats a secret of the session, which the dashboard checks in place of Django."""
    root, secret = request.path.removesuffix(rest), ""
    if rest not in _FOR_MONITORS:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path() if request.method == "GET" else root, _login())
        if not request.user.has_perm(PERMISSION):
            raise PermissionDenied(f"The dashboard needs the permission {PERMISSION}.")
        secret = request.session.setdefault(_CSRF, secrets.token_urlsafe(24))
        if rest == "sign-out" and constant_time_compare(request.POST.get("csrf", ""), secret):
            auth.logout(request)
        if rest in ("sign-in", "sign-out"):
            return HttpResponseRedirect(root)
    return scheduler.block(_answer(_scope(request, root) | {_CSRF: secret}, request.body))


# A page that only reads must not hold SQLite's write lock, and health must answer without a database.
for _alias in settings.DATABASES:
    transaction.non_atomic_requests(_alias)(dashboard)


def _login() -> str:
    """A fresh project has no page at `LOGIN_URL`, and the admin's is the one that it has."""
    url: str = resolve_url(settings.LOGIN_URL)
    if url == global_settings.LOGIN_URL and not is_valid_path(urlsplit(url).path):
        try:
            url = reverse("admin:login")
        except NoReverseMatch:
            return url
    return url


def _scope(request: Any, root: str) -> dict[str, Any]:
    return {
        "type": "http",
        "method": request.method,
        "scheme": request.scheme,
        "root_path": root.removesuffix("/"),
        "path": request.path,
        "query_string": request.META.get("QUERY_STRING", "").encode("latin-1", "replace"),
        "headers": [
            (name.lower().encode(), str(value).encode("latin-1", "replace"))
            for name, value in request.headers.items()
        ],
        "client": (request.META.get("REMOTE_ADDR", "unknown"), 0),
    }


async def _answer(scope: dict[str, Any], body: bytes) -> Any:
    response = HttpResponse()

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    async def send(message: Any) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            if name == b"set-cookie":
                response.cookies.load(value.decode("latin-1"))
            else:
                response[name.decode()] = value.decode("latin-1")
        response.write(message.get("body", b""))

    await _app()(scope, receive, send)
    # As on Django's own redirects.
    response.url = response.get("Location")
    return response
