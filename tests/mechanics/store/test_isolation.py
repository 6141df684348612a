"""What we need of a PostgreSQL transaction: read committed, and on our own database."""

import subprocess
import sys

import psycopg
import pytest
import sqlalchemy as sa

from scheduler import Database, Scheduler, WrongConnection, job
from tests.support.ledger import HOURLY


@pytest.fixture
def strict_url(postgres_url):
    name = postgres_url.rpartition("/")[2]
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    return postgres_url


@pytest.mark.parametrize("options", ["", "?keepalives=1"], ids=["asyncpg", "psycopg"])
async def test_our_transactions_are_read_committed_and_leave_the_session_alone(
    pgbouncer, strict_url, options
):
    pooled, ask = pgbouncer.url(strict_url.rpartition("/")[2]), sa.text("SHOW transaction_isolation")
    for url in (strict_url, pooled):
        database = Database(url + options)
        for opened in (database.read, database.write) * 2:
            async with opened() as connection:
                assert await connection.scalar(ask) == "read committed"
        assert await database.transact(lambda connection: connection.scalar(ask)) == "read committed"
        await database.close()
    with psycopg.connect(pooled) as hosts:
        assert hosts.execute(ask.text).fetchone() == ("repeatable read",)


@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
async def test_a_hosts_strict_transaction_may_enqueue_but_not_edit(strict_url, level):
    scheduler = Scheduler(strict_url, [job("tidy")(lambda run: None)])
    await scheduler.migrate()
    url = strict_url.replace("://", "+psycopg://")
    with sa.create_engine(url, isolation_level=level, poolclass=sa.NullPool).begin() as hosts:
        run = await scheduler.enqueue("tidy", connection=hosts)
        with pytest.raises(WrongConnection, match=f"in a {level.lower()} transaction"):
            await scheduler.put_schedule("mine", job="tidy", cron=HOURLY, connection=hosts)
        with pytest.raises(WrongConnection, match="read committed"):
            await scheduler.cancel(run.id, connection=hosts)
    assert [each.status for each in await scheduler.history("tidy")] == ["queued"]
    await scheduler.database.close()


DJANGO = """
import sys, sqlalchemy
from django.conf import settings
from scheduler import WrongConnection, Scheduler, job

url = sqlalchemy.make_url(sys.argv[1])
where = {"NAME": url.database, "USER": url.username, "HOST": url.host, "PORT": url.port}
settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", **where}})
from django.db import connection, transaction

scheduler = Scheduler(url, [job("tidy", "3 * * * *")(lambda run: None)])
print(scheduler.sync.pause("tidy", connection=connection).paused)
try:
    with transaction.atomic():
        scheduler.sync.resume("tidy", connection=connection)
except WrongConnection as error:
    print(error)
"""


def test_outside_djangos_atomic_the_transaction_is_ours(strict_url):
    said = subprocess.run([sys.executable, "-c", DJANGO, strict_url], capture_output=True, text=True)
    assert said.stdout.startswith("True\nconnection is in a repeatable read transaction"), said.stderr


async def test_a_connection_to_a_copy_of_the_database_is_refused(postgres_server, postgres_url):
    scheduler = Scheduler(postgres_url, [job("tidy")(lambda run: None)])
    await scheduler.migrate()
    await scheduler.database.close()
    copy = postgres_server.create_database(template=postgres_url.rpartition("/")[2])
    engine = sa.create_engine(copy.replace("://", "+psycopg://"), poolclass=sa.NullPool)
    with engine.begin() as hosts, pytest.raises(WrongConnection, match="database of another scheduler"):
        await scheduler.enqueue("tidy", connection=hosts)
