"""The watchdog, copied alone to an empty folder, and the small HTTP servers that it talks to."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"


def health(status="ok", *, age=5, database_id="first", problems=()):
    """An answer of /health. `problems=None` is the one that a stranger gets."""
    report = {"status": status, "heartbeat_age": age, "database_id": database_id}
    details = {} if problems is None else {"problems": problems}
    return 503 if status == "down" else 200, json.dumps(report | details).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append(self)
        site.asked.set()
        if site.gate:
            site.gate.wait()
        with suppress(ConnectionError):
            while site.drip and not site.closed.wait(0.05):
                self.wfile.write(b"H")
            status, body = site.answer
            self.send_response(status)
            self.send_header("Location", site.location)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Gives every request the same answer: at once, when `gate` is set, or a byte at a time for ever."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/health"
        self.answer, self.location, self.gate, self.drip = answer, "/", None, False
        self.requests, self.asked, self.closed = [], threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def server_close(self):
        self.closed.set()
        self.shutdown()
        super().server_close()


class Watchdog:
    def __init__(self, folder, webhook):
        self.folder, self.webhook, self.state = folder, webhook, folder / "state.json"
        self.with_drivers = False
        shutil.copy(DEPLOY / "watchdog.py", folder)

    def run(self, *arguments, **environment):
        """One run. Unless `with_drivers` is set, it can import the standard library only."""
        python = [sys.executable, "-I"] if self.with_drivers else [sys.executable, "-I", "-S"]
        command = [*python, "watchdog.py", "--state", self.state, "--webhook", self.webhook.url, *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=60
        )

    @property
    def alerts(self):
        return [json.loads(request.body)["content"] for request in self.webhook.requests]

    @property
    def headlines(self):
        return [alert.partition(":")[0] for alert in self.alerts]


@pytest.fixture
def watchdog(tmp_path_factory):
    with Site((204, b"")) as webhook:
        yield Watchdog(tmp_path_factory.mktemp("watchdog"), webhook)
