"""The dashboard's look, which a host's own pages may share."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from starlette.responses import HTMLResponse

from . import words

_HERE = Path(__file__).parent


class Look:
    """Renders the templates in these folders, which extend `base.html` and may import `parts.html`.

    The stylesheet and the script travel inside each page, so a page needs no other route and no sign-in,
    and the content security policy allows those two by their hashes and nothing else.
    """

    def __init__(self, *folders: Path, script: Path | Sequence[Path] | None = None) -> None:
        style = (_HERE / "static" / "style.css").read_text("utf-8")
        code = "\n".join(
            each.read_text("utf-8") for each in ([script] if isinstance(script, Path) else script or ())
        )
        self.templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader([*folders, _HERE / "templates"]),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.templates.globals.update(stylesheet=Markup(style), script=Markup(code))
        self.templates.filters.update(words.FILTERS)
        self.headers = {
            "Content-Security-Policy": (
                f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(code)}; img-src data:; "
                "connect-src 'self'; frame-src 'self'; form-action 'self'; "
                "base-uri 'none'; frame-ancestors 'none'"
            ),
            "Cache-Control": "no-store",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }

    def page(self, template: str, /, status_code: int = 200, **values: Any) -> HTMLResponse:
        html = self.templates.get_template(template).render(values)
        return HTMLResponse(html.encode(errors="backslashreplace"), status_code, self.headers)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
