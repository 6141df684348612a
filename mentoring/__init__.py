"""The mentoring platform: its domain, mail, API and commands."""
