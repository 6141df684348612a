"""Derives health from the store, and tells people when it changes."""
