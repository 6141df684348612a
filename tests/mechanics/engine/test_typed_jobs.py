"""A job is a function with its own parameters, and its values come back as they are annotated."""

import asyncio
import json
import logging
import subprocess
import sys
import threading
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from uuid import UUID

import pydantic
import pytest

import scheduler as library
from scheduler import AlreadyRunning, InvalidArgument, Run, RunFailed, UnknownName, job
from tests.support.ledger import HOURLY, MINUTELY, MONDAY, Probe, ledger, problems, statuses

USER = UUID("6f1c2b9e-3d4a-4b5c-8e7f-0a1b2c3d4e5f")


class Plan(Enum):
    FREE, PAID = "free", "paid"


@dataclass
class Receipt:
    total: Decimal
    days: set[date]


class Order(pydantic.BaseModel):
    id: UUID
    at: datetime


def echo_of(kind):
    def echo(value):
        seen.append(value)
        return value

    seen, echo.__annotations__ = [], {"value": kind, "return": kind}
    return job("echo")(echo), seen


@job("welcome")
def welcome(user: UUID, at: datetime, plan: Plan = Plan.FREE) -> str:
    return f"{user} {at:%H:%M} {plan.name}"


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (UUID, USER),
        (datetime, datetime(2027, 1, 4, 9, 0, 0, 5, tzinfo=UTC)),
        (timedelta, timedelta(days=2, microseconds=1)),
        (Decimal, Decimal("0.10")),
        (Plan, Plan.PAID),
        (Receipt, Receipt(Decimal("9.90"), {date(2027, 1, 4)})),
        (list[Order], [Order(id=USER, at=MONDAY)]),
        (dict[int, set[UUID]], {7: {USER}}),
        (int | None, None),
    ],
    ids=lambda each: str(each)[:20],
)
async def test_arguments_and_results_come_back_as_annotated(make_scheduler, kind, value):
    echo, seen = echo_of(kind)
    queued = await (scheduler := make_scheduler(echo)).enqueue(echo.with_args(value))
    (ended,) = await scheduler.run_queued()
    for back in (seen[0], await scheduler.result(queued.id)):
        assert (back, type(back)) == (value, type(value))
    assert json.loads(json.dumps(ended.args)) == ended.args


async def test_the_first_parameter_is_the_run_only_if_it_says_so(make_scheduler):
    async def annotated(it: Run, n: int):
        return it.job, n

    def typed(user_id: int):
        return user_id

    jobs = {
        job("annotated")(annotated): ({"n": 1}, ["annotated", 1]),
        job("named")(lambda run, n: (run.job, n)): ({"n": 2}, ["named", 2]),
        job("alone")(lambda it: it.args): ({"any": [3]}, {"any": [3]}),
        job("typed")(typed): ({"user_id": 4}, 4),
        job("none")(lambda: 5): (None, 5),
    }
    scheduler = make_scheduler(*jobs)
    queued = [await scheduler.enqueue(each, args) for each, (args, _) in jobs.items()]
    await scheduler.run_queued()
    assert [await scheduler.result(each.id) for each in queued] == [result for _, result in jobs.values()]
    assert welcome(USER, MONDAY) == f"{USER} 00:00 FREE"


@pytest.mark.parametrize(
    ("args", "field", "says"),
    [
        ({"user": "7", "at": MONDAY}, "user", "user of 'welcome' is '7' .*give UUID, as in 6f1c"),
        ({"user": USER}, "at", "at of 'welcome' is missing: give datetime"),
        ({"user": USER, "at": MONDAY.replace(tzinfo=None)}, "at", "naive datetime: give it a time zone"),
        ({"user": USER, "at": MONDAY, "plan": "gold"}, "plan", "'gold' .* one of 'free', 'paid'"),
        ({"user": USER, "at": MONDAY, "plna": "free"}, "plna", "no parameter 'plna'; did you mean 'plan'"),
    ],
)
async def test_a_wrong_call_is_refused_however_it_is_queued(make_scheduler, args, field, says):
    scheduler = make_scheduler(welcome)
    for queue in (
        lambda: scheduler.enqueue("welcome", args),
        lambda: scheduler.enqueue_many([welcome.with_args(USER, MONDAY), welcome.with_args(**args)]),
        lambda: scheduler.put_schedule("key", job=welcome.with_args(**args), cron=HOURLY),
    ):
        with pytest.raises(InvalidArgument, match=says) as refusal:
            await queue()
        assert refusal.value.field == field
    assert (await scheduler.count(), await scheduler.schedules()) == (0, [])


async def test_a_refusal_names_a_models_fields_and_the_call_that_was_meant(make_scheduler):
    @job("ship")
    def ship(orders: list[Order]) -> None: ...

    scheduler = make_scheduler(ship)
    with pytest.raises(InvalidArgument, match=r"\(id: Field required; at: Field required - at `\$\[0\]`\)"):
        await scheduler.enqueue(ship, {"orders": [{}]})
    with pytest.raises(InvalidArgument, match=r"args of 'ship' is \[\]: .*with_args"):
        await scheduler.enqueue(ship, [])
    with pytest.raises(InvalidArgument, match="record of run 1: pass its id"):
        await scheduler.result(await scheduler.enqueue(ship.with_args([])))


@pytest.mark.parametrize("text", ["1:30", "90m", "PT90M"])
async def test_a_length_is_read_as_people_write_it(make_scheduler, text):
    @job("remind")
    def remind(after: timedelta | None) -> None: ...

    assert (await make_scheduler(remind).enqueue(remind, {"after": text})).args == {"after": "PT5400S"}


async def test_text_from_a_form_and_a_stored_schedule_reach_the_function_typed(start, clock):
    scheduler = await start(welcome)
    typed = await scheduler.enqueue("welcome", {"user": str(USER), "at": "2027-01-04T09:00Z", "plan": "paid"})
    await scheduler.put_schedule("each", job=welcome.with_args(USER, MONDAY), cron=MINUTELY)
    await clock.advance(60)
    assert await scheduler.result(typed.id) == f"{USER} 09:00 PAID"
    assert await ledger(scheduler, "each") == ["00:01 succeeded"]


async def test_a_stored_run_that_no_longer_fits_says_so_and_can_be_retried(make_scheduler):
    queued = await make_scheduler(welcome).enqueue(welcome.with_args(USER, MONDAY))
    changed = make_scheduler(job("welcome", retries=3, retry_delay=0)(lambda run, member, at: None))
    (failed,) = await changed.run_queued()
    assert "no longer fit the function: 'welcome' has no parameter 'user'" in failed.error
    with pytest.raises(RunFailed, match="no longer fit") as raised:
        await changed.result(queued.id)
    assert raised.value.record.id == failed.id
    await (mended := make_scheduler(welcome)).retry(queued.id)
    await mended.run_queued()
    assert await mended.result(queued.id) == f"{USER} 00:00 FREE"


async def test_waiting_for_a_long_run_in_virtual_time_goes_from_timer_to_timer(start, clock):
    looks = []

    async def check(now):
        looks.append(now)
        return []

    scheduler = await start(Probe("long", None, takes=100), checks=[check])
    await scheduler.result((await scheduler.enqueue("long")).id)
    assert clock.now() == MONDAY + timedelta(seconds=100)
    assert len(looks) < 100


async def test_result_raises_for_a_run_that_has_none(make_scheduler):
    scheduler = make_scheduler(job("odd")(lambda: object()))
    odd, cancelled, waiting = [await scheduler.enqueue("odd", delay=delay) for delay in (0, 0, 60)]
    await scheduler.cancel(cancelled.id)
    await scheduler.run_queued()
    for run, error, says in (
        (odd, RunFailed, "has succeeded, but has no result to give"),
        (cancelled, RunFailed, "was cancelled"),
        (waiting, TimeoutError, "still queued"),
    ):
        with pytest.raises(error, match=says):
            await scheduler.result(run.id, timeout=0)


@pytest.mark.stages("sqlite", "bullmq")
async def test_a_job_can_be_added_after_the_start(start, clock):
    scheduler = await start()

    @scheduler.job("tidy", MINUTELY, critical=True)
    def tidy(n: int = 0) -> int:
        return 1 // n

    queued = await scheduler.enqueue(tidy.with_args(1))
    await clock.advance(60)
    assert await scheduler.result(queued.id) == 1
    assert [*await problems(scheduler)] == ["job-failed:tidy"]
    with pytest.raises(InvalidArgument, match="duplicate job name 'tidy'"):
        scheduler.job("tidy")(lambda: None)


@pytest.mark.parametrize(("error", "attempts"), [(ConnectionResetError(), 3), (KeyError(), 1)])
async def test_only_the_errors_of_retry_on_are_retried(make_scheduler, error, attempts):
    scheduler = make_scheduler(
        Probe(cron=None, raises=error, retries=2, retry_delay=0, retry_on=ConnectionError)
    )
    await scheduler.enqueue("tidy")
    assert [each.status for each in await scheduler.run_queued()] == ["failed"] * attempts


@pytest.mark.stages("sqlite", "postgres")
async def test_a_renamed_job_takes_over_its_runs_schedules_and_history(start, clock):
    old = await start(Probe("greet", HOURLY))
    await old.enqueue("greet", delay=2 * 3600, key="ada")
    await old.put_schedule("stored", job="greet", cron="30 * * * *")
    await clock.advance(hours=1)
    new = await start(hello := Probe("hello", HOURLY, aliases=["greet"]))
    await clock.advance(minutes=10)
    await old.stop()
    await clock.advance(minutes=10)
    await new.enqueue("greet", delay=3600, key="ada")
    await clock.advance(minutes=70)
    assert hello.ticks == ["01:30", "02:00", "02:20", "02:30"]
    assert await statuses(new, "hello") == ["succeeded"] * 6
    assert await ledger(new, "hello") == ["01:00 succeeded", "02:00 succeeded"]
    assert await problems(new) == {}


@pytest.mark.stages("sqlite", "postgres")
async def test_without_replace_the_waiting_run_stays(make_scheduler):
    echo, seen = echo_of(int)
    scheduler = make_scheduler(echo)
    first = await scheduler.enqueue(echo.with_args(1), key="k", replace=False)
    assert await scheduler.enqueue(echo.with_args(2), key="k", replace=False, delay=60) == first
    await scheduler.run_queued()
    assert (await scheduler.enqueue(echo.with_args(3), key="k", replace=False)).id != first.id
    await scheduler.run_queued()
    assert seen == [1, 3]


@pytest.mark.parametrize("started", [False, True])
async def test_run_queued_runs_what_is_due_and_what_that_queues(make_scheduler, clock, started):
    @job("chain", limit=1)
    def chain(run: Run, left: int) -> None:
        if left:
            run.scheduler.sync.enqueue(chain.with_args(left - 1))
        with pytest.raises(AlreadyRunning):
            run.scheduler.sync.run_queued()

    scheduler = make_scheduler(chain)
    if started:
        await scheduler.start()
    await scheduler.enqueue(chain.with_args(9), delay=60)
    await scheduler.enqueue(chain.with_args(2))
    ended = await scheduler.run_queued()
    assert [(each.args["left"], each.status) for each in ended] == [(n, "succeeded") for n in (2, 1, 0)]
    assert (await scheduler.run_queued(), clock.now()) == ([], MONDAY)
    assert await scheduler.count("chain", status="queued") == 1
    with pytest.raises(UnknownName, match="did you mean 'queued'"):
        await scheduler.count(status="queue")


async def test_log_lines_inside_a_job_carry_its_name_and_run(make_scheduler, caplog):
    say = logging.getLogger("host").warning

    async def on_the_loop():
        say("task")
        await asyncio.to_thread(say, "to_thread")

    def plain(run):
        say("plain", extra={"job": "the host's own"})

    scheduler = make_scheduler(job("async")(on_the_loop), job("plain")(plain))
    ids = {name: (await scheduler.enqueue(name)).id for name in ("async", "plain")}
    await scheduler.run_queued()
    (outside := threading.Thread(target=say, args=["outside"])).start()
    outside.join()
    marks = {
        each.message: (vars(each).get("everytick_job"), vars(each).get("everytick_run"))
        for each in caplog.records
    }
    assert marks["task"] == marks["to_thread"] == ("async", ids["async"])
    assert (marks["plain"], marks["outside"]) == (("plain", ids["plain"]), (None, None))


TRACED = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from scheduler import Scheduler

trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(export.SimpleSpanProcessor(kept := InMemorySpanExporter()))
scheduler, tracer = Scheduler("sqlite:///app.db"), trace.get_tracer("host")

@scheduler.job("send")
def send():
    tracer.start_span("inside").end()
    raise ValueError("https://user:hunter22@example.com/")

with tracer.start_as_current_span("request"):
    scheduler.sync.enqueue(send)
scheduler.sync.run_queued()
request, inside, run = kept.get_finished_spans()
assert [link.context.span_id for link in run.links] == [request.context.span_id]
assert (run.name, run.parent, inside.parent.span_id) == ("send", None, run.context.span_id)
assert not run.status.is_ok and "hunter22" not in run.to_json()
"""


def test_a_run_is_a_span_linked_to_the_trace_that_queued_it(tmp_path):
    subprocess.run([sys.executable, "-c", TRACED], cwd=tmp_path, check=True)


CHECKED = """
from scheduler import Run, Scheduler, job

scheduler = Scheduler("sqlite:///app.db")

@job("plain")
def plain(user: int, name: str = "") -> str: return name

@scheduler.job("with-run", retries=1)
async def with_run(run: Run, user: int) -> None:
    await run.step("fine", len, "text")
    await run.step("wrong", len, 7)  # wrong

plain.with_args(7, name="Ada")
with_run.with_args(7)
plain.with_args("7")  # wrong
plain.with_args(7, nmae="Ada")  # wrong
with_run.with_args(user=7)
with_run.with_args()  # wrong
with_run.with_args("7")  # wrong
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "checker",
    ["mypy --follow-imports silent", f"pyright --pythonpath {sys.executable}"],
    ids=["mypy", "pyright"],
)
def test_a_type_checker_sees_a_wrong_call(tmp_path, checker):
    (file := tmp_path / "app.py").write_text(CHECKED)
    root = Path(library.__file__).parents[1]
    told = subprocess.run(
        [sys.executable, "-m", *checker.split(), file], cwd=root, capture_output=True, text=True
    ).stdout
    found = {int(line.split(":")[1]) for line in told.splitlines() if "app.py:" in line and "error:" in line}
    assert found == {n for n, line in enumerate(CHECKED.splitlines(), 1) if "# wrong" in line}, told
