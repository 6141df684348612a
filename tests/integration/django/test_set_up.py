"""Settings, `migrate` and `check`."""

import sys

import pytest

from tests.integration.django.conftest import HAS_TASKS, entry_for

RUN_ONE = """
from everytick.django import scheduler
scheduler.start_in_thread()
print(scheduler.sync.result(scheduler.sync.enqueue("write", {"text": "ran"}).id, 30))
"""
TABLES = """
import sys
from django.db import connections
print(*(alias for alias in connections if "scheduler_runs" in connections[alias].introspection.table_names()))
"""


def test_the_library_itself_imports_no_django(site):
    code = "import sys, scheduler, scheduler.cli, scheduler.dashboard; print('django' in sys.modules)"
    assert site.run("-c", code, program=[sys.executable]).stdout == "False\n"


@pytest.mark.stages("sqlite", "postgres")
def test_migrate_makes_the_tables_in_the_database_that_is_named(project, database_url):
    default = {"ENGINE": "django.db.backends.sqlite3", "NAME": "default.sqlite3"}
    project.set(
        DATABASES={"default": default, "jobs": entry_for(database_url)}, EVERYTICK={"database": "jobs"}
    )
    project.manage("migrate", "--run-syncdb")
    project.manage("migrate", "--database", "jobs")
    assert project.script(TABLES + RUN_ONE) == ["jobs", "ran"]


@pytest.mark.slow
def test_it_works_under_the_name_of_its_folder(project):
    for file in project.folder.rglob("*.py"):
        source = file.read_text().replace("everytick.django", "scheduler.django")
        file.write_text(source.replace("from everytick import", "from scheduler import"))
    project.site.inherited = {}
    project.manage("test", "cases.jobs.InATransaction", "cases.dashboard", "--buffer")


@pytest.mark.slow
def test_it_connects_with_djangos_options_and_tls(project, secure_postgres):
    secure_postgres._execute("CREATE ROLE owner SUPERUSER")
    url = secure_postgres.create_database()
    options = {"sslmode": "verify-full", "sslrootcert": str(secure_postgres.authority), "connect_timeout": 5}
    entry = entry_for(url) | {"USER": "app", "PASSWORD": secure_postgres.password}
    owner = "SELECT tableowner FROM pg_tables WHERE tablename = 'scheduler_runs'"
    ask = f"from django.db import connection\nprint(*connection.cursor().execute({owner!r}).fetchone())"
    for more in ({"assume_role": "owner", "isolation_level": 3}, {"server_side_binding": True}):
        project.set(DATABASES={"default": entry | {"OPTIONS": options | more}})
        project.manage("migrate", "--run-syncdb")
        assert project.script(RUN_ONE + ask) == ["ran", "owner"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "code", "advice"),
    [
        ({"EVERYTICK": {"concurency": 8}}, 1, "did you mean 'concurrency'?"),
        ({"EVERYTICK": {"concurrency": 0}}, 1, "use a whole number from 1"),
        ({"EVERYTICK": {"database": "jobs"}}, 1, "choose from default"),
        (
            {"EVERYTICK": {"checks": ["shop.tasks.nothing"]}},
            1,
            "'shop.tasks.nothing', which cannot be imported",
        ),
        ({"EVERYTICK": {"monitor_tokens": "secret"}}, 1, "use a list"),
        ({"EVERYTICK": {"crons": {"nigtly": "@daily"}}}, 1, "did you mean 'nightly'?"),
        ({"DATABASES": {"default": {"ENGINE": "django.db.backends.dummy"}}}, 1, "add a SQLite or PostgreSQL"),
        ({"DATABASES": {"default": entry_for("sqlite://") | {"NAME": ":memory:"}}}, 0, "is in memory"),
        (
            {
                "DATABASES": {
                    "default": entry_for("sqlite://") | {"OPTIONS": {"transaction_mode": "deferred"}}
                }
            },
            0,
            "database is locked",
        ),
        (
            {
                "TASKS": {"default": {"BACKEND": "everytick.django.Backend"}},
                "INSTALLED_APPS": ["django.tasks"],
            }
            if HAS_TASKS
            else {"TASKS": {"default": {"BACKEND": "everytick.django.Backend"}}},
            1,
            "to INSTALLED_APPS" if HAS_TASKS else "came with Django 6.0",
        ),
    ],
)
def test_check_finds_a_wrong_set_up(project, settings, code, advice):
    (project.folder / "mysite/urls.py").write_text("urlpatterns = []")
    project.set(**settings)
    said = project.manage("check", code=code).stderr
    assert advice in said and "Traceback" not in said


@pytest.mark.slow
def test_a_wrong_setting_is_not_passed_over_where_nothing_checks(project):
    project.set(EVERYTICK={"databse": "jobs"})
    for call in ("start_in_thread()", "sync.enqueue('nightly')"):
        code = f"from everytick.django import scheduler; scheduler.{call}"
        assert "did you mean 'database'?" in project.manage("shell", "-c", code, code=1).stderr


@pytest.mark.slow
def test_without_its_app_neither_the_dashboard_nor_the_scheduler_loads(project):
    project.set(INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"])
    urls = "from django.urls import include, path\nurlpatterns = [path('', include('everytick.django.urls'))]"
    (project.folder / "mysite/urls.py").write_text(urls)
    start = "from everytick.django import scheduler; scheduler.start_in_thread()"
    for command in (["check"], ["shell", "-c", start]):
        assert "add 'everytick.django' to INSTALLED_APPS" in project.manage(*command, code=1).stderr


@pytest.mark.slow
def test_djangos_options_may_come_before_or_after_a_command(project):
    (project.folder / "other.py").write_text(
        "from mysite.settings import *\nEVERYTICK = {'crons': {'nightly': '7 7 * * *'}}"
    )
    for words in ("--settings other --skip-checks jobs", "jobs --settings other --skip-checks -v 0"):
        assert "7 7 * * *" in project.manage("everytick", *words.split()).stdout


@pytest.mark.slow
def test_a_librarys_tasks_for_another_queue_are_passed_over(project):
    (library := project.folder / "site-packages/library").mkdir(parents=True)
    (library / "tasks.py").write_text("import a_queue_that_is_not_installed")
    with (project.folder / "mysite/settings.py").open("a") as settings:
        settings.write("import sys\nsys.path.append('site-packages')\nINSTALLED_APPS += ['library']\n")
    assert "library.tasks cannot be imported" in project.manage("check").stderr
    (project.folder / "shop/tasks.py").write_text("import a_slip")
    assert "No module named 'a_slip'" in project.manage("check", code=1).stderr
