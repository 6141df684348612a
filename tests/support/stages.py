"""Where a test runs, and in which run.

A test that uses `database_url` runs on SQLite. `@pytest.mark.stages` names others for `--all`, which also
adds the tests that are marked `slow` or need more than Python.
"""

import os
import shutil

import pytest
import sqlalchemy as sa

from mentoring.storage.schema import migrate
from tests.support.daemons import Missing, PgBouncer, Postgres, Redis, SecurePostgres
from tests.support.traffic import hold_time_for_redis

NOT_PYTHON = {"postgres_server", "redis_server", "own_postgres", "own_redis", "chromium", "secure_postgres"}


def pytest_addoption(parser):
    parser.addoption(
        "--all", action="store_true", help="add PostgreSQL, BullMQ, the browser and the slow tests"
    )
    parser.addoption(
        "--chaos-seconds", type=int, default=10, help="how long the replicas tick, outages apart"
    )


def pytest_generate_tests(metafunc):
    if "stage" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("stages")
    stages = marker.args if marker else ["sqlite"]
    if "queue_url" not in metafunc.fixturenames:
        stages = list(dict.fromkeys("postgres" if stage == "bullmq" else stage for stage in stages))
    metafunc.parametrize("stage", stages)


def pytest_collection_modifyitems(config, items):
    def quick(item):
        stage = item.callspec.params["stage"] if "stage" in item.fixturenames else "sqlite"
        return stage == "sqlite" and not (
            item.get_closest_marker("slow") or NOT_PYTHON & {*item.fixturenames}
        )

    if not config.getoption("all"):
        config.hook.pytest_deselected(items=[item for item in items if not quick(item)])
        items[:] = filter(quick, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"in CI a skip is a failure: {report.longrepr}"
    return report


def _running(daemon):
    try:
        with daemon:
            yield daemon
    except Missing as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def postgres_server():
    yield from _running(Postgres())


@pytest.fixture(scope="session")
def redis_server():
    yield from _running(Redis())


@pytest.fixture
def own_postgres():
    """For a test that stops it."""
    yield from _running(Postgres())


@pytest.fixture(scope="module")
def secure_postgres():
    yield from _running(SecurePostgres())


@pytest.fixture(params=["session", "transaction"])
def pgbouncer(postgres_server, request):
    yield from _running(PgBouncer(postgres_server, request.param))


@pytest.fixture
def own_redis():
    yield from _running(Redis())


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database."""
    yield (url := postgres_server.create_database())
    postgres_server.drop_database(url)


@pytest.fixture
def redis_url(redis_server):
    redis_server.call("FLUSHALL")
    return redis_server.url


def _migrated(url):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        migrate(connection)


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    _migrated(f"sqlite:///{(file := tmp_path_factory.mktemp('template') / 'test.db')}")
    return file


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    _migrated((url := postgres_server.create_database()).replace("://", "+psycopg://"))
    return url.rpartition("/")[2]


@pytest.fixture
def database_url(stage, request, tmp_path):
    """A copy of a migrated database. Real processes, and tests marked `empty_database`, get an empty one."""
    empty = "site" in request.fixturenames or request.node.get_closest_marker("empty_database")
    if stage == "sqlite":
        file = tmp_path / "data" / "test.db"
        if not empty:
            file.parent.mkdir(exist_ok=True)
            shutil.copy(request.getfixturevalue("sqlite_template"), file)
        yield f"sqlite:///{file}"
        return
    server = request.getfixturevalue("postgres_server")
    yield (
        url := server.create_database("template1" if empty else request.getfixturevalue("postgres_template"))
    )
    server.drop_database(url)


@pytest.fixture
def queue_url(stage, request, monkeypatch):
    if stage != "bullmq":
        yield None
        return
    url = request.getfixturevalue("redis_url")
    with request.getfixturevalue("redis_server").client() as redis:
        hold_time_for_redis(monkeypatch, redis)
        yield url
