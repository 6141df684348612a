"""A real server is locked out of its database, runs out of room, and is killed again and again."""

import json
import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from tests.support.server import eventually
from tests.support.watchdog import Site

pytestmark = pytest.mark.slow


@pytest.fixture
def told(site):
    with Site((204, b"")) as hook:
        site.settings["alert_url"] = hook.url
        yield lambda: [alert for request in hook.requests for alert in json.loads(request.body)["alerts"]]


@contextmanager
def locked(server, file):
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full(server, file):
    """No file of the server's may be written to."""
    before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, before[1]))
    yield
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux limits another process's files")
@pytest.mark.parametrize(("fault", "cause"), [(locked, "database is locked"), (full, "disk I/O error")])
def test_a_database_that_cannot_be_written_is_told_and_reads_go_on(site, told, database, fault, cause):
    def sign_up(number):
        member = {"email": f"m{number}@example.com", "name": "M", "role": "mentee"}
        return server.api.post("/api/users", json=member).status_code

    server = site.serve()
    assert sign_up(0) == 201
    with fault(server, database.path), ThreadPoolExecutor(12) as crowd:
        # In turn, twelve writers would outlast the client's patience.
        assert set(crowd.map(sign_up, range(1, 13))) == {503}
        (alert,) = eventually(told, explain=server.log)
        assert (alert["key"], alert["critical"]) == ("database-unwritable", True)
        assert cause in alert["summary"]
        assert server.api.get("/health").json()["status"] == "degraded"
        assert server.api.get("/api/users/1").status_code == 200
        page = server.api.post("/scheduler/sign-in", data={"token": site.admin_token}, follow_redirects=True)
        assert page.status_code == 200 and "cannot be written" in page.text
    assert sign_up(1) == 201
    eventually(lambda: server.api.get("/health").json()["status"] == "ok")


def test_in_a_crash_loop_mail_goes_out_and_the_loop_is_told(site, told, mailbox):
    site.settings |= {"smtp_url": mailbox.url, "lease": 600}
    for number in range(1, 5):
        server = site.serve()
        server.post("users", email=f"m{number}@example.com", name="M", role="mentee")
        server.api.post("/api/auth/magic-link", json={"email": f"m{number}@example.com"})
        server.wait_for("mail.sent", to=f"m{number}@example.com")
        if number < 4:
            server.kill()
    assert eventually(lambda: [alert["critical"] for alert in told() if alert["key"] == "crash-loop"]) == [
        True
    ]
    assert server.wait_for("alert.started", key="crash-loop")["level"] == "critical"


@pytest.mark.stages("sqlite", "postgres")
def test_a_standby_takes_over_from_a_killed_leader_without_waiting_for_its_lease(site):
    leader, standby = site.serve(lease=600), site.serve(lease=600)
    standby.post("users", email="m@example.com", name="M", role="mentee")
    assert not standby.events("process.dead")
    leader.kill()
    assert standby.wait_for("process.dead")["cause"] == "crash"
    assert not standby.events("outage.recorded")
