"""Members, requests, sessions and reports: what may happen to them, and who may make it happen."""
