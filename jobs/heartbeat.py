"""Writes a row to the health table every five minutes. The scheduler supplies it."""

from scheduler import heartbeat

__all__ = ["heartbeat"]
