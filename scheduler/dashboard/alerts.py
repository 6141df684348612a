"""The alerts, and where each problem is dealt with."""

from starlette.responses import Response

from ..monitoring.telling import waiting_channels
from ..problem import Problem
from ..store.cluster import duties, incidents
from .section import Section, Visit

MOST_ALERTS = 200


async def alerts(visit: Visit) -> Response:
    async with visit.scheduler.reading() as connection:
        now = visit.scheduler.clock.now()
        found = await connection.run_sync(incidents.load, now - incidents.KEPT, MOST_ALERTS)
        known = await connection.run_sync(duties.load)
    rows = [(each, places_of(visit, each), waiting_channels(each, known, now)) for each in found]
    return visit.page("alerts.html", incidents=rows, cut=len(found) == MOST_ALERTS)


def places_of(visit: Visit, problem: Problem | incidents.Incident) -> list[tuple[str, str]]:
    """The names and addresses of the pages on which it is dealt with."""
    places = [(f"run {problem.run}", visit.url(f"/runs/{problem.run}"))] if problem.run else []
    if job := problem.job:
        known = job in visit.scheduler.jobs
        places.append((job, visit.url(f"/jobs/{job}") if known else visit.url("/history", job=job)))
    sections = [each for each in visit.sections if each.problems and problem.key.startswith(each.problems)]
    if problem.page:
        return [
            *places,
            (sections[0].title if sections else "its page", visit.url() + problem.page.lstrip("/")),
        ]
    return places + [(section.title, visit.url(section.path)) for section in sections]


SECTION = Section("Alerts", {"/alerts": alerts})
