"""The processes that share the database: their leases, their outages and their clocks."""
