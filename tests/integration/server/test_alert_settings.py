"""A real server, with a webhook and Sentry set."""

import json

import pytest

from tests.support.server import eventually
from tests.support.watchdog import Site


@pytest.mark.slow
def test_a_real_server_alerts_where_its_settings_say(site):
    site.add_jobs(
        "from scheduler import job\n@job('bad', '* * * * * *')\ndef bad(run): raise ValueError('no')"
    )
    with Site((204, b"")) as hook, Site((200, b"{}")) as sentry:
        dsn = f"http://key@127.0.0.1:{sentry.server_port}/1"
        server = site.serve(alert_url=hook.url, sentry_dsn=dsn)
        eventually(lambda: hook.requests and len(sentry.requests) >= 2, explain=server.log)
        assert server.stop() == 0
    (alert,) = [json.loads(request.body)["text"] for request in hook.requests]
    assert "/scheduler/" in alert and "The last run of bad failed: ValueError: no" in alert
    assert len(sentry.requests) == 2
    assert "SENTRY_DSN is not a DSN" in site.run("serve", "--port", 0, code=2, sentry_dsn=hook.url).stderr
