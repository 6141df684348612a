import signal
import socket

import pytest

from tests.support.server import EVERY_SECOND, eventually

pytestmark = pytest.mark.fresh_python

JOB = """
import asyncio, pathlib, re, threading, time
from scheduler import job

@job("work", "* * * * * *")
{kind} work(run):
    pathlib.Path("started").touch()
    {body}
"""
BOTH_SIGNALS = pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)


def at_work(site, body, kind="async def", **settings):
    site.add_jobs(JOB.format(kind=kind, body=body))
    server = site.start("serve", "--port", 0, **settings)
    eventually((site.folder / "started").exists, explain=server.log)
    return server


def statuses(site, job):
    return [run["status"] for run in site.listing("history", job) if run["started_at"]]


@BOTH_SIGNALS
def test_a_running_job_finishes_and_no_other_starts(site, how):
    server = at_work(site, 'while not pathlib.Path("go").exists(): await asyncio.sleep(0.02)')
    server.process.send_signal(how)
    server.wait_for("Shutting down")
    (site.folder / "go").touch()
    assert server.process.wait(60) == 0
    assert statuses(site, "work") == ["succeeded"]


@BOTH_SIGNALS
@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("def", "threading.Event().wait()"),
        (
            "async def",
            "while True:\n        try: await asyncio.sleep(999)\n        except BaseException: pass",
        ),
    ],
    ids=["stuck thread", "swallows cancellation"],
)
@pytest.mark.slow
def test_a_job_that_will_not_stop_is_recorded_and_the_process_exits(site, how, kind, body):
    server = at_work(site, body, kind, shutdown_timeout=0.5)
    assert server.stop(how) == 0
    assert statuses(site, "work") == ["interrupted"]


@pytest.mark.parametrize(
    "body",
    ["time.sleep(999)", 're.match("(a+)+$", "a" * 99 + "b")'],
    ids=["blocks the loop", "holds the GIL"],
)
@pytest.mark.slow
def test_the_process_exits_and_names_a_job_that_has_taken_the_loop(site, body):
    server = at_work(site, body, shutdown_timeout=0)
    assert server.stop() == 1
    assert " in work\n" in server.log()


@pytest.mark.slow
def test_an_open_request_keeps_neither_the_timers_nor_the_process_going(site):
    server = site.serve(shutdown_timeout=3, cron_heartbeat=EVERY_SECOND)
    with socket.create_connection(("127.0.0.1", server.api.base_url.port)) as slow:
        slow.sendall(
            b"POST /api/users HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\nExpect: 100-continue\r\n"
            b"Content-Type: application/json\r\nAuthorization: Bearer %s\r\n\r\n" % site.admin_token.encode()
        )
        assert b"100 Continue" in slow.recv(100)
        assert server.stop() == 0
    assert "run.started" not in server.log().partition("Waiting for connections to close")[2]
    assert "timeout graceful shutdown exceeded" in server.log()
