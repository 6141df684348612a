"""Runs each test that uses `database_url` on every stage of `--stages`.

The bullmq stage is for tests that also use `queue_url`; the others have no queue to differ in.
"""

import os

import pytest

from tests.support.daemons import Missing, Postgres, Redis
from tests.support.traffic import hold_time_for_redis

STAGES = ("sqlite", "postgres", "bullmq")


def pytest_addoption(parser):
    parser.addoption("--stages", default="sqlite", help=f"some of {','.join(STAGES)}")
    parser.addoption(
        "--chaos-seconds", type=int, default=10, help="how long the replicas tick, outages apart"
    )


def pytest_generate_tests(metafunc):
    if "stage" not in metafunc.fixturenames:
        return
    stages = metafunc.config.getoption("stages").split(",")
    if unknown := set(stages) - set(STAGES):
        raise pytest.UsageError(f"--stages has {', '.join(unknown)}: choose from {', '.join(STAGES)}")
    if only := metafunc.definition.get_closest_marker("stages"):
        stages = only.args
    elif metafunc.definition.get_closest_marker("sqlite_only"):
        stages = ["sqlite"]
    elif "queue_url" not in metafunc.fixturenames:
        stages = list(dict.fromkeys("postgres" if stage == "bullmq" else stage for stage in stages))
    metafunc.parametrize("stage", stages)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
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


@pytest.fixture
def empty_database_url(stage, request, tmp_path):
    return f"sqlite:///{tmp_path}/empty.db" if stage == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def database_url(stage, request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/data/test.db" if stage == "sqlite" else request.getfixturevalue("postgres_url")
    )


@pytest.fixture
def queue_url(stage, request, monkeypatch):
    if stage != "bullmq":
        yield None
        return
    url = request.getfixturevalue("redis_url")
    with request.getfixturevalue("redis_server").client() as redis:
        hold_time_for_redis(monkeypatch, redis)
        yield url
