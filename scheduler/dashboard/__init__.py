"""The health dashboard: `app.mount("/scheduler", Dashboard(scheduler, token=...))`."""

from ..errors import needs_extra

with needs_extra("dashboard", "The dashboard"):
    from .app import Dashboard
    from .owners import Owner
    from .section import Section, Visit

__all__ = ["Dashboard", "Owner", "Section", "Visit"]
