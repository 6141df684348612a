"""The project's own tests, as `manage.py test` runs them."""

import pytest

from tests.integration.django.conftest import HAS_TASKS, entry_for

CASES = ["cases.jobs", "cases.dashboard", *(["cases.contract"] if HAS_TASKS else [])]


def pass_and_leave_nothing(project, *options):
    said = project.manage("test", *CASES, "--buffer", "--noinput", *options).stderr
    assert "\nOK" in said and "Ran 0" not in said
    assert not [*project.folder.glob("*.sqlite3*")]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("processes", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_they_pass_and_leave_the_real_database_alone(project, database_url, stage, processes):
    pass_and_leave_nothing(project, "--parallel", processes)
    if stage == "postgres":
        tables = "from django.db import connection\nprint(connection.introspection.table_names())"
        assert project.script(tables) == ["[]"]


@pytest.mark.slow
def test_with_a_file_as_the_test_database(project, database_url):
    project.set(DATABASES={"default": entry_for(database_url) | {"TEST": {"NAME": "test.sqlite3"}}})
    pass_and_leave_nothing(project, "--parallel", 2)


@pytest.mark.stages("postgres")
def test_with_psycopg2(project):
    with (project.folder / "mysite/settings.py").open("a") as settings:
        settings.write("import sys\nsys.modules['psycopg'] = None\n")
    pass_and_leave_nothing(project)
