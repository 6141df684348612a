"""Scratch sites and databases with the default settings, and the tables that the benchmarks print."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import sqlalchemy as sa

from tests.support.released import LAST_RELEASE, unpack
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


@contextmanager
def last_release():
    """The environment in which a process runs that scheduler, and these benchmarks."""
    with TemporaryDirectory() as folder:
        assert unpack(folder), f"this checkout has no commit {LAST_RELEASE}: fetch the whole history"
        yield {"PYTHONPATH": f"{folder}:{Path.cwd()}", "PYTHONSAFEPATH": "1"}


@contextmanager
def scratch_database(postgres=None):
    with TemporaryDirectory() as folder:
        yield (url := postgres.create_database() if postgres else f"sqlite:///{folder}/ours.db")
    if postgres:
        postgres.drop_database(url)


def connect(url):
    """Each statement is a transaction."""
    url = url.replace("postgresql:", "postgresql+psycopg:")
    return sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT").connect()


def add_runs(url, count, **columns):
    """Each column is SQL, computed from the row's number `i`."""
    numbers = f"SELECT CAST(1 AS bigint) UNION ALL SELECT i + 1 FROM n WHERE i < {count}"
    with connect(url) as connection:
        connection.execute(
            sa.text(
                f"INSERT INTO scheduler_runs ({', '.join(columns)}) WITH RECURSIVE n(i) AS ({numbers}) "
                f"SELECT {', '.join(map(str, columns.values()))} FROM n WHERE i <= {count}"
            )
        )
        if connection.dialect.name == "postgresql":
            # The server would soon do this by itself, in the middle of a measurement.
            connection.exec_driver_sql("VACUUM ANALYZE scheduler_runs")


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


def beside(work, count, ours, peer, theirs, times):
    """A row for two durations, of which ours is to be so many times shorter."""
    measured = f"{count / ours:,.0f} a second; {peer} {count / theirs:,.0f}: {theirs / ours:.2f} times"
    return work, measured, f"{times:.3g} times", theirs / ours >= times


def within(work, cost, other, base, unit, times):
    """A row for two costs, of which the first is to be at most so many times the other."""
    measured = f"{cost:.3g} {unit}; {other} {base:.3g} {unit}: {cost / base:.2f} times"
    return work, measured, f"at most {times:g} times", cost <= times * base


def print_table(rows):
    print("| work | measured | target | met |\n|---|---|---|---|")
    for work, measured, target, met in rows:
        print(f"| {work} | {measured} | {target} | {'yes' if met else 'no'} |", flush=True)
