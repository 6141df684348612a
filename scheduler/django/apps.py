"""What installing the app does."""

from typing import Any

from django.apps import AppConfig
from django.core import checks
from django.db.models.signals import post_migrate, pre_migrate

from ..store.flushing import flush
from .checks import check_set_up
from .project import scheduler
from .sqlite import share_the_file


class Everytick(AppConfig):
    name = __package__
    label = "everytick"
    verbose_name = "Scheduler"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        scheduler.set_up()
        share_the_file(scheduler.alias)
        checks.register(check_set_up)
        # Before the project's own migrations, which may queue runs.
        pre_migrate.connect(_migrate, sender=self)
        post_migrate.connect(_flush, sender=self)


def _migrate(using: str, **_: Any) -> None:
    if using == scheduler.alias:
        scheduler.make_tables()


def _flush(using: str, **details: Any) -> None:
    """`flush`, which also ends each `TransactionTestCase`, sends this signal without a plan."""
    if using == scheduler.alias and "plan" not in details:
        scheduler.in_this_thread(lambda on: flush(on, declared=scheduler.in_tests))
