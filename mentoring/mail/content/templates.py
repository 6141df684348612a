"""Finds templates, and renders each as a subject, a text part and an HTML part."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import jinja2

from mentoring.mail.content.filters import FILTERS, one_line
from mentoring.mail.message import Message
from scheduler.errors import UnknownName

BUILT_IN = Path(__file__).parents[2] / "templates" / "mail"


@dataclass(frozen=True)
class Rendered:
    subject: str
    text: str
    html: str


class Templates:
    """Looks in the `templates` folder inside each package or beside each module, then among ours."""

    def __init__(self, modules: Iterable[str] = (), *, base_url: str) -> None:
        self._base_url = base_url
        self._folders = (*_folders(modules), BUILT_IN)

    def require(self, name: str) -> None:
        """Raise now, in the caller's transaction, if there is no such template."""
        if not any((folder / f"{name}.jinja").is_file() for folder in self._folders):
            known = [file.stem for folder in self._folders for file in folder.glob("[!_]*.jinja")]
            raise UnknownName("mail template", name, known)

    def render(self, message: Message) -> Rendered:
        values = {
            "base_url": self._base_url,
            "recipient": {"name": message.name, "address": message.recipient, "timezone": message.timezone},
            **message.data,
            **(message.secrets or {}),
            "_message": message,
            "_base_url": self._base_url,
        }
        text, html = (each.get_template(f"{message.template}.jinja") for each in _environments(self._folders))
        subject, plain = (text.render(values, _part=part) for part in ("subject", "text"))
        if subject == plain:
            raise ValueError(f'{text.name} must start with {{% extends "_layout.jinja" %}}')
        return Rendered(one_line(subject), plain, html.render(values, _part="html"))


@cache
def _environments(folders: tuple[Path, ...]) -> list[jinja2.Environment]:
    """For text and for HTML. Compiled by the sender, so that neither a start nor a request waits for it."""
    loader, environments = jinja2.FileSystemLoader(folders, encoding="utf-8-sig"), []
    for macros, autoescape in (("_text.jinja", False), ("_html.jinja", True)):
        environment = jinja2.Environment(
            loader=loader, autoescape=autoescape, undefined=jinja2.StrictUndefined
        )
        environment.filters |= FILTERS
        environment.globals |= vars(environment.get_template(macros).module)
        environments.append(environment)
    return environments


def _folders(modules: Iterable[str]) -> Iterator[Path]:
    for module in modules:
        if spec := find_spec(module):
            for folder in spec.submodule_search_locations or [str(Path(str(spec.origin)).parent)]:
                yield Path(folder) / "templates"
