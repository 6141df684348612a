"""The back office, as sections of the dashboard."""

from mentoring.web.office.log import log_section
from mentoring.wiring import Platform
from scheduler.dashboard import Section


def office_sections(platform: Platform) -> list[Section]:
    return [log_section(platform)]
