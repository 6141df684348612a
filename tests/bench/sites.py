"""Scratch sites with the default settings, for the benchmarks of a real server."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.support.server import Site


@contextmanager
def scratch_site():
    with TemporaryDirectory(prefix="mentoring-bench-") as folder:
        site = Site(Path(folder), f"sqlite:///{folder}/mentoring.db")
        site.settings["mail_interval"] = None
        try:
            yield site
        finally:
            for server in site.servers:
                server.kill()


def sql(site, statement, *values):
    with closing(sqlite3.connect(site.folder / "mentoring.db")) as connection, connection:
        return connection.execute(statement, values).fetchall()


def fill(site, table, count, where="true", **expressions):
    """Copy a table's first matching row, with these columns computed from the copy's number `i`."""
    with closing(sqlite3.connect(site.folder / "mentoring.db")) as connection, connection:
        columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})") if row[1] != "id"]
        values = ", ".join(expressions.get(name, f'"{name}"') for name in columns)
        copied = connection.execute(
            f"""INSERT INTO {table} ({", ".join(columns)})
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
            SELECT {values} FROM n, (SELECT * FROM {table} WHERE {where} LIMIT 1)"""
        )
        assert copied.rowcount == count


def megabytes(server):
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def print_table(rows):
    print("| work | measured | target | met |\n|---|---|---|---|")
    for work, measured, target, met in rows:
        print(f"| {work} | {measured} | {target} | {'yes' if met else 'no'} |")
