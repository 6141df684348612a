"""Runs `mentoring` commands, each in a fork of one process that has the libraries loaded, and none of ours.

Loading those is most of a command's time. A command is still a process of its own, up to its exit.
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import time
from importlib import import_module
from pathlib import Path

LIBRARIES = """
aiosmtplib aiosqlite alembic.command apscheduler.schedulers.asyncio asyncpg babel.dates babel.numbers cronsim
dotenv email_validator filelock httpx jinja2 msgspec pydantic.main sqlalchemy.dialects.postgresql
sqlalchemy.dialects.sqlite sqlalchemy.ext.asyncio starlette.applications structlog typer.main
"""


class Commands:
    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._parent = subprocess.Popen([sys.executable, "-P", __file__], **pipes)
        self.busy = threading.Lock()

    def run(self, arguments, *, cwd, env, timeout):
        with self.busy, tempfile.TemporaryDirectory() as folder:
            outputs = [f"{folder}/stdout", f"{folder}/stderr"]
            print(
                json.dumps([arguments, str(cwd), env, timeout, outputs]), file=self._parent.stdin, flush=True
            )
            # A test that has run out of time leaves its answer unread.
            while (answer := json.loads(self._parent.stdout.readline()))[0] != outputs:
                pass
            return subprocess.CompletedProcess(
                arguments, answer[1], *(Path(each).read_text() for each in outputs)
            )

    def close(self):
        self._parent.communicate()


def _fork_for_each():
    """Returns only in a child."""
    for line in sys.stdin:
        *_, outputs = request = json.loads(line)
        if not (child := os.fork()):
            return request
        print(json.dumps([outputs, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])]), flush=True)
    sys.exit()


def _become(arguments, cwd, env, timeout, outputs):
    for number, file in enumerate([os.devnull, *outputs]):
        os.dup2(os.open(file, os.O_RDWR | os.O_CREAT), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    signal.alarm(timeout)
    sys.argv[1:], sys.path[:0] = arguments, [cwd]
    runpy.run_module("mentoring", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    for name in LIBRARIES.split():
        import_module(name)
    gc.freeze()
    _become(*_fork_for_each())
