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


@pytest.mark.slow
def test_check_tries_each_channel_and_names_the_one_that_fails(site):
    with Site((200, b"")) as hook, Site((200, b"{}")) as sentry, Site((200, b"")) as switch:
        settings = {
            "alert_url": hook.url.replace("http", "json") + "/s3cret",
            "sentry_dsn": f"http://key@127.0.0.1:{sentry.server_port}/1",
            "ping_url": switch.url,
        }
        site.run("check", **settings)
        assert hook.requests == sentry.requests == switch.requests == []
        site.run("check", "--test-alert", **settings)
        assert json.loads(hook.requests[0].body)["message"].startswith("TEST: Alerts will arrive here.")
        assert (len(sentry.requests), len(switch.requests)) == (1, 1)
        hook.answer = 403, b""
        failed = site.run("check", "--test-alert", code=1, **settings)
    assert "FAILED  apprise" in failed.stdout and "ok      ping" in failed.stdout
    assert "s3cret" not in failed.stdout + failed.stderr
    assert "no channel is set" in site.run("check", "--test-alert", code=1).stdout
    refused = site.run("check", code=2, alert_url="pigeon://example.com/s3cret").stderr
    assert "ALERT_URL starts with pigeon://" in refused and "s3cret" not in refused
