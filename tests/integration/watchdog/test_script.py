"""The watchdog as cron runs it: a lone file, against a scripted site."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from scheduler import Scheduler
from scheduler.database import micros
from tests.support.watchdog import Site, health

TOKEN = {"MENTORING_WATCHDOG_TOKEN": " s3cret-token\r\n"}


def problem(key, summary=None):
    return {"key": key, "summary": summary or f"{key} is wrong.", "advice": "Fix it.", "critical": False}


@pytest.fixture
def site():
    with Site(health()) as site:
        yield site


def test_a_healthy_server_gets_a_check_in_and_nobody_is_alerted(watchdog, site):
    result = watchdog.run(site.url, **TOKEN)

    assert (result.returncode, result.stdout) == (0, f"OK {site.url}: the last heartbeat is 5 s old\n")
    assert watchdog.alerts == []
    assert site.requests[0].headers["Authorization"] == "Bearer s3cret-token"
    assert site.requests[0].headers["X-Watchdog"] == "1"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (health(age=901), "901 s old"),
        (health(age=-3600), "in the future"),
        (health("down", age=None, database_id=None), "says that it is down"),
        ((200, b"<html>Welcome to nginx!</html>"), "HTTP 200"),
        ((200, b'{"status": "ok"}'), "HTTP 200"),
        ((200, b"[]"), "HTTP 200"),
        ((502, health()[1]), "HTTP 502"),
        (health(age="fresh"), "No health report"),
    ],
)
def test_anything_but_a_fresh_heartbeat_is_one_alert_and_one_recovery(watchdog, site, answer, cause):
    site.answer = answer
    assert [watchdog.run(site.url).returncode for _ in range(2)] == [2, 2]
    site.answer = health()
    assert [watchdog.run(site.url).returncode for _ in range(2)] == [0, 0]

    assert watchdog.headlines == ["DOWN", "RECOVERED"]
    assert cause in watchdog.alerts[0]


def test_the_deadline_covers_a_server_and_a_webhook_that_drip_bytes(watchdog, site):
    site.drip = watchdog.webhook.drip = True

    result = watchdog.run(site.url, "--timeout", "0.5")

    assert result.returncode == 2
    assert "no answer within 0.5 s" in result.stdout
    assert "the webhook failed: no answer within 0.5 s" in result.stderr


def test_each_problem_is_told_when_it_starts_and_ends_also_while_others_stand(watchdog, site):
    for keys in ("a", "a", "ab", "b"):
        site.answer = health("degraded", problems=[problem(key) for key in keys])
        assert watchdog.run(site.url).returncode == 1

    assert watchdog.headlines == ["DEGRADED"] * 3
    assert "New: b is wrong. Fix it.\nStill: a is wrong." in watchdog.alerts[1]
    assert "Over: a is wrong. Fix it.\nStill: b is wrong." in watchdog.alerts[2]


def test_an_outage_neither_ends_nor_repeats_a_standing_problem(watchdog, site):
    degraded = health("degraded", problems=[problem("a")])
    for site.answer in (degraded, (502, b""), degraded):
        watchdog.run(site.url)

    assert watchdog.headlines == ["DEGRADED", "DOWN", "DEGRADED"]
    assert all("Still: a is wrong" in alert for alert in watchdog.alerts[1:])


def test_while_down_overdue_jobs_are_no_news_but_other_problems_are(watchdog, site):
    for keys in ([], ["job-overdue:tidy"], ["job-overdue:tidy", "mail-held"]):
        site.answer = health("down", age=2000, problems=[problem(key) for key in keys])
        watchdog.run(site.url)

    assert watchdog.headlines == ["DOWN", "DOWN"]
    assert "New: mail-held" in watchdog.alerts[1]


def test_a_wrong_token_is_named_and_a_problem_still_alerts(watchdog, site):
    site.answer = health("degraded", problems=None)

    result = watchdog.run(site.url, **TOKEN)

    assert (result.returncode, watchdog.headlines) == (1, ["DEGRADED"])
    assert "MENTORING_WATCHDOG_TOKEN is wrong" in result.stderr


def test_a_changed_database_id_is_told_once_even_across_an_outage(watchdog, site):
    codes = []
    for site.answer in (health(), (502, b""), health(database_id="new"), health(database_id="new")):
        codes.append(watchdog.run(site.url).returncode)

    assert (codes, watchdog.headlines) == ([0, 2, 1, 0], ["DOWN", "DEGRADED"])
    assert "changed from first to new" in watchdog.alerts[1]


@pytest.mark.parametrize(("hours", "reminders"), [(5, 0), (7, 1), (-24 * 365, 1)])
def test_a_reminder_follows_after_six_hours_or_a_clock_set_back(watchdog, site, hours, reminders):
    site.answer = (502, b"")
    watchdog.run(site.url)
    state = json.loads(watchdog.state.read_text())
    watchdog.state.write_text(json.dumps(state | {"alerted_at": state["alerted_at"] - hours * 3600}))

    watchdog.run(site.url)
    watchdog.run(site.url)

    assert watchdog.headlines == ["DOWN"] * (1 + reminders)


@pytest.mark.parametrize("refusal", [500, 302])
def test_an_undelivered_alert_goes_out_on_the_next_run_even_if_the_outage_is_over(watchdog, site, refusal):
    site.answer, watchdog.webhook.answer = (502, b""), (refusal, b"")
    watchdog.webhook.location = site.url
    assert "the webhook failed" in watchdog.run(site.url).stderr
    site.answer, watchdog.webhook.answer = health(), (204, b"")

    watchdog.run(site.url)
    watchdog.run(site.url)

    assert watchdog.headlines == ["DOWN", "RECOVERED"]
    assert "New: No health report" in watchdog.alerts[1]


@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
def test_mail_is_tried_again_without_repeating_the_webhook(watchdog, site, open_mailbox, tls):
    mailbox = open_mailbox(tls=tls, implicit_tls=True, login=("ops", "p@ss"))
    mailbox.script("DATA", "451 Try later")
    mail = {
        "WATCHDOG_SMTP_URL": mailbox.url.replace("//", "//ops:p%40ss@"),
        "WATCHDOG_MAIL_TO": "ops@example.com",
        "SSL_CERT_FILE": os.environ["SSL_CERT_FILE"],
    }
    site.answer = health("degraded", problems=[problem("a", "Zoë's mail is late.")])

    assert ["451" in watchdog.run(site.url, **mail).stderr for _ in range(3)] == [True, False, False]

    (message,) = mailbox.to("ops@example.com")
    assert message["Subject"] == f"DEGRADED: {site.url}"
    assert "Zoë's mail is late." in message.get_content()
    assert watchdog.headlines == ["DEGRADED"]


def test_mail_to_another_host_needs_starttls_and_a_good_certificate(watchdog, open_mailbox, tls):
    def complaint(host, mailbox):
        url = f"smtp://{host}:{mailbox.port}"
        return watchdog.run("--test-alert", "--smtp-url", url, "--mail-to", "ops@example.com").stderr

    plain, untrusted = open_mailbox(), open_mailbox(tls=tls)
    # 127.1 is this machine under a name that the watchdog does not take for it.
    assert "STARTTLS" in complaint("127.1", plain)
    assert "certificate" in complaint("127.1", untrusted)
    assert complaint("127.0.0.1", plain) == ""
    assert (len(plain.messages), untrusted.messages) == (1, [])


def test_a_jobs_error_stays_text_and_fits_slack_and_discord(watchdog, site):
    error = "```\n<!channel> @everyone \x1b[2J \ud800 s3cret-token " + "😀" * 500
    site.answer = health("degraded", problems=[problem(str(number), error) for number in range(30)])

    result = watchdog.run(site.url, **TOKEN)

    body = json.loads(watchdog.webhook.requests[0].body)
    assert len(body["content"].encode("utf-16-le")) / 2 <= 2000
    assert body["allowed_mentions"] == {"parse": []}
    assert body["content"].count("```") == body["text"].count("```") == 2
    assert "&lt;!channel&gt;" in body["text"]
    assert result.stdout.removesuffix("\n").isprintable()
    assert "s3cret" not in result.stdout + result.stderr + body["text"]


def test_the_token_follows_a_redirect_only_on_the_same_host(watchdog, site):
    with Site((307, b"")) as front:
        front.location = site.url
        assert watchdog.run(front.url, **TOKEN).returncode == 0
        assert "Authorization" not in site.requests[0].headers

        front.location = "/elsewhere"
        assert watchdog.run(front.url, **TOKEN).returncode == 2
        assert front.requests[-1].path == "/elsewhere"
        assert front.requests[-1].headers["Authorization"] == "Bearer s3cret-token"


def test_overlapping_runs_alert_once(watchdog, site):
    site.answer = (502, b"")
    watchdog.webhook.gate = threading.Event()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(watchdog.run, site.url)
        assert watchdog.webhook.asked.wait(30)
        second = watchdog.run(site.url)
        watchdog.webhook.gate.set()

    assert (first.result().returncode, second.returncode, watchdog.headlines) == (2, 2, ["DOWN"])


@pytest.mark.parametrize("damage", [b"", b"\xff\x00{", b"[]", b'{"standing": 3}', b'{"alerted_at": "x"}'])
def test_a_damaged_state_file_is_replaced(watchdog, site, damage):
    watchdog.state.write_bytes(damage)
    site.answer = (502, b"")

    assert "damaged" in watchdog.run(site.url).stderr
    assert watchdog.run(site.url).stderr == ""
    assert watchdog.headlines == ["DOWN"]


def test_a_state_file_that_cannot_be_written_does_not_silence_it(watchdog, site):
    site.answer = (502, b"")

    result = watchdog.run(site.url, "--state", "watchdog.py/state.json")

    assert (result.returncode, watchdog.headlines) == (2, ["DOWN"])
    assert "alerts will repeat" in result.stderr


def test_the_ping_is_withheld_while_bad_news_has_reached_nobody(watchdog, site):
    with Site((200, b"")) as outside:
        watchdog.run(site.url, "--ping", outside.url)
        site.answer, watchdog.webhook.answer = (502, b""), (500, b"")
        watchdog.run(site.url, "--ping", outside.url)
        assert len(outside.requests) == 1

        watchdog.webhook.answer = (204, b"")
        watchdog.run(site.url, "--ping", outside.url)
        assert len(outside.requests) == 2


def test_a_ping_that_the_service_ignores_is_told(watchdog, site):
    with Site((200, b"OK (not found)")) as outside:
        assert "ignored the ping" in watchdog.run(site.url, "--ping", outside.url).stderr


def test_a_test_alert_says_whether_it_went_out(watchdog):
    assert watchdog.run("--test-alert").returncode == 0
    assert watchdog.headlines == ["TEST"]
    assert not watchdog.state.exists()

    watchdog.webhook.answer = (404, b"")
    assert watchdog.run("--test-alert").returncode == 2


@pytest.mark.parametrize(
    ("answer", "code", "said"),
    [
        (health(), 0, "OK http"),
        (health(problems=None), 2, "The token was not accepted"),
        (health("degraded", problems=[{"key": "a", "summary": "Mail is late."}]), 1, "Mail is late."),
        ((502, b"Bad gateway"), 2, "HTTP 502"),
    ],
)
def test_a_test_alert_tells_what_the_target_made_of_the_token(watchdog, site, answer, code, said):
    site.answer = answer
    result = watchdog.run("--test-alert", site.url, **TOKEN)
    assert (result.returncode, watchdog.headlines) == (code, ["TEST"])
    assert said in result.stdout and said in watchdog.alerts[0]
    assert not watchdog.state.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a TARGET"),
        (["localhost/health"], "whole URL"),
        (["https://ops:hunter2@127.0.0.1/health"], "login"),
        (["postgresql://ops:1/hunter2@127.0.0.1/db"], "percent-encode"),
        (["postgresql://127.0.0.1/db"], "pip install"),
        (["sqlite:///a.db", "--max-age", "nan"], "--max-age"),
        (["sqlite:///a.db", "--timeout", "soon"], "--timeout"),
        (["sqlite:///a.db", "--mail-to", "a@example.com"], "--smtp-url"),
        (["sqlite:///a.db", "--frobnicate"], "--frobnicate"),
    ],
)
def test_misuse_exits_3_with_one_line(watchdog, arguments, cause):
    result = watchdog.run(*arguments)

    assert (result.returncode, result.stderr.count("\n"), watchdog.alerts) == (3, 1, [])
    assert cause in result.stderr
    assert "hunter2" not in result.stderr


def test_a_missing_sqlite_file_is_down_and_is_not_created(watchdog):
    assert watchdog.run("sqlite:///lost.db").returncode == 2
    assert not list(watchdog.folder.glob("lost*"))


async def test_it_reads_the_health_table_of_a_database(watchdog, database, database_url):
    await Scheduler(database).migrate()
    watchdog.with_drivers = True
    codes = [watchdog.run(database_url).returncode]
    for minutes in (16, 14, -60):
        written_at = micros(datetime.now(UTC) - timedelta(minutes=minutes))
        async with database.write() as connection:
            await connection.exec_driver_sql(
                f"INSERT INTO scheduler_heartbeats (written_at) VALUES ({written_at})"
            )
        codes.append(watchdog.run(database_url, TZ="Pacific/Kiritimati").returncode)

    assert codes == [0, 2, 0, 2]
