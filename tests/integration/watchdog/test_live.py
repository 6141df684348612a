"""The watchdog against a real server that fails in each way."""

import signal

import pytest

from tests.support.server import eventually, faketime

pytestmark = pytest.mark.slow


@pytest.fixture
def look(watchdog, site):
    def twice(server, *arguments):
        """The exit codes of two runs. The second has nothing new to tell."""
        token = {"MENTORING_WATCHDOG_TOKEN": site.watchdog_token}
        return [watchdog.run(f"{server.url}/health", *arguments, **token).returncode for _ in range(2)]

    return twice


def port_of(server):
    return server.url.rstrip("/").rpartition(":")[2]


def healthy(server):
    eventually(lambda: server.api.get("/health").json()["status"] == "ok", explain=server.log)
    return server


def test_a_killed_server_is_one_alert_and_one_recovery(site, watchdog, look):
    server = site.serve()
    assert look(server) == [0, 0]

    server.kill()
    assert look(server) == [2, 2]

    assert look(healthy(site.serve(port=port_of(server)))) == [0, 0]
    assert watchdog.headlines == ["DOWN", "RECOVERED"]


def test_a_frozen_server_is_one_alert_and_one_recovery(site, watchdog, look):
    server = site.serve()
    assert look(server) == [0, 0]

    server.process.send_signal(signal.SIGSTOP)
    assert look(server, "--timeout", "2") == [2, 2]

    server.process.send_signal(signal.SIGCONT)
    assert look(healthy(server)) == [0, 0]
    assert watchdog.headlines == ["DOWN", "RECOVERED"]
    assert "no answer within 2 s" in watchdog.alerts[0]


def test_a_live_server_whose_scheduler_has_stopped_is_one_alert_and_one_recovery(site, watchdog, look):
    server = site.serve(env=faketime("2026-03-05 10:03:00"))
    assert look(server) == [0, 0]

    # More and more jobs fall overdue as the hours pass.
    for time in ("10:19:00", "13:03:00"):
        server.stop()
        server = site.serve(port=port_of(server), env=faketime(f"2026-03-05 {time}"), crons_enabled=False)
        assert server.api.get("/health/live").status_code == 200
        assert look(server) == [2, 2]

    server.stop()
    assert look(healthy(site.serve(port=port_of(server), env=faketime("2026-03-05 13:04:00")))) == [0, 0]
    assert watchdog.headlines == ["DOWN", "RECOVERED"]
    assert "jobs are not running" in watchdog.alerts[0]
