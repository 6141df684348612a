"""What the dashboard and /metrics say, after the real scheduler has run in virtual time."""

import html
import re
import sqlite3
from contextlib import closing
from datetime import timedelta
from functools import partial

import pytest
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families
from starlette.applications import Starlette
from starlette.routing import Mount

from scheduler import Scheduler, job
from scheduler.dashboard import Dashboard, pictures
from scheduler.endpoints import health_routes
from scheduler.metrics import metrics_route
from scheduler.monitoring.checks import own_problems
from scheduler.store.queries import summaries, unfinished
from tests.support.dashboard import HOSTILE, TOKEN, Operator, client_of, marks, text_of

BEARER = {"Authorization": f"Bearer {TOKEN}"}


async def scrape(client, headers=BEARER):
    families = text_string_to_metric_families((await client.get("/metrics", headers=headers)).text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


@pytest.mark.stages("sqlite", "postgres")
async def test_the_first_screen_gives_the_verdict_and_each_jobs_figures(shop, operator, clock):
    await clock.advance(minutes=30)
    assert "Healthy Nothing needs you. Heartbeat 3 min old Watchdog checked in never" in await operator.read()
    assert await operator.cells("tidy") == {
        "Now": "Idle",
        "Last run": "Succeeded removed 1,234",
        "Last success": "19 min ago",
        "Next run": "in 40 min",
        "Average, 7 d": "2 s",
        "Failures, 24 h": "0",
    }
    shop.error = "no room"
    await clock.advance(minutes=40, seconds=1)
    assert (await operator.cells("tidy"))["Now"] == "Running"
    await clock.advance(minutes=5)
    page, cells = await operator.read(), await operator.cells("tidy")
    assert "Degraded 1 problem" in page and "At minute 10 of every hour" in page
    assert "tidy failed: ValueError: no room Read the run's stack" in page
    assert (cells["Last run"], cells["Last success"], cells["Failures, 24 h"]) == (
        "Failed",
        "1 h 4 min ago",
        "2",
    )

    clock.step(days=2)
    cells = await operator.cells("tidy")
    assert (cells["Failures, 24 h"], cells["Average, 7 d"]) == ("0", "2 s")
    clock.step(days=6)
    await operator.sign_in()
    assert (await operator.cells("tidy"))["Average, 7 d"] == "\N{EN DASH}"


async def test_a_success_behind_many_failures_is_found(shop, operator, clock, database):
    await clock.advance(minutes=15)
    failure = {"job": "tidy", "schedule": "tidy", "tick": clock.now(), "started_at": clock.now()}
    failure |= {"status": "failed", "origin": "tick", "queue": "(declared)", "duration_ms": 1}
    failure |= dict.fromkeys(("created_at", "ended_at"), clock.now())
    async with database.write() as connection:
        rows = [failure | {"attempt": n + 1} for n in range(summaries.NEAR)]
        await connection.execute(summaries.runs.insert(), rows)
    assert (await operator.cells("tidy"))["Last success"] == "4 min 58 s ago"


async def test_a_watchdog_that_has_gone_quiet_is_pointed_out(shop, operator, clock):
    async with client_of(Starlette(routes=health_routes(shop.scheduler, [TOKEN]))) as watchdog:
        await watchdog.get("/health", headers=BEARER | {"X-Watchdog": "1"})
    await clock.advance(minutes=21)
    assert "Watchdog checked in 21 min ago Jobs" in await operator.read()
    await clock.advance(minutes=10)
    assert "Watchdog checked in 31 min ago Gone quiet" in await operator.read()


@pytest.mark.stages("sqlite", "postgres")
async def test_an_outage_is_a_verdict_of_down_and_then_a_gap_in_the_timeline(shop, operator, clock):
    await clock.advance(minutes=30)
    await shop.scheduler.stop()
    await clock.advance(minutes=60)
    assert re.search("Down .* No heartbeat for 63 minutes", await operator.read())
    assert "No process holds a lease" in await operator.read("/processes")
    await shop.scheduler.start()
    shop.error = "no room"
    await clock.advance(minutes=14)
    page = await operator.open()
    assert marks(page, "heartbeat") == {
        "succeeded": [*range(267, 273), *range(285, 288)],
        "missed": [*range(273, 284)],
    }
    assert marks(page, "tidy") == {"succeeded": [269], "failed": [281]}
    assert "ticks missed between 00:30 and 01:25" in page
    week = await operator.read("/jobs/tidy")
    assert "2 s on average" in week and "10 min in the worst hour (Mon 01:00)" in week
    assert "Live server, on duty" in await operator.read("/processes")


async def test_a_pause_that_began_before_the_timeline_runs_through_it(shop, operator, clock):
    await shop.scheduler.pause("tidy")
    await clock.advance(minutes=15)
    clock.step(days=2)
    await clock.advance(5)
    assert marks(await operator.open(), "tidy") == {"paused": [*range(287)]}


def test_the_stagger_marks_start_minutes_in_utc_and_those_that_clash(clock):
    crons = (("a", "0,20 * * * *", "UTC"), ("b", "50 6 * * *", "Asia/Kolkata"), ("c", "* * * * *", "UTC"))
    jobs = [job(name, cron, timezone=zone)(lambda run: None) for name, cron, zone in crons]
    assert {lane.name: lane.marks for lane in pictures.stagger(jobs, clock.now()).lanes} == {
        "a": {"start": [0], "clash": [20]},
        "b": {"start": [], "clash": [20]},
    }


async def test_run_now_pause_and_resume(shop, operator, clock):
    assert "tidy is queued as run" in await operator.press("/", "Run now tidy")
    assert "Nothing was changed" in await operator.press("/jobs/tidy", "Run now tidy")
    assert "Nothing was changed" not in await operator.read()
    await clock.advance(5)
    assert [(run.manual, run.status) for run in await shop.scheduler.history("tidy")] == [(True, "succeeded")]
    await operator.press("/", "Pause tidy")
    assert (await operator.cells("tidy"))["Now"] == "Paused"
    await operator.press("/", "Resume tidy")
    assert (await operator.cells("tidy"))["Next run"] == "in 9 min"


@pytest.mark.stages("sqlite", "postgres")
async def test_a_runs_page_has_its_attempts_metrics_and_stack_as_text(shop, operator, clock):
    shop.error = HOSTILE
    await clock.advance(minutes=10, seconds=10)
    failed = (await shop.scheduler.history("tidy", status="failed"))[0]
    for path in ("/", "/jobs/tidy", "/history", f"/runs/{failed.id}", "/alerts"):
        page = await operator.open(path)
        assert HOSTILE in text_of(page) and "<img" not in page, path
    for path in ("/", "/alerts"):
        page = await operator.open(path)
        assert f'runs/{failed.id}">Open run {failed.id}' in page and 'jobs/tidy">Open tidy' in page, path
    shop.error = None
    await clock.advance(60)
    page = await operator.read(f"/runs/{failed.id}")
    assert "Stack Traceback" in page and re.search(r"Failed .* Succeeded attempt 2 32 s 2 s", page)
    assert "Metrics removed 1,234" in await operator.read(f"/runs/{failed.id + 1}")


@pytest.mark.stages("sqlite", "postgres")
async def test_history_and_stored_schedules_are_filtered_and_paged(shop, operator, clock):
    for number in range(60):
        await shop.scheduler.put_schedule(
            f"a/{number:02} é&?", job="report", cron="5 * * * *", args={"n": number}
        )
    await clock.advance(minutes=11)

    async def pages(path):
        found = []
        while path:
            page = await operator.open(path)
            found.append(re.findall(r"a/(\d\d) é&\?", text_of(re.sub(r"<button.*", "", page))))
            path = (link := re.search(r'rel="next" href="/scheduler(.*?)"', page)) and html.unescape(link[1])
        return found

    for path in ("/schedules?search=REPORT", "/history?job=report&status=+Succeeded"):
        first, second = await pages(path)
        assert (len(first), sorted(first + second)) == (50, [f"{number:02}" for number in range(60)])
    assert await pages("/schedules?search=/07+") == await pages("/history?schedule=a/07+é%26?") == [["07"]]
    assert await pages("/history?job=tidy") == await pages("/history?status=failed") == [[]]
    assert "tidy #" in await operator.read("/history", schedule="tidy")
    assert (await operator.cells("report"))["Next run"] == "in 54 min"
    await operator.press("/schedules", "Pause a/07 é&?")
    assert (await shop.scheduler.schedule("a/07 é&?")).paused


async def test_bad_input_is_named_and_is_never_an_error_of_the_server(operator):
    for path, status, words in (
        ("/history?status=broken", 422, "status is 'broken': choose from queued"),
        ("/history?before=-1", 422, "before is '-1': use a whole number"),
        ("/history?before=²", 422, "use a whole number"),
        ("/history?job=" + "x" * 1001, 422, "job has 1,001 characters: use at most 1,000"),
        ("/history?job=%00&schedule=%ff&path=x&before=" + "9" * 18, 200, "No runs match"),
        ("/schedules?search=%25%00&after=%00", 200, "No stored schedule matches"),
        ("/runs/" + "9" * 30, 422, "up to 18 digits"),
        ("/runs/" + "9" * 18, 404, "There is no run"),
        ("/jobs/tidi", 404, "did you mean 'tidy'?"),
        ("/nowhere", 404, "no page at this address"),
    ):
        assert words in await operator.read(path, status)
    _, fields = await operator.form("/", "Pause tidy")
    for key in ("", "gone", "\0"):
        assert "Nothing was changed" in await operator.submit("/scheduler/pause", fields | {"key": key})
    post = operator.client.post
    assert (await post("/scheduler/pause", data={"key": "x" * 100_000})).status_code == 413
    assert (await post("/scheduler/pause", files={"key": b"x"})).status_code == 400


async def test_without_its_database_it_still_signs_in_and_says_so(tmp_path):
    (tmp_path / "damaged.db").write_text("This is no database. " * 100)
    scheduler = Scheduler(f"sqlite:///{tmp_path}/damaged.db")
    routes = [Mount("/scheduler", Dashboard(scheduler, TOKEN)), metrics_route(scheduler, [TOKEN])]
    async with client_of(Starlette(routes=routes)) as client:
        await (operator := Operator(client)).sign_in()
        assert re.search("Down .* The database cannot be read", await operator.read())
        assert "The database does not answer" in await operator.read("/history", 503)
        metrics = await scrape(client)
        assert (metrics["scheduler_database_up",], metrics["scheduler_status", "down"]) == (0, 1)
    await scheduler.stop()


@pytest.mark.stages("sqlite", "postgres")
async def test_metrics_give_the_verdict_the_problems_and_each_job(shop, clock):
    await clock.advance(minutes=30)
    succeeded_at = (await shop.scheduler.history("tidy"))[0].finished_at
    shop.error = "no room"
    await clock.advance(minutes=45)
    async with client_of(Starlette(routes=[metrics_route(shop.scheduler, [TOKEN])])) as client:
        metrics = await scrape(client)
    expected = {
        ("scheduler_status", "ok"): 0,
        ("scheduler_status", "degraded"): 1,
        ("scheduler_problem", "false", "job-failed:tidy"): 1,
        ("scheduler_heartbeat_age_seconds",): 180,
        ("scheduler_job_last_success_timestamp_seconds", "tidy"): succeeded_at.timestamp(),
        ("scheduler_job_average_duration_seconds", "tidy"): 2,
        ("scheduler_job_runs_past_day", "tidy", "failed"): 2,
        ("scheduler_processes", "server"): 1,
    }
    assert {name: metrics.get(name) for name in expected} == expected


async def test_metrics_need_the_admin_or_the_watchdog_token(platform, api):
    for token in (platform.admin_token, platform.watchdog_token):
        assert (await scrape(api, {"Authorization": f"Bearer {token}"}))[
            "mentoring_mail_messages", "sent"
        ] == 0
    for header in ("", "Bearer", "Bearer wrong"):
        assert (await api.get("/metrics", headers={"Authorization": header})).status_code == 401


@pytest.mark.stages("sqlite", "postgres")
async def test_metrics_count_one_off_runs_and_mark_a_rescheduled_job(shop, clock):
    shop.error = "no"
    await shop.scheduler.reschedule("tidy", every=86_400)
    await shop.scheduler.wait((await shop.scheduler.enqueue("tidy")).id)
    await shop.scheduler.stop()
    for delay in (0, 0, 86_400):
        await shop.scheduler.enqueue("report", delay=delay)
    await clock.advance(minutes=16)
    async with client_of(Starlette(routes=[metrics_route(shop.scheduler, [TOKEN])])) as client:
        metrics = await scrape(client)
    asked = [
        ("queued", "report"),
        ("one_offs_overdue", "report"),
        ("one_offs_failed", "tidy"),
        ("rescheduled", "tidy"),
    ]
    assert [metrics[f"scheduler_job_{name}", job] for name, job in asked] == [3, 2, 1, 1]


async def test_no_summary_reads_the_whole_ledger(shop, operator, database):
    asked = []
    sa.event.listen(
        database.engine.sync_engine, "before_cursor_execute", lambda *call: asked.append(call[2:4])
    )
    for path in ("/", "/jobs/tidy", "/one-offs", "/processes"):
        await operator.open(path)
    with closing(sqlite3.connect(database.path)) as connection:
        steps = {
            row[3] for sql, values in asked for row in connection.execute(f"EXPLAIN QUERY PLAN {sql}", values)
        }
    whole = r"SCAN scheduler_runs( USING (COVERING )?INDEX scheduler_runs_(job|once|ended))?"
    assert len(asked) > 20 and [step for step in steps if re.fullmatch(whole, step)] == []


@pytest.mark.parametrize("status", ["queued", "failed", "cancelled"])
def test_no_summary_does_more_work_for_a_longer_backlog(tmp_path, status):
    """Work is counted in steps of SQLite's virtual machine."""
    scheduler = Scheduler(f"sqlite:///{tmp_path}/app.db", [job("report")(lambda run: None)])
    now = scheduler.sync.enqueue("report", delay=3600).tick - timedelta(hours=1)
    scheduler.sync.stop()
    ended = "NULL" if status == "queued" else "created_at"
    grow = (
        "INSERT INTO scheduler_runs (job, origin, queue, tick, created_at, ready_at, status, ended_at, owed) "
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 11000) "
        f"SELECT job, origin, queue, tick, created_at, ready_at, '{status}', {ended}, "
        f"{status != 'cancelled'} "
        "FROM n, scheduler_runs WHERE id = 1"
    )
    work = [[], []]
    with sa.create_engine(f"sqlite:///{tmp_path}/app.db", poolclass=sa.NullPool).begin() as connection:
        for steps in work:
            connection.exec_driver_sql(grow)
            connection.connection.set_progress_handler(partial(steps.append, 1), 100)
            (report,) = summaries.summarize(connection, scheduler.jobs.own(), now)
            own_problems(connection, scheduler.jobs, now, None)
            unfinished.backfills(connection, ["report"]), unfinished.in_progress(connection, 15)
            unfinished.loads(connection, ["report"]), unfinished.list_one_offs(connection, 50)
            connection.connection.set_progress_handler(None, 0)
    assert max(report.unfinished["queued"], report.unresolved) == (1 if status == "cancelled" else 10_000)
    # Reading the added rows even once would take over 300.
    assert len(work[1]) <= len(work[0]) + 50
