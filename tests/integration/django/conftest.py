"""`project/` is a Django project, whose own tests are in `project/cases`."""

import json
import shutil
import sys
from pathlib import Path

import django
import pytest
import sqlalchemy as sa

from tests.support._forking import DJANGO, Preloaded

HAS_TASKS = django.VERSION >= (6, 1)
PYTHON = [sys.executable]

collect_ignore = ["project", *([] if HAS_TASKS else ["test_page.py", "test_tasks.py"])]


def entry_for(database_url):
    """As in `DATABASES`."""
    url = sa.make_url(database_url)
    if url.drivername == "sqlite":
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}
    where = {"NAME": url.database, "USER": url.username, "HOST": url.host, "PORT": url.port}
    return {"ENGINE": "django.db.backends.postgresql", **where}


class Project:
    def __init__(self, site):
        self.site, self.folder = site, site.folder

    def set(self, **settings):
        with (self.folder / "mysite/settings.py").open("a") as file:
            file.writelines(f"{name} = {value!r}\n" for name, value in settings.items())

    def manage(self, *arguments, **options):
        return self.site.run("manage.py", *arguments, program=Preloaded(DJANGO), **options)

    def start(self, *arguments):
        return self.site.start(*arguments, program=PYTHON)

    def script(self, source, *arguments):
        """Returns the lines that it prints."""
        (self.folder / "script.py").write_text(f"import django\ndjango.setup()\n{source}")
        env = {"DJANGO_SETTINGS_MODULE": "mysite.settings"}
        return self.site.run("script.py", *arguments, program=Preloaded(DJANGO), env=env).stdout.splitlines()

    def history(self, job):
        return json.loads(self.manage("everytick", "history", job, "--json").stdout)


@pytest.fixture
def empty_project(site, everytick):
    site.inherited = {"PYTHONPATH": str(everytick), "PYTHONUNBUFFERED": "1"}
    return Project(site)


@pytest.fixture
def project(empty_project, database_url):
    shutil.copytree(Path(__file__).parent / "project", empty_project.folder, dirs_exist_ok=True)
    empty_project.set(DATABASES={"default": entry_for(database_url)})
    return empty_project
