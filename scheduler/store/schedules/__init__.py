"""Schedules: changing them, and turning their ticks into runs."""
