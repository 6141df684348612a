import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.server import EVERY_SECOND

JOBS = r"""
import threading
from scheduler import job

@job("noisy", "13 4 * * *")
async def noisy(run):
    print("a job's own output")
    raise ValueError("[bold]loud[/oops] :smile: \x1b[2J")

@job("stuck", "14 4 * * *", timeout=0.1)
def stuck(run):
    threading.Event().wait()
"""


def test_jobs_are_listed_run_paused_and_resumed_with_no_server(site):
    assert "succeeded" in site.run("run", "heartbeat").stdout
    site.run("pause", "purge-tokens")
    jobs = {job["name"]: job for job in site.listing("jobs", cron_weekly_reports="1 7 * * mon")}
    assert jobs["heartbeat"]["last_success"] and jobs["heartbeat"]["next_tick"]
    assert jobs["purge-tokens"]["next_tick"] is None
    assert jobs["weekly-reports"]["next_tick"].endswith("T07:01:00+00:00")
    assert "backup" not in jobs
    assert site.run("resume", "purge-tokens").stdout.endswith("T00:05:00+00:00\n")
    (run,) = site.listing("history", "heartbeat")
    assert run.keys() >= {"job", "tick", "status", "attempt", "started_at", "duration_ms", "metrics", "error"}


@pytest.mark.slow
def test_a_job_is_run_beside_a_live_server(site):
    site.serve(cron_heartbeat=EVERY_SECOND).wait_for("run.succeeded", 2)
    assert [run["metrics"] for run in site.listing("run", "purge-tokens")] == [{"purged": 0}]
    assert len(site.listing("history", "--limit", 2)) == 2


@pytest.mark.slow
def test_a_failed_run_exits_1_and_its_error_stays_text(site):
    site.add_jobs(JOBS)
    assert site.run("run", "noisy", "--json", code=1).stdout.startswith("[")
    assert r"[bold]loud[/oops] :smile: \x1b[2J" in site.run("history").stdout
    assert "timed_out" in site.run("run", "stuck", code=1, shutdown_timeout=0).stdout


def test_a_command_says_so_when_it_found_no_database(site):
    assert ["database.created" in site.run("pause", "heartbeat").stderr for _ in range(2)] == [True, False]


def test_next_prints_ticks_in_the_zone(site):
    options = ("--tz", "america/new_york", "--after", " 2026-03-07 12:00z", "--count", 2)
    assert site.run("next", "30 2 * * *", *options).stdout.split() == [
        "2026-03-08T03:00:00-04:00",
        "2026-03-09T02:30:00-04:00",
    ]


@pytest.mark.parametrize(
    ("arguments", "settings", "advice"),
    [
        (["run", "heartbeet"], {}, "did you mean 'heartbeat'?"),
        (["pause", "heartbeet"], {}, "did you mean 'heartbeat'?"),
        (["history", "heartbeet"], {}, "did you mean 'heartbeat'?"),
        (["check", "--send-to", "bob"], {}, "--send-to 'bob' is not a mail address"),
        (["next", "0 0 30 2 *"], {}, "never fires"),
        (["next", "@daily", "--tz", "Europe/Pariss"], {}, "did you mean 'Europe/Paris'?"),
        (["next", "@daily", "--after", "2026-01-05T10:00"], {}, "has no offset"),
        (["next", "@daily", "--after", "01/02/2026"], {}, "write it as in"),
        (["next", "@yearly", "--after", "9999-06-01T00:00Z"], {}, "change --after"),
        (["serve", "--port", 0], {"lease": "soon"}, "MENTORING_LEASE is 'soon'"),
        (["jobs"], {"cron_weekly_report": "@daily"}, "did you mean MENTORING_CRON_WEEKLY_REPORTS?"),
        (["jobs"], {"cron_heartbeat": "61 * * * *"}, "MENTORING_CRON_HEARTBEAT: "),
        (["jobs"], {"job_modules": "absent"}, "MENTORING_JOB_MODULES names 'absent'"),
        (["jobs"], {"database_url": "sqlite:///."}, "MENTORING_DATABASE_URL"),
        (["worker"], {"queue_url": None}, "set MENTORING_QUEUE_URL"),
        (["sync"], {"queue_url": None}, "set MENTORING_QUEUE_URL"),
    ],
)
@pytest.mark.slow
def test_bad_input_is_one_message_and_exit_2(site, arguments, settings, advice):
    result = site.run(*arguments, code=2, **settings)
    (message,) = result.stderr.splitlines()
    assert advice in message
    assert result.stdout == ""


@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
@pytest.mark.slow
def test_check_tries_the_login_sends_a_mail_and_warns_of_a_clash(site, open_mailbox):
    mailbox = open_mailbox(login=("me", "right"))
    url = f"smtp://me:{{}}@127.0.0.1:{mailbox.port}".format
    refused = site.run("check", code=1, smtp_url=url("hunter2")).stdout
    assert "FAILED  mail" in refused and "hunter2" not in refused
    report = site.run(
        "check", "--send-to", "me@example.com", smtp_url=url("right"), cron_heartbeat="10 * * * *"
    )
    assert "warning stagger" in report.stdout
    assert len(mailbox.to("me@example.com")) == 1


@pytest.mark.slow
def test_history_takes_a_stored_schedules_key_as_run_does(site):
    server = site.serve(crons_enabled=False)
    user = server.post("users", email="mentor@example.com", name="Mentor", role="mentor", hourly_rate=0)
    for _ in range(2):
        server.post("report-schedules", user_id=user["id"], report="summary", cron="@yearly")
    site.run("run", "report-1")
    assert [run["schedule"] for run in site.listing("history", "report-1")] == ["report-1"]
    assert site.listing("history", "report-2") == []


def test_the_version_is_printed(site):
    assert site.run("--version").stdout == f"{version('mentoring')}\n"


def test_help_loads_no_heavy_library():
    code = "import sys, mentoring.cli; print(*{'sqlalchemy', 'pydantic', 'uvicorn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


@pytest.mark.slow
def test_runs_are_queued_cancelled_retried_and_backfilled_and_a_job_rescheduled(site):
    (run,) = site.listing("enqueue", "purge-tokens", "--args", '{"a": 1}', "--delay", "2h", "--key", "k")
    assert (run["args"], run["schedule"], run["origin"]) == ({"a": 1}, "k", "enqueued")
    site.run("cancel", run["id"])
    site.run("cancel", "k", code=1)
    assert site.listing("retry", run["id"])[0]["attempt"] == 2
    days = ("--from", "2026-01-01 00:00z", "--to", "2026-01-04T00:00:00+00:00")
    assert site.run("backfill", "purge-tokens", *days).stdout == "queued: 3\n"
    assert "Every 90 minutes" in site.run("reschedule", "purge-tokens", "--every", "90m").stdout
