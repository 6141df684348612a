import os
from typing import TYPE_CHECKING

from django.tasks import task

from shop.models import Note

if TYPE_CHECKING:
    from decimal import Decimal


class Declined(Exception):
    pass


@task
def echo(*args, **kwargs):
    return [args, kwargs]


@task
def note(text):
    return Note.objects.create(text=text).text


@task
async def note_async(text):
    return (await Note.objects.acreate(text=text)).text


@task
def loosely_typed(run: "Decimal", count: int = 1):
    return [run, count]


@task
def fail(kind):
    raise {"own": Declined("card\nValueError: no"), "built-in": ValueError("bad"), "exit": SystemExit(3)}[
        kind
    ]


@task
def unstorable():
    return {1, 2}


@task(takes_context=True, retries=2, retry_delay=0)
def flaky(context, until):
    if context.attempt < until:
        raise Declined(context.attempt)
    result = context.task_result
    return [result.id, result.status, result.args, len(result.errors)]


@task(takes_context=True)
async def with_steps(context):
    return await context.run.step("first", len, "abc")


@task(priority=10, queue_name="mail", limit=1, per="customer")
def send(customer):
    Note.objects.create(text=customer)


@task(cron="0 4 * * *")
def tidy():
    return "tidy"


@task(isolate=True, takes_context=True)
def apart(context, text):
    Note.objects.create(text=text)
    return [os.getpid(), context.attempt]


@task(backend="other")
def foreign():
    return "foreign"
