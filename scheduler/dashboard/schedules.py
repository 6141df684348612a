"""The stored schedules, found by whose they are and how they last did."""

import re

from starlette.responses import Response

from ..store.queries.finding import NO_RUN, Wanted, find_schedules
from ..store.tables import STATUSES
from . import editing
from .section import Section, Visit

PAGE = 50
OUTCOMES = (*STATUSES, NO_RUN)

_OUTCOME = re.compile(rf"(?i)(?<!\S)(?:{'|'.join(STATUSES).replace('_', '[_ ]')})(?!\S)")


async def page(visit: Visit) -> Response:
    search, after = visit.text("search"), visit.text("after", strip=False)
    filters = {"search": search, "outcome": visit.choice("outcome", OUTCOMES)}
    wanted = await _wanted(visit, search, filters["outcome"])
    async with visit.scheduler.reading() as connection:
        found = await connection.run_sync(
            find_schedules, wanted, after, PAGE + 1, visit.scheduler.clock.now()
        )
    keys = [schedule.key for schedule, _ in found[:PAGE]]
    return visit.page(
        "schedules.html",
        schedules=found[:PAGE],
        owners=await visit.owners_of(keys),
        filters=filters,
        outcomes=OUTCOMES,
        first=after and visit.url("/schedules", **filters),
        more=found[PAGE:] and visit.url("/schedules", **filters, after=keys[-1]),
    )


async def _wanted(visit: Visit, text: str, outcome: str | None) -> Wanted:
    """An outcome may be typed among the words, as in `ada failed`, unless they are all someone's name."""
    keys = await visit.owners.search(text) if visit.owners and text else None
    if not (keys or outcome) and (word := _OUTCOME.search(text)):
        rest = f"{text[: word.start()].strip()} {text[word.end() :].strip()}".strip()
        return await _wanted(visit, rest, word[0].casefold().replace(" ", "_"))
    return Wanted(text, keys, outcome)


SECTION = Section(
    "Schedules",
    {"/schedules": page, "/edit": editing.page},
    {"/edit": editing.save, "/reset": editing.reset},
    problems="schedules-",
)
