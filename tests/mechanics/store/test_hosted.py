"""PostgreSQL as providers hand it out."""

import asyncio

import psycopg
import pytest
import sqlalchemy as sa
import trustme

from mentoring.settings import Settings
from mentoring.wiring import open_platform
from scheduler import Scheduler, SchedulerError, job
from scheduler.database import parse_url
from tests.support.ledger import MONDAY, YEARLY, Probe, eventually


async def works(address):
    """Returns the names under which the server knows its connections."""
    jobs = [
        job("echo", retries=1, retry_delay=0)(lambda run: 1 / (run.attempt - 1)),
        Probe(cron=None, every=1).job,
        Probe("yearly", YEARLY).job,
    ]
    async with Scheduler(address, jobs) as one, Scheduler(address, jobs) as other:
        queued = await asyncio.gather(
            *(each.enqueue("echo", key=str(n)) for n, each in enumerate([one, other] * 10))
        )
        assert {(await other.wait(run.id, 30)).status for run in queued} == {"succeeded"}
        assert await one.backfill("yearly", MONDAY.replace(day=1), MONDAY) == 1
        await eventually(lambda: one.history("tidy", status="succeeded"))
        assert (await one.health()).problems == []
        async with one.reading() as connection:
            names = "SELECT application_name FROM pg_stat_activity WHERE datname = current_database()"
            return set(await connection.scalars(sa.text(names)))


def url_of(server, options):
    url = server.create_database().replace("postgres@", f"app:{server.password}@")
    return f"{url}?{options.format(authority=server.authority)}"


@pytest.mark.parametrize(
    "options",
    [
        "sslmode=require&channel_binding=require",
        "sslmode=verify-full&sslrootcert={authority}&connect_timeout=5",
        "sslmode=require&pgbouncer=true&supa=base-pooler.x",
    ],
)
async def test_a_providers_options_work(secure_postgres, options):
    assert await works(url_of(secure_postgres, f"{options}&application_name=shop")) == {"shop"}


@pytest.mark.parametrize("through", ["url", "engine"])
async def test_what_is_about_security_is_enforced(secure_postgres, postgres_url, tmp_path, through):
    def address(url, **options):
        if through == "url":
            return sa.make_url(url).update_query_dict(options)
        return sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), connect_args=options)

    trustme.CA().cert_pem.write_to_path(other := str(tmp_path / "other.pem"))
    with pytest.raises(Exception, match=r"(?i)certificate verify failed"):
        await Scheduler(address(secure_postgres.url(), sslmode="verify-full", sslrootcert=other)).migrate()
    with pytest.raises(Exception, match="channel binding"):
        await Scheduler(address(postgres_url, channel_binding="require")).migrate()


@pytest.mark.parametrize("options", ["", "?keepalives=1"], ids=["asyncpg", "psycopg"])
async def test_it_works_through_pgbouncer(pgbouncer, postgres_url, options):
    assert await works(pgbouncer.url(postgres_url.rpartition("/")[2]) + options)


async def test_supabases_web_roles_can_read_none_of_the_tables(own_postgres, tmp_path):
    def exposed():
        return admin.execute(
            "SELECT relname FROM pg_class, unnest(ARRAY['anon', 'authenticated']) AS role "
            "WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'S') "
            "AND has_table_privilege(role, oid, 'SELECT, UPDATE') GROUP BY 1"
        ).fetchall()

    with psycopg.connect(own_postgres.url(), autocommit=True) as admin:
        admin.execute("CREATE ROLE anon; CREATE ROLE authenticated")
        for kind in ("TABLES", "SEQUENCES"):
            admin.execute(
                f"ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON {kind} TO anon, authenticated"
            )
        admin.execute("CREATE TABLE hosts_own (id int)")
        for _ in ("new", "made by an earlier release"):
            async with open_platform(Settings(database_url=own_postgres.url(), data_dir=tmp_path)):
                assert exposed() == [("hosts_own",)]
            admin.execute("GRANT ALL ON ALL TABLES IN SCHEMA public TO anon")
            assert ("mentoring_secrets",) in exposed()


@pytest.mark.parametrize("password", ["p@ss", "p@s@s", "p@ss/x", "a?b@c", "p@ss:1"])
def test_a_password_with_an_at_sign_is_read_whole(password):
    url = parse_url(f"postgresql://u:{password}@host:5433/db")
    assert (url.username, url.password, url.host, url.port, url.database) == (
        "u",
        password,
        "host",
        5433,
        "db",
    )


@pytest.mark.parametrize(
    ("url", "says"),
    [
        ("postgresql://u:hid@den?x@host/db", "write each but the one before the host as %40"),
        ("postgresql://u:hid@den@host:x/db", "cannot be read"),
        (
            "postgresql://u:hidden@host/db?sslmod=require",
            "'sslmod' in the database URL cannot be honoured; did you",
        ),
        ("postgresql://u:hidden@host/db?connect_timeout=soon", "connect_timeout"),
    ],
)
def test_a_refusal_names_the_cause_and_no_part_of_the_password(url, says):
    with pytest.raises(SchedulerError, match=says) as refusal:
        Scheduler(url)
    assert "hid" not in str(refusal.value) and "den" not in str(refusal.value)
