"""Reports: what they say, when they go, and to whom."""
