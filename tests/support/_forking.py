"""Starts Python programs as forks of a process that has their imports loaded, which are most of a start.

Each is still a process of its own, up to its exit. Tests of how a program starts or ends use a fresh Python.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from functools import cache
from importlib import import_module

LIBRARY = "alembic.command apscheduler.schedulers.asyncio cronsim filelock msgspec sqlalchemy.dialects.sqlite"
PLATFORM = f"""{LIBRARY} aiosqlite asyncpg babel.dates babel.numbers email_validator httpx
sqlalchemy.dialects.postgresql sqlalchemy.ext.asyncio uvicorn mentoring.cli mentoring.app"""
DJANGO = f"""{LIBRARY} django.contrib.admin django.core.handlers.wsgi django.core.management
django.db.migrations django.test jinja2 starlette.applications typer.main"""


class Preloaded(tuple):
    """The first words of a command that may be forked from a process with these `modules`."""

    def __new__(cls, modules, *words):
        (self := super().__new__(cls, (sys.executable, *words))).modules = modules
        return self


class Forked:
    """As much of `subprocess.Popen` as the tests use. `outputs` are the files of stdout and stderr."""

    returncode = None

    def __init__(self, modules, command, *, cwd, env, outputs):
        self._ask, self.args = _parent(modules), command
        self.pid = self._ask([command[1:], str(cwd), env, [*map(str, outputs)]])

    def poll(self):
        if self.returncode is None:
            self.returncode = self._ask(self.pid)
        return self.returncode

    def wait(self, timeout):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.01)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)


@cache
def _parent(modules):
    pipes, turn = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}, threading.Lock()
    parent = subprocess.Popen([sys.executable, "-P", __file__, *modules.split()], **pipes)
    atexit.register(parent.communicate)

    def ask(question):
        with turn:
            print(json.dumps(question), file=parent.stdin, flush=True)
            # A test that has run out of time leaves its answer unread.
            while (answer := json.loads(parent.stdout.readline()))[0] != question:
                pass
            return answer[1]

    return ask


def _serve():
    """Answers a command with its pid, and a pid with its exit code. Returns only in a child."""
    codes = {}
    for question in map(json.loads, sys.stdin):
        if isinstance(question, int):
            if codes[question] is None and (status := os.waitpid(question, os.WNOHANG))[0]:
                codes[question] = os.waitstatus_to_exitcode(status[1])
            answer = codes[question]
        elif answer := os.fork():
            codes[answer] = None
        else:
            return question
        print(json.dumps([question, answer]), flush=True)
    sys.exit()


def _become(words, cwd, env, outputs):
    for number, file in enumerate([os.devnull, *outputs]):
        os.dup2(opened := os.open(file, os.O_RDWR | os.O_APPEND), number)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.path[:0] = [cwd, *filter(None, env.get("PYTHONPATH", "").split(os.pathsep))]
    sys.argv[:] = words[words[0] == "-m" :]
    if words[0] == "-m":
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(f"{cwd}/{words[0]}", run_name="__main__")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        import_module(name)
    gc.freeze()
    _become(*_serve())
