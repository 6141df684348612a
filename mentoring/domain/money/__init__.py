"""Bills, corrections and statements."""
