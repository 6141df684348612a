"""Handing over and erasing a member's data."""
