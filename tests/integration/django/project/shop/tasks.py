import os

import django
import sqlalchemy as sa
from django.db import transaction
from everytick import job
from everytick.django import scheduler

from shop.models import Note

if django.VERSION >= (6, 1):
    from shop import work  # noqa: F401


@job("write")
def write(text: str) -> str:
    return Note.objects.create(text=text).text


@scheduler.job("write-async")
async def write_async(text: str) -> int:
    await Note.objects.acreate(text=text)
    return await Note.objects.acount()


@job("nightly", "0 3 * * *")
def nightly():
    Note.objects.create(text="nightly")


def bill(connection, fail):
    Note.objects.create(text="billed")
    scheduler.sync.enqueue(write.with_args("thanked"))
    if fail:
        raise KeyError("declined")
    return connection.scalar(sa.text("SELECT count(*) FROM shop_note"))


async def bill_async(connection, fail):
    await Note.objects.acreate(text="billed")
    await scheduler.enqueue(write.with_args("thanked"), connection=connection)
    if fail:
        raise KeyError("declined")
    return await connection.scalar(sa.text("SELECT count(*) FROM shop_note"))


def onboarding(run):
    run.sync.step("greet", write, "greeted")
    seen = run.sync.transaction("bill", bill, run.attempt == 1)
    if run.attempt == 2:
        raise KeyError("after the bill")
    return [seen, os.getpid()]


@job("onboard", retries=2, retry_delay=0)
def onboard(run):
    return onboarding(run)


@job("onboard-isolated", retries=2, retry_delay=0, isolate=True)
def onboard_isolated(run):
    return onboarding(run)


@job("onboard-async", retries=2, retry_delay=0)
async def onboard_async(run):
    await run.step("greet", write, "greeted")
    seen = await run.transaction("bill", bill_async, run.attempt == 1)
    if run.attempt == 2:
        raise KeyError("after the bill")
    return [seen, os.getpid()]


@job("step-in-atomic")
@transaction.atomic
def step_in_atomic(run):
    run.sync.step("greet", write, "greeted")


@job("parent")
def parent(run):
    waited = scheduler.sync.result(scheduler.sync.enqueue(write.with_args("waited for")).id)
    return [waited]


@job("gatherer")
def gatherer(run):
    return run.sync.gather("children", [write.with_args("a"), write.with_args("b")])
