"""The back office, as sections of the dashboard."""

from mentoring.web.office.log import action_recorder, log_section
from mentoring.wiring import Platform
from scheduler.dashboard import Section

__all__ = ["action_recorder", "office_sections"]


def office_sections(platform: Platform) -> list[Section]:
    return [log_section(platform)]
