"""The ways in which mail leaves."""
