"""Nothing imports this at the start."""

from django.tasks import task


@task
def hidden():
    return "found"
