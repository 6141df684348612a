"""`everytick` in environments of its own, which takes a package index."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.guide import ROOT

pytestmark = pytest.mark.slow

UV = (sys.executable, "-m", "uv", "--quiet")
ALONE = """
import everytick
from everytick.testing import make_run

scheduler = everytick.Scheduler("sqlite:///app.db", [everytick.job("echo", every=1)(lambda run: run.args)])
scheduler.start_in_thread()
assert scheduler.sync.wait(scheduler.sync.enqueue("echo", {"a": 1}).id, 30).metrics == {"a": 1}
for line in (
    "import everytick.dashboard",
    "import everytick.endpoints",
    "everytick.Scheduler('postgresql://127.0.0.1/x')",
    "everytick.Scheduler('sqlite:///app.db', queue_url='redis://127.0.0.1')",
    *(f"from everytick.channels import *; {name}('x')" for name in ("Sentry", "Apprise", "Webhook")),
):
    try:
        exec(line)
    except Exception as error:
        print(str(error).partition("pip install ")[2])
"""
AT_THE_FLOORS = """
import sys, time
from fastapi import FastAPI
from fastapi.testclient import TestClient
from everytick import Scheduler, job
from everytick.dashboard import Dashboard

echo = job("echo", every=1, retries=1, retry_delay=0)(lambda run: 1 / (run.attempt - 1))
scheduler = Scheduler(sys.argv[1], [echo])
(app := FastAPI(lifespan=scheduler.lifespan)).mount("/scheduler", Dashboard(scheduler, "secret"))
with TestClient(app) as client:
    assert scheduler.sync.wait(scheduler.sync.enqueue("echo", key="k").id, 30).status == "succeeded"
    scheduler.sync.put_schedule("s", job="echo", cron="* * * * * *", args={"a": 1})
    while not scheduler.sync.history(schedule="s", status="succeeded"):
        time.sleep(0.1)
    scheduler.sync.prune_history()
    client.post("/scheduler/sign-in", data={"token": "secret"})
    for path in ",jobs/echo,history,runs/1,one-offs,schedules,edit?key=s,processes,metrics".split(","):
        page = client.get(f"/scheduler/{path}", headers={"Authorization": "Bearer secret"})
        assert page.status_code == 200 and "Admin token" not in page.text, path
    assert {each.key for each in scheduler.sync.health().problems} <= {"job-failed:echo"}
"""


def run(*command, **options):
    ended = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=150, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


@pytest.fixture
def python(tmp_path):
    run(*UV, "venv", "--python", sys.executable, tmp_path / "env")
    return tmp_path / "env/bin/python"


def installed(python):
    return {
        each["name"]: each["version"]
        for each in json.loads(run(*UV, "pip", "list", "--python", python, "--format", "json"))
    }


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_installs_alone_beside_an_apps_own_scheduler_and_jobs(python, tmp_path, origin):
    shutil.copytree(
        ROOT / "scheduler",
        source := tmp_path / "source/scheduler",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", source)
        target = next((tmp_path / "dist").glob("*.whl"))
    else:
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Source"]):
            run(
                "git", "-C", source.parent, "-c", "user.name=test", "-c", "user.email=test@example.com", *step
            )
        target = f"everytick @ git+{source.parent.as_uri()}#subdirectory=scheduler"
    run(*UV, "pip", "install", "--python", python, target)
    assert len(installed(python)) <= 15

    def files(root):
        return {
            file.relative_to(root)
            for file in root.rglob("*.*")
            if file.suffix not in (".pyc", ".md", ".toml")
        }

    assert files(next((tmp_path / "env").glob("lib/*/site-packages/everytick"))) == files(source)
    (app := tmp_path / "app").mkdir()
    for name in ("scheduler.py", "jobs.py"):
        (app / name).write_text("raise SystemExit('this belongs to the app')")
    extras = ["dashboard", "dashboard", "postgres", "bullmq", "sentry", "apprise", "webhook"]
    assert run(python, "-c", ALONE, cwd=app).split() == [f"'everytick[{extra}]'" for extra in extras]
    assert "backfill" in run(python.with_name("everytick"), "--help")


def test_it_works_on_the_oldest_libraries_that_it_names(python, tmp_path, postgres_url):
    wanted = ("-r", ROOT / "scheduler/pyproject.toml", "--extra", "dashboard", "--extra", "postgres")
    run(
        *UV,
        "pip",
        "install",
        "--python",
        python,
        "--resolution",
        "lowest-direct",
        *wanted,
        "fastapi==0.115.0",
        "httpx==0.27.0",
    )
    run(*UV, "pip", "install", "--python", python, "--no-deps", "--no-cache", ROOT / "scheduler")
    assert [installed(python)[name].rpartition(".")[0] for name in ("sqlalchemy", "apscheduler")] == [
        "2.0",
        "3.10",
    ]
    for url in (f"sqlite:///{tmp_path}/app.db", postgres_url):
        run(python, "-c", AT_THE_FLOORS, url, cwd=tmp_path)


def test_the_platform_works_on_the_oldest_libraries_that_it_names(python, site):
    run(
        *UV,
        "pip",
        "install",
        "--python",
        python,
        "--resolution",
        "lowest-direct",
        "-r",
        ROOT / "pyproject.toml",
    )
    run(*UV, "pip", "install", "--python", python, "--no-deps", "--no-cache", ROOT)
    demo = site.start("demo", "--port", 0, program=[python, "-m", "mentoring"]).ready()
    demo.wait_for("mail.captured", template="session_reminder")
    for path in ("/api/openapi.json", "/account/sign-in", "/scheduler/sign-in", "/health"):
        assert demo.api.get(path).status_code == 200
    assert demo.stop() == 0 and '"level": "error"' not in demo.log()
    site.run("jobs", program=[python, "-m", "mentoring"])
