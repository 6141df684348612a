"""What a blocking program pays: a start beside APScheduler's and the last release's, and a `sync` call."""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from tests.bench.contender import measure
from tests.bench.sites import last_release, print_table, within

OURS = """
from scheduler import Scheduler, job

scheduler = Scheduler("sqlite:///ours.db", [job("tidy", "3 * * * *")(lambda run: None)])
scheduler.start_in_thread()
scheduler.sync.stop()
"""
THEIRS = """
from apscheduler.schedulers.background import BackgroundScheduler

scheduler = BackgroundScheduler()
scheduler.add_jobstore("sqlalchemy", url="sqlite:///theirs.db")
scheduler.add_job("builtins:print", "cron", minute=3, id="tidy", replace_existing=True)
scheduler.start()
scheduler.shutdown()
"""
PEAK = "print(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"


def script(folder, source, env=None):
    began = time.perf_counter()
    kilobytes = subprocess.check_output(
        [sys.executable, "-c", source + PEAK], cwd=folder, env=os.environ | (env or {})
    )
    return time.perf_counter() - began, int(kilobytes) * 1024 / 1e6


def rows(rounds, calls):
    with TemporaryDirectory() as folder, TemporaryDirectory() as other, last_release() as released:
        # The first round makes the databases.
        found = [
            (*script(folder, OURS), *script(folder, THEIRS), *script(other, OURS, released))
            for _ in range(rounds + 1)
        ][1:]
    ours, memory, theirs, _, before, _ = map(median, zip(*found, strict=True))
    measured = f"{ours:.2f} s; APScheduler with its SQL store {theirs:.2f} s: {ours / theirs:.2f} times"
    yield "a script imports, starts and stops", measured, "1.5 times", ours <= 1.5 * theirs
    yield within("the same", ours, "the last release", before, "s", 1.1)
    yield "its peak memory", f"{memory:.0f} MB", "under 60 MB", memory < 60
    took = measure("ours.blocking_calls", count=calls)
    measured = f"{took['sync'] * 1000:.2f} ms; awaited {took['awaited'] * 1000:.2f} ms"
    yield "`sync.enqueue`", measured, "1 ms slower", took["sync"] - took["awaited"] <= 0.001


if __name__ == "__main__":
    print_table(list(rows(1, 20) if "--quick" in sys.argv else rows(15, 2000)))
