"""Runs one measurement in a process of its own."""

import asyncio
import gc
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

PEERS, DBOS = ".venv-peers/bin/python", ".venv-dbos/bin/python"


def measure(name, *, python=sys.executable, env=None, **options):
    """`name` is a function of this package, as in `ours.burst`."""
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-m", __name__, name, folder, json.dumps(options)]
        ended = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout[-2000:] + ended.stderr[-4000:]
        return json.loads(Path(folder, "result").read_text())


def medians(rounds, *contenders, postgres=None):
    """Each is a name and its options. They take turns, so that a slow minute of the machine meets all.

    With `postgres`, each turn gets a new database on that server.
    """

    def turn(name, options):
        if not postgres:
            return measure(name, **options)
        found = measure(name, **options, database_url=(url := postgres.create_database()))
        postgres.drop_database(url)
        return found

    results = [[turn(*contender) for contender in contenders] for _ in range(rounds)]
    return [{key: median(run[key] for run in runs) for key in runs[0]} for runs in zip(*results, strict=True)]


async def _main(name, folder, options):
    module, _, function = name.partition(".")
    work = getattr(importlib.import_module(f"tests.bench.{module}"), function)
    gc.freeze()  # as `mentoring serve` does
    Path(folder, "result").write_text(json.dumps(await work(folder, **json.loads(options))))
    os._exit(0)  # some peers take long to stop


if __name__ == "__main__":
    asyncio.run(_main(*sys.argv[1:]))
