"""Through `django.tasks`, beside django-tasks-db. Every commit is synced, and both keep their results."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from tests.bench.sites import print_table
from tests.support.daemons import Postgres

PYTHON = Path(".venv-newest/bin/python").absolute()
BACKENDS = {
    "everytick.django": "everytick.django.Backend",
    "django_tasks_db": "django_tasks_db.DatabaseBackend",
}
OURS, THEIRS = BACKENDS


def _entry(url):
    """With a connection that lasts, since the peer's worker would otherwise make one for each task."""
    if url is None:
        pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"
        options = {"transaction_mode": "IMMEDIATE", "init_command": pragmas}
        entry = {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3", "OPTIONS": options}
    else:
        url = sa.make_url(url)
        where = {"NAME": url.database, "USER": url.username, "HOST": url.host, "PORT": url.port}
        entry = {"ENGINE": "django.db.backends.postgresql", **where}
    return entry | {"CONN_MAX_AGE": None}


@contextmanager
def project(app, url, **options):
    """Gives a function that makes one of the measurements in `django_project`, in a process of its own."""
    settings = {
        "SECRET_KEY": "bench",
        "INSTALLED_APPS": [app],
        "DATABASES": {"default": _entry(url)},
        "TASKS": {"default": {"BACKEND": BACKENDS[app]}},
        "EVERYTICK": {"jobs": ["tests.bench.django_project"], **options},
    }
    with TemporaryDirectory() as folder:
        Path(folder, "everytick").symlink_to(Path("scheduler").absolute())
        Path(folder, "settings.py").write_text("".join(f"{key} = {it!r}\n" for key, it in settings.items()))
        env = os.environ | {"DJANGO_SETTINGS_MODULE": "settings", "PYTHONPATH": str(Path.cwd())}

        def run(*arguments):
            ended = subprocess.run(
                [PYTHON, *map(str, arguments)], cwd=folder, env=env, capture_output=True, text=True
            )
            assert ended.returncode == 0, ended.stdout[-2000:] + ended.stderr[-4000:]
            return ended.stdout

        run("-m", "django", "migrate")
        start = "import django; django.setup(); from tests.bench.django_project import main; main()"
        yield lambda *arguments: json.loads(run("-c", start, *arguments).splitlines()[-1])


def on(name, new_database, count, rounds, wake_ups):
    def throughput(app, **options):
        with project(app, new_database(), **options) as measure:
            return measure("enqueue", count), measure("work_off", count)

    results = [
        (throughput(THEIRS), throughput(OURS), throughput(OURS, concurrency=50)) for _ in range(rounds)
    ]
    theirs, ours, wide = ([*map(median, zip(*its, strict=True))] for its in zip(*results, strict=True))
    for work, mine, peers, times in (
        (f"{count:,} worked off, 3 at once as by default", ours[1], theirs[1], 10),
        (f"{count:,} worked off, 50 at once", wide[1], theirs[1], 10),
        ("`enqueue`", ours[0], theirs[0], 1),
    ):
        measured = (
            f"{count / mine:,.0f} a second; django-tasks-db {count / peers:,.0f}: {peers / mine:.2f} times"
        )
        yield f"{name}: {work}", measured, f"{times} times", peers / mine >= times

    def lateness(app, where):
        with project(app, new_database()) as measure:
            return median(measure("wake_ups", wake_ups, where))

    peers = lateness(THEIRS, "worker")
    for where, words in (("here", "in the same process"), ("worker", "in a worker")):
        mine = lateness(OURS, where)
        measured = f"median {mine * 1000:.0f} ms of {wake_ups}; django-tasks-db {peers * 1000:.0f} ms"
        yield f"{name}: from commit to start, {words}", measured, "a fifth", mine <= peers / 5


if __name__ == "__main__":
    sizes = (300, 1, 5) if "--quick" in sys.argv else (10_000, 1, 30)
    with Postgres(synced=True) as postgres:
        print_table(
            [*on("SQLite", lambda: None, *sizes), *on("PostgreSQL", postgres.create_database, *sizes)]
        )
