"""What the office's pages share. A form acts once, is logged with its change, and keeps what was typed."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeVar

import sqlalchemy as sa
from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.responses import Response

from mentoring.currencies import major_units
from mentoring.domain import operations
from mentoring.domain.accounts.tokens import digest
from mentoring.domain.audience import who_is_told
from mentoring.domain.operation_words import action_in_words, detail_in_words, label
from mentoring.domain.refusals import Refusal
from mentoring.domain.transaction import Transaction
from mentoring.transactions import read, write
from mentoring.web.office.typed import amount
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit

T = TypeVar("T")

PAGE = 50
TEMPLATES = Path(__file__).parent / "templates"


@dataclass
class Act:
    """One sending of a form."""

    tx: Transaction
    visit: Visit
    form: str | None

    @property
    def id(self) -> int:
        return id_of(self.visit)

    async def do(self, action: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        form, self.form = self.form, None
        return await operations.perform(self.tx, "dashboard", action, *arguments, form=form)

    async def told(self) -> str:
        return await who_is_told(self.tx, self.tx.addressed) or "No mail is sent."

    def lead_to(self, path: str) -> None:
        self.visit.next = self.visit.url(path)


View = Callable[[Transaction, Visit], Awaitable[Response]]
Step = Callable[[Act], Awaitable[str]]


def section(
    platform: Platform, title: str, views: Mapping[str, View], forms: Mapping[str, tuple[Step, View | None]]
) -> Section:
    """Each form comes with the page that shows it, which is shown again if the form is refused."""
    pages = {**views, **{path: view for path, (_, view) in forms.items() if view}}
    # `/members/new` must be tried before `/members/{id}`.
    paths = sorted([*pages, *forms], key=lambda path: "{" in path)
    return Section(
        title,
        {path: partial(_look, platform, pages[path]) for path in paths if path in pages},
        {path: partial(_act, platform, forms[path][0]) for path in paths if path in forms},
        templates=TEMPLATES,
        refusals=(Refusal,),
    )


def show(visit: Visit, template: str, **values: Any) -> Response:
    faults = getattr(visit.request.state, "faults", ())
    tools: dict[str, Any] = {"amount": _amount, "major_units": major_units, "page_of": page_of}
    tools |= {"action_in_words": action_in_words, "detail_in_words": detail_in_words}
    return visit.page(f"office_{template}.html", once=token_hex(16), faults=faults, **tools, **values)


def download(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{file_name}"', "Cache-Control": "no-store"}


def id_of(visit: Visit) -> int:
    return visit.number("id") or 0


def page_of(subject: str) -> str | None:
    """Of a subject in the operators' log."""
    noun, _, id = subject.partition(" ")
    return f"/{noun}s/{id}" if noun in ("member", "session", "request") else None


async def _look(platform: Platform, view: View, visit: Visit) -> Response:
    try:
        async with read(platform) as tx:
            return await view(tx, visit)
    except Refusal as error:
        raise HTTPException(error.status, _in_words(error)) from None


async def _act(platform: Platform, step: Step, visit: Visit) -> str:
    # The fields count too: a form that was gone back to and changed is another one.
    sent = json.dumps([visit.request.scope["path"], dict(visit.form)])
    form = digest(sent) if visit.form.get("once") else None
    try:
        async with write(platform) as tx:
            return await step(Act(tx, visit, form))
    except (Refusal, sa.exc.IntegrityError) as error:
        # Its twin has made this one untrue, or holds its place in the log.
        async with read(platform) as tx:
            twin = await operations.of_form(tx, form) if form else None
        if twin:
            visit.next = (path := page_of(twin.subject)) and visit.url(path)
            return "Done. The form was sent twice, and acted once."
        if not isinstance(error, Refusal):
            raise
        visit.request.state.faults = [name.removesuffix("_id") for name in error.fields]
        raise Refusal(_in_words(error)) from None


def _in_words(refusal: Refusal) -> str:
    """With the page's labels for the API's fields."""
    if refusal.plain and not refusal.fields:
        return refusal.plain
    faults = [f"{label(name)}: {fault}" for name, fault in refusal.fields.items()] or [str(refusal)]
    return " ".join(f"{text[:1].upper()}{text[1:]}{'' if text.endswith('?') else '.'}" for text in faults)


def _amount(minor: int, currency: str, *, signed: bool = False) -> Markup:
    """The figure is never broken, and a long one gets a row of its own on a phone."""
    figure, code = amount(minor, currency).split()
    figure = "+" * (signed and minor > 0) + figure
    return Markup('<span class="amount{}">{}</span> {}').format(" large" * (len(figure) > 12), figure, code)
