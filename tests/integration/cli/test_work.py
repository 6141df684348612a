"""Typed jobs, flow control, steps and children on the command line."""

import json
import shlex
from datetime import timedelta

import pytest

from mentoring.cli.shared import parser_of
from scheduler import SchedulerError
from scheduler.testing import crash
from tests.support.ledger import at


@pytest.fixture
def command(studio, capsys):
    async def command(line, code=0):
        name, *words = shlex.split(line)
        given = parser_of(name).parse_args(words)
        capsys.readouterr()
        assert (await given.command(studio.scheduler, given) or 0) == code
        return capsys.readouterr().out

    return command


async def test_every_job_is_listed_with_its_parameters_and_a_wrong_call_is_refused(studio, command):
    await command("enqueue welcome --arg user=7 --arg trial=1:30 --delay 1:30")
    await command("pause welcome")
    jobs = {each["name"]: each for each in json.loads(await command("jobs --json"))}
    assert jobs.keys() == studio.scheduler.jobs.keys()
    assert (jobs["welcome"]["paused"], jobs["welcome"]["queued"], jobs["export"]["cron"]) == (
        True,
        1,
        "10 * * * *",
    )
    assert "files: list[str]" in await command("jobs")
    await command("reschedule export --every 1:30")
    assert " 5400 " in await command("jobs")
    (run,) = await studio.scheduler.history("welcome")
    assert (run.args, run.tick) == ({"user": 7, "trial": "PT5400S"}, at("01:30"))
    for options, advice in (
        ("--arg user=seven", "user of 'welcome' is 'seven': give a whole number"),
        ("""--args '{"user": "seven"}'""", "user of 'welcome' is 'seven'.*: give int"),
        ("--arg usr=7", "no parameter 'usr'; did you mean 'user'"),
        ("--arg 7", "write NAME=VALUE"),
        ("", "user of 'welcome' is missing"),
    ):
        with pytest.raises(SchedulerError, match=advice):
            await command(f"enqueue welcome {options}")
    assert await command("resume welcome") == "welcome is resumed\n"


async def test_a_backlog_is_explained_cancelled_and_retried(studio, command, clock):
    studio.broken = {"a"}
    await studio.scheduler.enqueue_many("resize", [{"file": file} for file in "abcd"])
    await clock.advance(11)
    assert (await command("history resize --status queued")).count("\n    Its job's limit") == 2
    said = await command("cancel --job resize")
    assert said == "Cancelled 2 waiting runs of resize. Asked 1 run of resize at work to stop.\n"
    await clock.advance(6)
    assert "No run of resize" in await command("cancel --job resize", 1)
    assert await command("retry --job resize") == "Queued 1 failed run of resize again.\n"
    assert "No failed run" in await command("retry --job resize", 1)
    for line, advice in (("cancel --job resiez", "did you mean 'resize'"), ("retry", "one run, or --job")):
        with pytest.raises(SchedulerError, match=advice):
            await command(line)


async def test_history_has_steps_children_and_one_row_for_a_run_that_went_on(studio, command, clock):
    await studio.scheduler.enqueue("publish", {"files": ["a", "b"]})
    await clock.advance(1)
    await crash(studio.scheduler, same_host=True)
    await studio.scheduler.start()
    await clock.advance(5)
    _, row, *notes = (await command("history publish")).splitlines()
    assert "queued" in row and [note.strip() for note in notes] == [
        "It went on after 1 crash.",
        "It sleeps until 2026-01-05 01:00:03 UTC.",
        """step 'create', 2026-01-05T00:00:01+00:00: took 2 s, returned {"album": "Summer"}""",
        "sleep 'cool off', 2026-01-05T00:00:03+00:00: until 2026-01-05T01:00:03+00:00",
    ]
    await clock.advance_to(at("01:00") + timedelta(seconds=15))
    text = await command("history --run 1")
    assert "1 of 2 children done" in text and text.count("It is a child of run 1.") == 2
    assert [len(run["steps"]) for run in json.loads(await command("history publish --json"))] == [3, 3]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_backfill_can_be_counted_first(studio, command):
    day = "--from 2026-01-04T00:00Z --to 2026-01-05T00:00Z"
    assert await command(f"backfill export {day} --dry-run") == "would queue: 24\n"
    assert await studio.scheduler.count("export") == 0
