"""Where the scheduler's own connections go: to the database of an entry in `DATABASES`."""

from typing import Any

import sqlalchemy as sa

from ..errors import UnusableDatabase

_OF_DJANGO = {"isolation_level", "pool", "server_side_binding", "client_encoding"}
_OF_THE_DRIVER = {"context", "cursor_factory", "prepare_threshold", "row_factory", "connection_factory"}


def address_of(connection: Any) -> sa.URL:
    entry = connection.settings_dict
    if connection.vendor == "sqlite":
        return sa.URL.create("sqlite", database=str(entry["NAME"]))
    if connection.vendor != "postgresql":
        raise UnusableDatabase(
            f"DATABASES[{connection.alias!r}] has the engine {entry['ENGINE']!r}: add a SQLite or PostgreSQL "
            "database, and name its alias in EVERYTICK['database']"
        )
    given = entry["OPTIONS"] | {
        name.lower(): entry[name] for name in ("USER", "PASSWORD", "HOST", "PORT") if entry[name]
    }
    query = {
        name: str(int(value) if isinstance(value, bool) else value)
        for name, value in given.items()
        if name not in _OF_DJANGO | _OF_THE_DRIVER and value is not None
    }
    if role := query.pop("assume_role", None):
        escaped = role.replace("\\", "\\\\").replace(" ", "\\ ")
        query["options"] = f"{query.get('options', '')} -c role={escaped}".strip()
    user, password, name = (query.pop(each, None) for each in ("user", "password", "dbname"))
    return sa.URL.create("postgresql", user, password, database=name or entry["NAME"] or None, query=query)
