"""A database's indexes, as the database itself spells them."""

_QUERIES = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL",
    "postgresql": "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'",
}


def indexes(connection):
    return dict(connection.exec_driver_sql(_QUERIES[connection.dialect.name]).all())
