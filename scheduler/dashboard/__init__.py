"""The health dashboard: `app.mount("/scheduler", Dashboard(scheduler, token=...))`."""

from scheduler.dashboard.app import Dashboard
from scheduler.dashboard.section import Section, Visit

__all__ = ["Dashboard", "Section", "Visit"]
