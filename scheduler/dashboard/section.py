"""What the dashboard's own pages and a host's are made of."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from secrets import token_hex
from typing import Any
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from ..errors import storable
from ..scheduler import Scheduler
from .forms import Upload
from .look import Look
from .owners import Owner, Owners
from .words import local, localized
from .zone import BROWSERS, zone_in, zone_of

LONGEST_VALUE = 1_000


@dataclass(frozen=True)
class Section:
    """An entry in the dashboard's menu. Only a signed-in operator reaches its pages and actions.

    Paths are Starlette's, from the dashboard's root. The menu links to the first page.
    """

    title: str
    pages: Mapping[str, Callable[["Visit"], Awaitable[Response]]]
    actions: Mapping[str, Callable[["Visit"], Awaitable[str]]] = field(default_factory=dict)
    """Each is posted to, checked against forgery and logged. It returns a sentence about what it did.

    If it has a page's path and refuses or returns nothing, that page is shown again, with what was typed.
    """
    templates: Path | None = None
    refusals: tuple[type[Exception], ...] = ()
    """What its actions raise to tell the operator why not."""
    problems: str | tuple[str, ...] | None = None
    """Problems whose key starts with this, or one of these, link to the section."""
    note: str | None = None
    """A standing remark for the first screen."""
    uploads: Mapping[str, int] = field(default_factory=dict)
    """The actions that take a file, each with the most bytes that it may have."""
    group: str | None = None
    """The name of a row of the menu, for sections that should stand apart from the scheduler's."""
    waiting: Callable[[], Awaitable[str | None]] | None = None
    """Says what waits there for an operator and is no alarm, if anything does. The first screen shows it."""

    @property
    def path(self) -> str:
        return next(iter(self.pages))


@dataclass
class Visit:
    """One request. Templates get it as `visit`."""

    request: Request
    scheduler: Scheduler
    look: Look
    sections: Sequence[Section]
    section: Section | None = None
    csrf: str = ""
    """Empty unless the operator is signed in."""
    flash: tuple[str, str] | None = None
    form: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, Upload] = field(default_factory=dict)
    next: str | None = None
    """An action sets it to a `url()` to lead there, instead of back to the page that it came from."""
    claim: str = ""
    """What the notice says of the present. See `claims.py`."""
    owners: Owners | None = None

    @cached_property
    def zone(self) -> ZoneInfo:
        return zone_of(self.request)

    @cached_property
    def nonce(self) -> str:
        """A form that has this in a field of the same name acts once."""
        return token_hex(12)

    @property
    def own_zone(self) -> bool:
        """Whether the browser has told of a zone that is not UTC."""
        return (zone := zone_in(self.request, BROWSERS)) is not None and zone.key != "UTC"

    def localized(self, text: str) -> str:
        """With its UTC times in the operator's zone."""
        return localized(text, self.zone)

    def time(self, instant: datetime, *, seconds: bool = True) -> str:
        """In the operator's zone, which it names."""
        return local(instant, self.zone, seconds)

    async def owners_of(self, keys: Iterable[str]) -> Mapping[str, Owner]:
        asked = sorted(set(keys))
        return await self.owners.of(asked) if self.owners and asked else {}

    def text(self, name: str, *, strip: bool = True) -> str:
        """A value of the path, the form or the query. Empty if there is none."""
        values = {**self.request.query_params, **self.form, **self.request.path_params}
        text = str(values.get(name, ""))
        if len(text) > LONGEST_VALUE:
            raise HTTPException(422, f"{name} has {len(text):,} characters: use at most {LONGEST_VALUE:,}.")
        return storable(text.strip() if strip else text, LONGEST_VALUE)

    def number(self, name: str) -> int | None:
        """An id or a count."""
        text = self.text(name)
        if text and not (text.isascii() and text.isdigit() and len(text) <= 18):
            raise HTTPException(422, f"{name} is {text[:80]!r}: use a whole number of up to 18 digits.")
        return int(text) if text else None

    def choice(self, name: str, choices: Sequence[str]) -> str | None:
        text = self.text(name).lower()
        if text and text not in choices:
            raise HTTPException(422, f"{name} is {text[:80]!r}: choose from {', '.join(choices)}.")
        return text or None

    def url(self, path: str = "/", /, **query: object) -> str:
        """Without scheme and host, so that it is right behind any proxy. Empty values are left out."""
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        return quote(self.request.scope.get("root_path", "") + path) + (f"?{given}" if given else "")

    @property
    def path(self) -> str:
        """From the dashboard's root."""
        return str(self.request.scope["path"]).removeprefix(self.request.scope.get("root_path", ""))

    @property
    def here(self) -> str:
        return self.url(self.path, **self.request.query_params)

    def page(self, template: str, /, status_code: int = 200, **values: Any) -> Response:
        now, jobs = self.scheduler.clock.now(), self.scheduler.jobs
        return self.look.page(template, status_code, visit=self, url=self.url, now=now, known=jobs, **values)
