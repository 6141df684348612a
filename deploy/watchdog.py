#!/usr/bin/env python3
"""Raise an alarm when the scheduler falls silent. Run it from cron, on another host.

Exit status: 0 ok, 1 degraded, 2 down or unreachable, 3 misuse.
The health token is read from MENTORING_WATCHDOG_TOKEN.
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import html
import json
import os
import smtplib
import sqlite3
import ssl
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn, TypeVar
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

T = TypeVar("T")
Channel = Callable[[str, str], None]
"""Delivers a headline and its details, or raises."""

TOKEN = os.environ.get("MENTORING_WATCHDOG_TOKEN", "").strip()
STATUSES = ("ok", "degraded", "down")
"""In the order of their exit codes."""
MISUSE = 3
DOWN = "watchdog:down"
"""One key for every kind of silence: a frozen server that is then killed is still one outage."""
SYMPTOMS = ("heartbeat", "database", "job-overdue:", "schedules-overdue", "pool-stalled")
"""How the keys begin of the server's problems that only repeat that it is down."""
BAD_TOKEN = "no details were given: MENTORING_WATCHDOG_TOKEN is wrong, or TARGET redirects to another host"
CLOCK_SLACK = 120
MAX_UNSENT = 50
HEARTBEAT_QUERY = """
    SELECT database_id, {now} - coalesce(
        (SELECT written_at FROM scheduler_heartbeats ORDER BY id DESC LIMIT 1), created_at) / 1e6
    FROM scheduler_identity"""


# Checking


@dataclass
class Reading:
    findings: dict[str, str] = field(default_factory=dict)
    """What is wrong, by a key that stays the same while it stands."""
    age: float | None = None
    database_id: str | None = None
    detailed: bool = False
    """The problems were listed, which over HTTP takes the token."""

    @property
    def status(self) -> str:
        return "down" if DOWN in self.findings else "degraded" if self.findings else "ok"


def check(target: str, max_age: float, timeout: float) -> Reading:
    read = read_http if urlsplit(target).scheme.startswith("http") else read_database
    try:
        return judge(within(timeout, partial(read, target)), max_age)
    except Exception as error:
        return Reading({DOWN: f"No health report: {describe(error)}"})


def judge(health: dict[str, Any], max_age: float) -> Reading:
    age = health["heartbeat_age"]
    findings = {}
    if age is not None and age > max_age:
        findings[DOWN] = f"The last heartbeat is {age:.0f} s old, so jobs are not running."
    elif age is not None and age < -CLOCK_SLACK:
        findings[DOWN] = f"The last heartbeat lies {-age:.0f} s in the future, so a clock is wrong."
    elif health["status"] == "down":
        findings[DOWN] = "The server says that it is down."
    problems = health.get("problems")
    if problems is None and TOKEN:
        warn(BAD_TOKEN)
    for problem in problems or ():
        if not (DOWN in findings and problem["key"].startswith(SYMPTOMS)):
            findings[problem["key"]] = one_line(f"{problem['summary'][:300]} {problem.get('advice', '')}")
    if health["status"] == "degraded" and not problems:
        findings["watchdog:degraded"] = "A problem stands. To be told which, set MENTORING_WATCHDOG_TOKEN."
    return Reading(findings, age, health.get("database_id"), problems is not None)


def read_http(url: str) -> dict[str, Any]:
    request = Request(url, headers={"X-Watchdog": "1", "Cache-Control": "no-cache"})
    if TOKEN:
        request.add_unredirected_header("Authorization", f"Bearer {TOKEN}")
    try:
        response = fetch(request)
    except HTTPError as error:
        response = error
    with response:
        body = response.read(1_000_000)
    try:
        health: dict[str, Any] = json.loads(body)
        expected = (200, 503) if health["status"] == "down" else (200,)
        if health["status"] in STATUSES and "heartbeat_age" in health and response.status in expected:
            return health
    except (ValueError, KeyError, TypeError):
        pass
    raise ValueError(f"the answer (HTTP {response.status}) is something else, such as a proxy's page")


def read_database(url: str) -> dict[str, Any]:
    if url.lower().startswith("sqlite"):
        path = Path(url.partition(":///")[2]).expanduser().absolute()
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as file:
            row = file.execute(HEARTBEAT_QUERY.format(now=time.time())).fetchone()
    else:
        import psycopg

        with psycopg.connect(f"postgresql://{url.partition('://')[2]}") as server:
            row = server.execute(HEARTBEAT_QUERY.format(now="extract(epoch FROM now())")).fetchone()
    if row is None:
        raise ValueError("no scheduler has ever started on this database")
    return {"status": "ok", "database_id": row[0], "heartbeat_age": float(row[1]), "problems": []}


# Remembering


@dataclass
class State:
    """What one run leaves for the next."""

    database_id: str = ""
    standing: dict[str, str] = field(default_factory=dict)
    alerted_at: float = 0.0
    unsent: dict[str, str] = field(default_factory=dict)
    """The lines that each channel has yet to deliver."""

    @staticmethod
    def load(path: Path) -> State:
        try:
            state = State(**json.loads(path.read_bytes()))
            texts = [state.database_id, *state.standing.values(), *state.unsent.values()]
            if isinstance(state.alerted_at, float) and all(isinstance(text, str) for text in texts):
                return state
        except FileNotFoundError:
            return State()
        except (OSError, ValueError, TypeError, AttributeError):
            pass
        warn(f"the state file {path} is damaged: starting afresh")
        return State()

    def save(self, path: Path) -> None:
        draft = Path(f"{path}.new")
        draft.write_text(json.dumps(asdict(self), indent=1))
        draft.replace(path)

    def update(self, reading: Reading, remind: float) -> list[str]:
        """Take in a reading, and return the lines that people must now be told."""
        before, now = self.standing, dict(reading.findings)
        if reading.status == "down":
            # Silence says nothing about the other problems, so they have not ended.
            now = {**before, **now}
        if reading.database_id and self.database_id not in ("", reading.database_id):
            # An event: it is told once, and neither stands nor ends.
            reading.findings["watchdog:database"] = one_line(
                f"The database id changed from {self.database_id} to {reading.database_id}. "
                "Was the data volume lost?"
            )
        news = [f"New: {text}" for key, text in reading.findings.items() if key not in before]
        news += [f"Over: {text}" for key, text in before.items() if key not in now]
        # abs(): a clock that was set back must not put off the reminders until it has caught up.
        if news or abs(time.time() - self.alerted_at) >= remind:
            news += [f"Still: {text}" for key, text in now.items() if key in before]
            self.alerted_at = time.time()
        self.standing, self.database_id = now, str(reading.database_id or self.database_id)
        return news


# Alerting


def post_webhook(url: str, headline: str, details: str) -> None:
    """Slack reads `text` and Discord `content`. Neither formats what is inside a code block."""
    shown = details.replace("`", "'").encode()
    block = shown[:1600].decode(errors="ignore") + ("…" if len(shown) > 1600 else "")
    message = f"{headline}\n```\n{block}\n```"
    body = {"text": html.escape(message, quote=False), "content": message, "allowed_mentions": {"parse": []}}
    fetch(Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})).close()


def send_mail(url: str, sender: str, recipients: str, headline: str, details: str) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, recipients, headline
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain="watchdog.invalid")
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(details, cte="quoted-printable")
    parts, tls = urlsplit(url), ssl.create_default_context()
    host = str(parts.hostname)
    if parts.scheme == "smtps":
        smtp: smtplib.SMTP = smtplib.SMTP_SSL(host, parts.port or 465, context=tls)
    else:
        smtp = smtplib.SMTP(host, parts.port or 587)
    # Not `with smtp`: a QUIT that fails or hangs would have a delivered alert sent again.
    with closing(smtp):
        if parts.scheme == "smtp" and host not in ("localhost", "127.0.0.1", "::1"):
            smtp.starttls(context=tls)
        if parts.username:
            smtp.login(unquote(parts.username), unquote(parts.password or ""))
        smtp.send_message(message)


def attempt(name: str, seconds: float, work: Callable[[], object]) -> bool:
    try:
        within(seconds, work)
    except Exception as error:
        warn(f"the {name} failed: {describe(error)}")
        return False
    return True


def watch(options: argparse.Namespace, channels: dict[str, Channel]) -> Reading:
    with ExitStack() as stack:
        try:
            options.state.parent.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(Path(f"{options.state}.lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            warn("an earlier run is still going, and alerts are left to it")
            return check(options.target, options.max_age, options.timeout)
        except OSError as error:
            warn(f"cannot lock the state file: {error}")

        state = State.load(options.state)
        reading = check(options.target, options.max_age, options.timeout)
        news = state.update(reading, options.remind)
        word = "RECOVERED" if reading.status == "ok" else reading.status.upper()
        share = options.timeout / max(1, len(channels) + bool(options.ping))
        waiting, state.unsent = state.unsent, {}
        for name, send in channels.items():
            late = [line for line in waiting.get(name, "").splitlines() if not line.startswith("Still: ")]
            lines = [*late, *news] or waiting.get(name, "").splitlines()
            deliver = partial(send, f"{word}: {label(options.target)}", "\n".join(lines))
            if lines and not attempt(name, share, deliver):
                state.unsent[name] = "\n".join(lines[-MAX_UNSENT:])
        try:
            state.save(options.state)
        except OSError as error:
            warn(f"cannot save the state file, so alerts will repeat: {error}")

        # No ping while bad news has reached nobody: the outside service then raises the alarm.
        if options.ping and not state.unsent and (channels or reading.status == "ok"):
            attempt("ping", share, partial(ping, options.ping))
        return reading


def try_out(options: argparse.Namespace, channels: dict[str, Channel]) -> int:
    """Try the target and the token, and say what was found through each channel."""
    found, status = "No TARGET was given, so no server was checked.", "ok"
    if options.target:
        reading = check(options.target, options.max_age, options.timeout)
        found, status = summary(options.target, reading), reading.status
        if TOKEN and not reading.detailed and status != "down":
            found, status = f"{found}\nThe token was not accepted: {BAD_TOKEN}.", "down"
    test = ("TEST: the watchdog can reach you", f"{found}\nReal alerts will arrive here.")
    share = options.timeout / len(channels)
    failed = [name for name, send in channels.items() if not attempt(name, share, partial(send, *test))]
    print(found, f"Test alert not sent by {', '.join(failed)}" if failed else "Test alert sent", sep="\n")
    return STATUSES.index("down" if failed else status)


def summary(target: str, reading: Reading) -> str:
    fine = "no heartbeat yet" if reading.age is None else f"the last heartbeat is {reading.age:.0f} s old"
    return f"{reading.status.upper()} {label(target)}: {' | '.join(reading.findings.values()) or fine}"


# Plumbing


class Redirects(HTTPRedirectHandler):
    def redirect_request(self, req: Request, *args: Any, **kwargs: Any) -> Request | None:
        # A redirected POST would become a GET, which drops the alert and still succeeds.
        following = None if req.data else super().redirect_request(req, *args, **kwargs)
        if following and req.has_header("Authorization"):
            old, new = urlsplit(req.full_url), urlsplit(following.full_url)
            if new.netloc == old.netloc and new.scheme in (old.scheme, "https"):
                following.add_unredirected_header("Authorization", f"Bearer {TOKEN}")
        return following


def fetch(request: Request) -> Any:
    # Discord turns away urllib's own user agent.
    request.add_header("User-Agent", "mentoring-watchdog/1")
    return build_opener(Redirects).open(request)


def ping(url: str) -> None:
    with fetch(Request(url)) as response:
        answer = response.read(64).decode("latin-1")
    # healthchecks.io answers a ping that it drops with 200 too, as in "OK (not found)".
    if answer.startswith("OK ("):
        raise ConnectionError(f"the service ignored the ping: {answer}")


def within(seconds: float, work: Callable[[], T]) -> T:
    """A socket's timeout would bound neither a DNS look-up nor a server that drips bytes."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise TimeoutError(f"no answer within {seconds:g} s")
    return outcome.result()


def one_line(text: str) -> str:
    text = text.replace(TOKEN, "***") if TOKEN else text
    return " ".join("".join(char if char.isprintable() else " " for char in text[:600]).split())


def describe(error: Exception) -> str:
    return one_line(str(error)) or type(error).__name__


def label(url: str) -> str:
    """The target without its login and query, which may be secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"[:200]


def warn(message: str) -> None:
    print(f"watchdog: {message}", file=sys.stderr)


# The command line


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse's own status, 2, would read as "down".
        self.exit(MISUSE, f"watchdog: {message} (see --help)\n")


def url_of(*schemes: str) -> Callable[[str], str]:
    def parse(typed: str) -> str:
        url = typed.strip()
        try:
            parts = urlsplit(url)
            scheme = parts.scheme.partition("+")[0]
            if scheme == "sqlite":
                usable = bool(url.partition(":///")[2])
            else:
                login_ok = not (scheme.startswith("http") and parts.username) and "@" not in label(url)
                usable = bool(parts.hostname) and parts.port != 0 and login_ok and len(url.split()) == 1
            if usable and scheme in schemes:
                return url
        except ValueError:
            pass
        # The value is left out because it may hold a password.
        kinds = ", ".join(f"{scheme}://" for scheme in schemes)
        raise argparse.ArgumentTypeError(
            f"give a whole URL ({kinds}); percent-encode a login, and leave it out of an http(s) URL"
        )

    return parse


def seconds(typed: str) -> float:
    if not 0 < float(typed) < 1e9:
        raise argparse.ArgumentTypeError(f"{typed!r} must be a number of seconds above 0")
    return float(typed)


def parse_options() -> tuple[argparse.Namespace, dict[str, Channel]]:
    parser = Parser(description=__doc__)

    def add(flag: str, help: str, default: str | None = None, **more: Any) -> None:
        variable = f"WATCHDOG_{flag.lstrip('-').replace('-', '_').upper()}"
        help += f" (${variable}{f', default {default}' if default else ''})"
        parser.add_argument(flag, default=os.environ.get(variable, "").strip() or default, help=help, **more)

    web = ("https", "http")
    targets = url_of(*web, "postgresql", "postgres", "sqlite")
    add("target", "the /health URL, or a database URL", nargs="?", type=targets, metavar="TARGET")
    add("--state", "the file that remembers what has been told", type=Path)
    add("--max-age", "seconds after which a heartbeat is too old", "900", type=seconds)
    add("--timeout", "seconds for the check; alerts and ping get as long again", "20", type=seconds)
    add("--remind", "seconds between reminders while something stands", "21600", type=seconds)
    add("--webhook", "a Slack or Discord webhook to alert", type=url_of(*web))
    add("--smtp-url", "a mail server to alert through", type=url_of("smtp", "smtps"))
    add("--mail-to", "who is mailed, comma-separated")
    add("--mail-from", "the sender, by default the first recipient")
    add("--ping", "a URL to fetch after each run, so that something watches the watchdog", type=url_of(*web))
    parser.add_argument(
        "--test-alert", action="store_true", help="try TARGET and the token, and send a test alert"
    )
    options = parser.parse_args()

    channels: dict[str, Channel] = {}
    if options.webhook:
        channels["webhook"] = partial(post_webhook, options.webhook)
    if options.smtp_url or options.mail_to:
        if not (options.smtp_url and "@" in (options.mail_to or "")):
            parser.error("mail needs both --smtp-url and an address in --mail-to")
        sender = options.mail_from or options.mail_to.split(",")[0]
        channels["mail"] = partial(send_mail, options.smtp_url, sender, options.mail_to)
    if options.test_alert and not channels:
        parser.error("--test-alert needs --webhook or --smtp-url")
    if not options.target:
        if options.test_alert:
            return options, channels
        parser.error("give a TARGET, such as https://mentoring.example.com/health")
    if options.target.lower().startswith("postgres") and not find_spec("psycopg"):
        parser.error("a PostgreSQL target needs its driver: pip install 'psycopg[binary]'")
    if not (TOKEN.isascii() and TOKEN.isprintable()):
        parser.error("MENTORING_WATCHDOG_TOKEN must be one line, as `mentoring token watchdog` prints it")
    name = hashlib.sha256(label(options.target).encode()).hexdigest()[:12]
    options.state = (options.state or Path(f"~/.local/state/mentoring-watchdog/{name}.json")).expanduser()
    return options, channels


def main() -> int:
    options, channels = parse_options()
    if options.test_alert:
        return try_out(options, channels)
    reading = watch(options, channels)
    print(summary(options.target, reading))
    return STATUSES.index(reading.status)


if __name__ == "__main__":
    sys.exit(main())
