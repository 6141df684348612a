"""Runs the work of one process: its loop, its cycles and the attempts in flight."""
