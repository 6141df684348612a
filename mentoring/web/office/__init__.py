"""The back office, as sections of the dashboard."""

from mentoring.web.office.bookings import sessions_section
from mentoring.web.office.importing import import_section
from mentoring.web.office.log import action_recorder, log_section
from mentoring.web.office.members import members_section
from mentoring.web.office.month import month_section
from mentoring.wiring import Platform
from scheduler.dashboard import Section

__all__ = ["action_recorder", "office_sections"]


def office_sections(platform: Platform) -> list[Section]:
    makers = members_section, sessions_section, month_section, import_section, log_section
    return [make(platform) for make in makers]
