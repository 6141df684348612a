import json
import logging

import pytest
import structlog

from mentoring.config.logs import configure_logging, log
from mentoring.settings import Settings


@pytest.fixture
def logged(capsys, monkeypatch):
    """Configure the log, call `write`, and return what came out."""
    before = structlog.get_config()
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)

    def run(write, **settings):
        configure_logging(Settings(**settings))
        write()
        return capsys.readouterr().err

    yield run
    structlog.configure(**before)
    logging.captureWarnings(False)


def fail(message):
    password = "a local variable".upper()
    try:
        raise ValueError(message, len(password))
    except ValueError:
        log.exception("run.failed", job=message)


@pytest.mark.parametrize(
    ("target", "path"),
    [
        ("/api/users/7?after=3", "/api/users/7"),
        ("/unsubscribe?token=abc", "/unsubscribe"),
        ("/account/sign-in/" + "k" * 43, "/account/sign-in/…"),
    ],
)
def test_a_request_is_logged_without_what_may_unlock_it(logged, target, path):
    access = logging.getLogger("uvicorn.access")
    entry = json.loads(logged(lambda: access.info('%s - "%s %s HTTP/%s" %d', "c", "GET", target, "1.1", 200)))
    assert entry.items() >= {"event": "http.request", "method": "GET", "path": path, "status": 200}.items()


@pytest.mark.parametrize("log_format", ["json", "console"])
def test_a_failure_shows_its_stack_but_no_secret_or_local(logged, log_format):
    message = "smtp://me:hunter2@host, /sign-in?token=hunter3, hunter4-admin, http://localhost/hunter5"
    secrets = {"admin_token": "hunter4-admin", "alert_url": "http://localhost/hunter5"}
    text = logged(lambda: fail(message), log_format=log_format, **secrets)
    assert "in fail" in text
    assert "hunter" not in text
    assert "A LOCAL VARIABLE" not in text


def test_text_cannot_steer_the_terminal_or_forge_a_line(logged):
    text = logged(lambda: log.info("mail.sent", name="\x1b[2Jone\ntwo"), log_format="console")
    assert "\x1b" not in text
    assert len(text.splitlines()) == 1


def test_the_level_applies_and_debug_shows_no_bound_values(logged):
    assert logged(lambda: log.info("run.started"), log_level="warning") == ""
    assert logged(lambda: logging.getLogger("aiosqlite").debug("executing"), log_level="debug") == ""
