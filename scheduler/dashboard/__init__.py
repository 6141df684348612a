"""The health dashboard."""
