import os
import re
from pathlib import Path

import pytest

from mentoring.config.environment import NAMES, load_settings, read_variables
from mentoring.errors import Refusal
from mentoring.mail import SmtpServer

ROOT = Path(__file__).parents[3]


@pytest.fixture
def from_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("MENTORING_"):
            monkeypatch.delenv(name)

    def load(text, encoding="utf-8"):
        Path(".env").write_bytes(text.encode(encoding))
        return load_settings(read_variables())

    return load


def refusal(**variables):
    with pytest.raises(Refusal) as caught:
        load_settings(variables)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("CONCURRENCY", "0", "a whole number from 1"),
        ("HISTORY_DAYS", "30d", "a whole number from 1"),
        ("HISTORY_DAYS", "1.000", "a whole number from 1"),
        ("MIN_SCHEDULE_INTERVAL", "3.000", "whole seconds"),
        ("MAIL_INTERVAL", "0,2", "a number of seconds"),
        ("SHUTDOWN_TIMEOUT", "nan", "a number of seconds"),
        ("LEASE", "0", "above 0"),
        ("CRONS_ENABLED", "maybe", "true or false"),
        ("BASE_URL", "example.com", "https://"),
        ("BASE_URL", "https://example.com/?a=1", "https://"),
        ("MAIL_FROM", "Mentoring", "one address"),
        ("MAIL_FROM", "a@example.com, b@example.com", "one address"),
        ("MAIL_FROM", "a@example.com\nBcc: b", "one address"),
        ("TRUSTED_PROXIES", "traefik", "addresses or networks"),
        ("SMTP_PORT", "65536", "587 or 465"),
        ("MAX_CRON_FIELDS", "7", "5, or 6"),
        ("LOG_LEVEL", "loud", "debug, info"),
    ],
)
def test_a_bad_value_is_answered_with_setting_value_and_fix(name, value, fix):
    message = refusal(**{name: value})
    assert message.startswith(f"MENTORING_{name} is {value!r}: use ")
    assert fix in message


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@localhost/db"),
        ("DATABASE_URL", "hunter2"),
        ("SMTP_URL", "smtp://me:hunter2/x@localhost"),
        ("SMTP_URL", "me:hunter2@localhost"),
        ("QUEUE_URL", "amqp://me:hunter2@localhost"),
        ("ALERT_URL", "localhost/hunter2"),
        ("ALERT_URL", "htps://localhost/hunter2"),
        ("ALERT_URL", "https:/localhost/hunter2"),
        ("PING_URL", "ntfy://hunter2"),
        ("SMTP_HOST", "smtp://me:hunter2@localhost"),
        ("SMTP_HOST", "hunter2:587"),
        ("SENTRY_DSN", "hunter2"),
        ("ADMIN_TOKEN", "hunter2 é"),
    ],
)
def test_a_bad_secret_is_not_echoed(name, value):
    message = refusal(**{name: value})
    assert message.startswith(f"MENTORING_{name} is not valid: use ")
    assert "hunter2" not in message


def test_every_bad_value_is_reported_at_once():
    assert len(refusal(LEASE="x", CONCURRENCY="y").splitlines()) == 2


def test_real_mail_needs_a_real_sender_and_real_links():
    remote = "smtp://smtp.example.com"
    assert refusal(SMTP_URL=remote).endswith("set MENTORING_MAIL_FROM and MENTORING_BASE_URL")
    assert refusal(SMTP_URL=remote, MAIL_FROM="a@example.com").endswith("set MENTORING_BASE_URL")
    for local in ("smtp://localhost:1025", "smtp://127.0.0.1", "smtp://[::1]:25"):
        assert load_settings({"SMTP_URL": local}).smtp_url == local


def test_settings_that_contradict_each_other_are_refused():
    assert "pg_dump" in refusal(DATABASE_URL="postgres://localhost/db", BACKUP_DIR="backups")
    assert "give it its own" in refusal(ADMIN_TOKEN="same", WATCHDOG_TOKEN="same")
    assert "unset one" in refusal(SMTP_URL="smtp://localhost", SMTP_HOST="localhost")
    assert "out of the URL" in refusal(SMTP_URL="smtp://a:b@localhost", SMTP_USER="a", SMTP_PASSWORD="b")
    assert refusal(SMTP_USER="a", SMTP_PASSWORD="b").endswith("set MENTORING_SMTP_HOST")
    assert refusal(SMTP_HOST="localhost", SMTP_USER="a").endswith("set MENTORING_SMTP_PASSWORD")
    assert refusal(SMTP_HOST="smtp.example.com").endswith("and MENTORING_BASE_URL")
    assert refusal(SENTRY_CRONS="true").endswith("set MENTORING_SENTRY_DSN")


@pytest.mark.parametrize(
    ("where", "server"),
    [
        ({"SMTP_HOST": "Smtp.Example.com"}, ("smtp.example.com", 587, False, True)),
        ({"SMTP_HOST": "smtp.example.com", "SMTP_PORT": "465"}, ("smtp.example.com", 465, True, False)),
        ({"SMTP_HOST": "::1", "SMTP_PORT": "1025"}, ("::1", 1025, False, None)),
        ({"SMTP_URL": "smtps://smtp.example.com:2465"}, ("smtp.example.com", 2465, True, False)),
    ],
)
def test_the_smtp_server_in_parts(where, server):
    site = {"BASE_URL": "https://www.example.com:8443/club", "MAIL_FROM": "a@example.com"}
    settings = load_settings(site | where | {"SMTP_USER": "a%40b", "SMTP_PASSWORD": "ab%56cd"})
    assert settings.smtp_server == SmtpServer(*server, "a%40b", "ab%56cd")
    assert settings.smtp_greeting == "www.example.com"


@pytest.mark.parametrize(
    ("typed", "password"),
    [
        *[
            (text, text)
            for text in ("ab%56cd", "a$b${HOME}$$", "#a#b", "a'b\"c", '"ab', "'a'b", r"a\nb", "a b=c")
        ],
        (r"' a #\\n$b '  # a comment", r" a #\\n$b "),
        ("'it's'", "it's"),
        (r'"a\"b\n#c"', r'a"b\n#c'),
    ],
)
def test_a_password_in_the_file_is_taken_as_typed(from_file, typed, password):
    lines = f"MENTORING_SMTP_PASSWORD={typed}\r\nMENTORING_SMTP_USER='a'\r\nMENTORING_SMTP_HOST=\"localhost\""
    assert from_file(lines).smtp_server.password == password


def test_a_password_that_may_end_in_a_comment_is_not_guessed_at(from_file):
    with pytest.raises(Refusal, match="SMTP_PASSWORD may start a comment: put the value in single quotes"):
        from_file("MENTORING_SMTP_PASSWORD=hunter #2")


@pytest.mark.parametrize("address", ["tgram://123:abc/456", "httpsms://key@1234", "https://example.com/a"])
def test_alerts_go_to_any_of_apprises_addresses(address):
    assert load_settings({"ALERT_URL": address}).alert_url == address


def test_the_database_and_the_data_folder_place_each_other(tmp_path):
    assert load_settings({}).sqlite_file == Path("data/mentoring.db").absolute()
    assert load_settings({"DATA_DIR": str(tmp_path)}).sqlite_file == tmp_path / "mentoring.db"
    assert load_settings({"DATABASE_URL": f"sqlite:///{tmp_path}/a.db"}).data_dir == tmp_path


@pytest.mark.parametrize(
    "text",
    [
        "MENTORING_LEASE=7\nMENTORING_CRON_HEARTBEAT=* * * * *",
        "\ufeffMENTORING_LEASE=7\r\nMENTORING_CRON_HEARTBEAT=* * * * *\r\n",
        "  export MENTORING_LEASE = 7  # seconds\n\nMENTORING_CRON_HEARTBEAT='* * * * *'\n",
        'mentoring_lease="7 "\nanother program: its line\nMentoring_Cron_Heartbeat="* * * * *"\n',
    ],
)
def test_the_file_as_people_save_it(from_file, text):
    settings = from_file(text)
    assert (settings.lease, settings.crons) == (7, {"HEARTBEAT": "* * * * *"})


@pytest.mark.parametrize("line", ["MENTORING_LEASE: 7", 'MENTORING_LEASE="7', "set MENTORING_LEASE=7"])
def test_a_line_that_cannot_be_read_is_not_passed_over(from_file, line):
    with pytest.raises(Refusal, match="line 3, cannot be read"):
        from_file(f"# Ours\n\n{line}\n")


def test_another_encoding_is_named(from_file):
    with pytest.raises(Refusal, match="not UTF-8"):
        from_file("MENTORING_LEASE=7", "utf-16")


def test_values_as_people_type_them(from_file):
    settings = from_file(
        "MENTORING_BASE_URL=HTTPS://example.com/\nMENTORING_LOG_LEVEL=DEBUG\nMENTORING_CRONS_ENABLED=Off\n"
        "MENTORING_JOB_MODULES=a, b.c,\nMENTORING_ADMIN_TOKEN=pa${HOME}#s\n"
    )
    assert settings.base_url == "https://example.com"
    assert (settings.log_level, settings.crons_enabled) == ("debug", False)
    assert (settings.job_modules, settings.admin_token) == (("a", "b.c"), "pa${HOME}#s")


def test_the_environment_overrides_the_file_and_empty_means_unset(from_file, monkeypatch):
    monkeypatch.setenv("MENTORING_LEASE", "9")
    monkeypatch.setenv("MENTORING_SMTP_URL", "")
    settings = from_file("MENTORING_LEASE=7\nMENTORING_SMTP_URL=smtp://localhost\nMENTORING_CONCURRENCY=\n")
    assert (settings.lease, settings.smtp_url, settings.concurrency) == (9, None, 3)


def test_the_example_file_and_the_docs_have_every_setting(from_file):
    example = (ROOT / ".env.example").read_text()
    assert from_file(re.sub(r"^#(?=MENTORING_)", "", example, flags=re.M)).backup_dir.name == "backups"
    docs = (ROOT / "docs/platform/settings.md").read_text()
    assert [name for name in NAMES if f"#MENTORING_{name}=" not in example or f"`{name}`" not in docs] == []
