"""The first process of an isolated run, started by its path. It forks the worker, and outlives it.

The worker may hold the GIL or crash, so only another process can see to it that it ends with the host, and
takes its own children with it.
"""

import contextlib
import ctypes
import json
import os
import select
import signal
import sys
import time
from importlib import import_module
from pathlib import Path

GLANCE = 0.2
"""Seconds between looks at the host, whose death closes no socket that a fork of it shares."""
_SET_CHILD_SUBREAPER = 36


def main(channel: int, lifeline: int, stacks: int) -> None:
    host = os.getppid()
    if sys.platform == "linux":
        # Descendants that leave the worker's group come to this process when their parents end.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A supervisor may send this to every process of a service. The host says when to stop.
    signal.signal(signal.SIGTERM, lambda *_: None)
    if not (worker := os.fork()):
        os.setpgid(0, 0)
        os.close(lifeline)
        _work(channel, stacks)
        return
    with contextlib.suppress(OSError):
        os.setpgid(worker, worker)
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while not (ended := os.waitpid(worker, os.WNOHANG))[0]:
        ready = select.select([lifeline, woken], [], [], GLANCE)[0]
        if lifeline in ready or os.getppid() != host:
            os.kill(worker, signal.SIGUSR2)
            time.sleep(0.05)
            break
        if ready:
            os.read(woken, 1024)
    _kill_all(worker)
    with contextlib.suppress(OSError):
        os.write(channel, f'\n["exit", {os.waitstatus_to_exitcode(ended[1])}]\n'.encode())
    os._exit(0)


def _work(channel: int, stacks: int) -> None:
    os.set_inheritable(channel, False)
    os.set_inheritable(stacks, False)
    lines = os.fdopen(channel, "rb")
    if orders := json.loads(lines.readline() or "null"):
        sys.path[:], sys.argv[:] = orders["path"], orders["argv"]
        import_module(orders["entry"]).work(orders, lines, stacks)


def _kill_all(worker: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError, PermissionError):
        while True:
            for orphan in _children():
                os.kill(orphan, signal.SIGKILL)
            os.wait()


def _children() -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(status.parent.name))
    return found


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
