"""The page that takes a spreadsheet."""

import asyncio
from datetime import timedelta
from importlib import import_module
from secrets import token_urlsafe

from starlette.responses import Response

from mentoring.domain.refusals import Invalid
from mentoring.errors import Refusal
from mentoring.importing.faults import BadRows
from mentoring.importing.limits import LARGEST_FILE
from mentoring.importing.wording import for_page
from mentoring.web.office.forms import TEMPLATES
from mentoring.wiring import Platform
from scheduler.dashboard import Section, Visit
from scheduler.dashboard.forms import Upload

SHOWN = 100
FAULTS_SHOWN = 500
KEPT_FOR = timedelta(minutes=15)
KEPT_FILES = 3
LABELS = {
    "sheet": "Sheet",
    "encoding": "Encoding",
    "timezone": "Missing time zone",
    "currency": "Missing currency",
    "ignore": "Columns to leave out",
}


class _Uploads:
    """A browser forgets the chosen file with the page, so it is kept here for the step after a dry run."""

    def __init__(self) -> None:
        self._kept: dict[str, Upload] = {}

    def take(self, visit: Visit) -> tuple[str, Upload]:
        key = visit.text("kept")
        if upload := visit.files.get("file"):
            self._kept.pop(key, None)
            self._kept[key := token_urlsafe(16)] = upload
            asyncio.get_running_loop().call_later(KEPT_FOR.total_seconds(), self._kept.pop, key, None)
            if len(self._kept) > KEPT_FILES:
                del self._kept[next(iter(self._kept))]
        if key not in self._kept:
            raise Refusal("the file is no longer here: choose it again" if key else "choose a file")
        return key, self._kept[key]


def import_section(platform: Platform) -> Section:
    uploads, one_at_a_time = _Uploads(), asyncio.Lock()

    async def page(visit: Visit) -> Response:
        typed = [name for name, value in visit.form.items() if value]
        result = getattr(visit.request.state, "result", {})
        status = 422 if "refusal" in result else 200
        return visit.page(
            "office_import.html",
            status,
            typed=typed,
            labels=LABELS,
            for_page=for_page,
            megabytes=LARGEST_FILE >> 20,
            **result,
        )

    async def submit(visit: Visit) -> str:
        # Only a server that imports needs these libraries, and loading them must not hold up its requests.
        await asyncio.to_thread(import_module, "mentoring.importing.importer")
        from mentoring.importing.apart import read_apart
        from mentoring.importing.importer import import_rows
        from mentoring.importing.options import Options

        result: dict[str, object] = {}
        visit.request.state.result = result
        try:
            key, upload = uploads.take(visit)
            result |= {"kept": key, "file_name": upload.name[:200]}
            options = Options.parse(
                {name: visit.text(name) for name in Options.model_fields if visit.text(name)}
            )
            async with one_at_a_time:
                reading = await read_apart(upload.content, options)
                outcome = await import_rows(platform, reading, options, "dashboard")
            result |= {"outcome": outcome, "rows": outcome.shown(SHOWN)}
        except BadRows as error:
            result |= {
                "refusal": f"Nothing was imported: {error}. Once you have changed the file, choose it again.",
                "faults": error.faults[:FAULTS_SHOWN],
            }
            result["more_faults"] = len(error.faults[FAULTS_SHOWN:])
        except Invalid as error:
            result["refusal"] = " ".join(
                f"{LABELS.get(name, name)}: {why}." for name, why in error.fields.items()
            )
        except Refusal as error:
            result["refusal"] = f"{str(error)[0].upper()}{str(error)[1:]}."
        return ""

    return Section(
        "Import",
        {"/import": page},
        {"/import": submit},
        templates=TEMPLATES,
        uploads={"/import": LARGEST_FILE},
    )
