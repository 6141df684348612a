"""All of the scheduler's SQL. A function that takes a connection runs in the caller's transaction."""
