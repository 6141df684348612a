"""The example in docs/platform/jobs.md, exactly as printed."""

import re
import sys
from pathlib import Path

import pytest

import jobs

GUIDE = Path(__file__).parents[3] / "docs/platform/jobs.md"


@pytest.fixture
def settings(settings, mailbox, tmp_path, monkeypatch):
    files = re.findall(r"`(jobs/[\w/.]+)`:\n\n```\w+\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    assert len(files) == 2
    for name, content in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    # As good as saving them in the checkout, which other tests are reading.
    folders = [*jobs.__path__, str(tmp_path / "jobs")]
    monkeypatch.setattr(jobs, "__path__", folders)
    monkeypatch.setattr(jobs.__spec__, "submodule_search_locations", folders)
    yield settings.model_copy(update={"smtp_url": mailbox.url})
    del sys.modules["jobs.ask_for_feedback"]


async def test_one_job_file_and_its_template_mail_once(club, mailbox):
    await club.completed()
    await club.session()
    async with club.scheduler:
        await club.clock.advance(hours=2)
    (mail,) = [each for each in mailbox.messages if not each["Subject"].startswith("Receipt")]
    assert (mail.recipient, mail["Subject"]) == ("ben@example.com", "How was your session with Ada?")
    assert [run.metrics for run in await club.scheduler.history("ask-for-feedback")] == [
        {"asked": 0},
        {"asked": 1},
    ]
    assert await club.scheduler.stagger_warnings() == []
