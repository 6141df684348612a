"""Real `mentoring` processes.

server = site.serve(cron_heartbeat="* * * * * *")     # keywords are settings
server.api.get("/health"); server.wait_for("run.succeeded", job="heartbeat"); server.stop()
site.run("history", "--json").stdout
"""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.support._forking import PLATFORM, Forked, Preloaded

MENTORING = Preloaded(PLATFORM, "-m", "mentoring")
PATIENCE = 60
EVERY_SECOND = "* * * * * *"
LOCAL = {"trust_env": False, "verify": False}
"""For httpx on loopback, where loading the certificates would cost more than the request."""


def eventually(condition, patience=PATIENCE, explain=str, pause=0.05):
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {patience} s\n{explain()}"
        time.sleep(pause)
    return value


def faketime(start):
    """The environment of a process whose clock starts at a UTC time, such as `2026-03-06 05:50:00 x60`."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        pytest.skip("libfaketime is not installed")
    return {"LD_PRELOAD": str(library), "FAKETIME": f"@{start}", "TZ": "UTC"}


class Server:
    def __init__(self, process, environment, log_file):
        self.process, self.log_file = process, log_file
        self.api = httpx.Client(
            headers={"Authorization": f"Bearer {environment.get('MENTORING_ADMIN_TOKEN')}"},
            timeout=PATIENCE,
            **LOCAL,
        )

    def ready(self):
        self.url = self.api.base_url = self.wait_for("server.ready")["url"]
        return self

    def log(self):
        return self.log_file.read_text()

    def events(self, event, **fields):
        """The log's entries of this name that have these values."""
        found = []
        for line in self.log().splitlines():
            with suppress(ValueError):
                if event in line and json.loads(line).items() >= {"event": event, **fields}.items():
                    found.append(json.loads(line))
        return found

    def wait_for(self, event, count=1, **fields):
        def logged():
            alive = self.process.poll() is None
            found = self.events(event, **fields)[count - 1 :]
            assert found or alive, f"the process ended with {self.process.returncode}:\n{self.log()}"
            return found

        return eventually(logged, explain=self.log)[0]

    def post(self, path, **body):
        response = self.api.post(f"/api/{path}", json=body)
        assert response.is_success, response.text
        return response.json()

    def book(self, starts_at):
        """A session of mentor@example.com, in Tokyo, and mentee@example.com, in New York."""
        ids = {
            f"{role}_id": self.post(
                "users", email=f"{role}@example.com", name=role, role=role, hourly_rate=0, timezone=zone
            )["id"]
            for role, zone in (("mentor", "Asia/Tokyo"), ("mentee", "America/New_York"))
        }
        return self.post("sessions", **ids, starts_at=starts_at.isoformat(), minutes=30, topic="Careers")

    def let_finish(self, job):
        """Wait until a new run of the job has come and gone."""
        self.wait_for("run.succeeded", len(self.events("run.succeeded", job=job)) + 2, job=job)

    def stop(self, how=signal.SIGTERM):
        """Send a signal, and return the exit code."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def kill(self):
        self.stop(signal.SIGKILL)
        self.api.close()


class Site:
    """A working folder and the `settings` that all of its processes share. None unsets a setting."""

    admin_token = "admin-token-of-the-tests"
    watchdog_token = "watchdog-token-of-the-tests"

    def __init__(self, folder, database_url, *, forks=False):
        self.folder, self.forks = folder, forks
        self.settings = {
            "database_url": database_url,
            "admin_token": self.admin_token,
            "watchdog_token": self.watchdog_token,
            "mail_interval": 0,
        }
        self.servers = []
        self.inherited = {}
        """More of the environment."""

    def serve(self, *, port=0, env=None, **settings):
        return self.start("serve", "--port", port, env=env, **settings).ready()

    def start(self, *arguments, program=MENTORING, env=None, **settings):
        """Start a process without waiting for it."""
        log_file = self.folder / f"server-{len(self.servers)}.log"
        environment = self._environment(env, settings)
        process = self._launch(program, arguments, environment, [log_file] * 2)
        self.servers.append(Server(process, environment, log_file))
        return self.servers[-1]

    def run(self, *arguments, code=0, program=MENTORING, env=None, **settings):
        """Run a command to its end, and check its exit code."""
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
            process = self._launch(program, arguments, self._environment(env, settings), outputs)
            try:
                ended = process.wait(PATIENCE * 2)
            finally:
                process.send_signal(signal.SIGKILL)
            result = subprocess.CompletedProcess(process.args, ended, *map(Path.read_text, outputs))
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def listing(self, *arguments, **settings):
        return json.loads(self.run(*arguments, "--json", **settings).stdout)

    def add_jobs(self, source, module="extra_jobs"):
        (self.folder / f"{module}.py").write_text(source)
        self.settings["job_modules"] = module

    def _launch(self, program, arguments, env, outputs):
        command = [*program, *map(str, arguments)]
        with outputs[0].open("ab") as stdout, outputs[1].open("ab") as stderr:
            if self.forks and isinstance(program, Preloaded) and "LD_PRELOAD" not in env:
                return Forked(program.modules, command, cwd=self.folder, env=env, outputs=outputs)
            return subprocess.Popen(command, cwd=self.folder, env=env, stdout=stdout, stderr=stderr)

    def _environment(self, env, settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MENTORING_")}
        # Without cached bytecode each start would compile every library again, which takes seconds.
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)
        ours = {
            f"MENTORING_{name.upper()}": str(value)
            for name, value in (self.settings | settings).items()
            if value is not None
        }
        return inherited | self.inherited | ours | (env or {})


@pytest.fixture
def site(tmp_path, database_url, request):
    site = Site(tmp_path, database_url, forks=not request.node.get_closest_marker("fresh_python"))
    yield site
    for server in site.servers:
        server.kill()
