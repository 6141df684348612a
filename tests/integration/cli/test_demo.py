import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from mentoring.cli.demo import add_samples, demo_settings
from mentoring.wiring import open_platform
from tests.support.server import eventually

ROOT = Path(__file__).parents[3]
WORK = {
    "session-reminders": "reminded",
    "expire-requests": "expired",
    "purge-tokens": "purged",
    "weekly-reports": "reports",
    "auto-end-sessions": "ended",
}


def watch_all_six_work(demo):
    def worked(job):
        return any(run["metrics"][WORK[job]] for run in demo.events("run.succeeded", job=job))

    demo.wait_for("run.succeeded", job="heartbeat")
    eventually(lambda: all(map(worked, WORK)), explain=demo.log)


@pytest.mark.slow
def test_the_demo_works_twice_and_keeps_off_the_real_database_and_mail_server(site, mailbox):
    site.settings |= {"smtp_url": mailbox.url, "crons_enabled": "false"}
    for _ in range(2):
        demo = site.start("demo", "--port", 0).ready()
        watch_all_six_work(demo)
        demo.wait_for("mail.captured", template="weekly_report")
        link = re.search(r"Dashboard: +(\S+)", demo.log())[1]
        assert link.startswith(demo.url) and site.admin_token not in link
        for page in (link, re.search(r"Members: +(\S+)", demo.log())[1]):
            assert httpx.get(page, follow_redirects=True, trust_env=False).status_code == 200
        command = re.search(r"Commands: +(.+)", demo.log())[1]
        pasted = subprocess.run(["/bin/sh", "-c", command], cwd=site.folder, env={}, capture_output=True)
        assert b"heartbeat" in pasted.stdout, pasted.stderr
        assert demo.stop() == 0
        assert '"level": "error"' not in demo.log()
    assert len(list((site.folder / "demo-data/Maildir/new").iterdir())) > 10
    assert mailbox.connections == 0
    assert not (site.folder / "data").exists()


async def test_the_demos_own_schedules_do_the_same_work_within_half_a_minute(tmp_path, clock, database):
    settings = demo_settings(tmp_path, "http://localhost:8000")
    async with open_platform(settings, clock, database) as platform, platform.scheduler as scheduler:
        await add_samples(platform)
        await clock.advance(30)
        runs = await scheduler.history(status="succeeded")
        assert (await scheduler.health()).problems == []
    assert {run.job for run in runs if run.job == "heartbeat" or run.metrics[WORK[run.job]]} == {
        "heartbeat",
        *WORK,
    }


@pytest.mark.slow
def test_the_demo_works_installed_from_a_git_url_outside_the_checkout(site, tmp_path_factory):
    """pip builds the wheel from what git holds, so a template that either leaves out fails here."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("target")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    for package in ("scheduler", "mentoring", "jobs"):
        shutil.copytree(ROOT / package, source / package)
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Source"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index")
    subprocess.run([*pip, "--target", target, f"git+{source.as_uri()}"], check=True)

    def shipped(root):
        files = (file for name in ("scheduler", "mentoring", "jobs") for file in (root / name).rglob("*.*"))
        return {file.relative_to(root) for file in files if file.suffix != ".pyc"}

    assert shipped(target) == shipped(source)
    installed = {"PYTHONPATH": str(target)}
    where = site.run("-c", "import jobs; print(jobs.__file__)", program=[sys.executable], env=installed)
    assert where.stdout.startswith(str(target))
    demo = site.start("demo", "--port", 0, program=[target / "bin/mentoring"], env=installed).ready()
    demo.wait_for("mail.captured", template="session_reminder")
