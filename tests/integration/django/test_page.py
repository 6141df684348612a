"""The manual's page on Django, from top to bottom."""

import re
import shlex

import httpx
import psutil
import pytest

from tests.integration.django.conftest import PYTHON, entry_for
from tests.support.daemons import free_port
from tests.support.guide import ROOT
from tests.support.server import eventually

PAGE = (ROOT / "docs/everytick/django.md").read_text()
OF_THE_USER = {
    "DJANGO_SUPERUSER_USERNAME": "root",
    "DJANGO_SUPERUSER_EMAIL": "root@example.com",
    "DJANGO_SUPERUSER_PASSWORD": "a long secret",
}


def see_the_run(project):
    server = project.start("manage.py", "runserver", port := free_port())
    url = re.search(r"Open <(.+?)>", PAGE)[1].replace("8000", str(port))
    try:
        eventually(
            lambda: "Starting" in server.log() and "development server" in server.log(), explain=server.log
        )
        with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as client:
            form = client.get(url)
            login = {
                "username": "root",
                "password": "a long secret",
                "csrfmiddlewaretoken": client.cookies["csrftoken"],
            }
            assert client.post(form.url, data=login).url == url
            eventually(lambda: "shop.tasks.confirm" in client.get(url).text, explain=server.log)
            eventually(lambda: project.history("shop.tasks.confirm")[0]["status"] == "succeeded")
            assert "order 7 is confirmed" in client.get(url).text
    finally:
        for child in psutil.Process(server.process.pid).children(recursive=True):
            child.kill()


@pytest.mark.slow
@pytest.mark.stages("sqlite", "postgres")
def test_a_reader_gets_what_it_says(empty_project, database_url, stage):
    project, said = empty_project, ""
    blocks = re.findall(r"(?:`([\w/]+\.py)`(?:, continued)?:\n\n```python|```sh)\n(.*?)```", PAGE, re.DOTALL)
    assert len(blocks) == PAGE.count("```") / 2
    for file, text in blocks:
        if file:
            with (project.folder / file).open("a") as source:
                source.write(f"\n{text}")
            continue
        for program, *words in map(shlex.split, text.splitlines()):
            if program == "django-admin":
                project.site.run("-m", "django", *words, program=PYTHON)
                if stage == "postgres":
                    project.set(DATABASES={"default": entry_for(database_url)})
            elif words[1] == "runserver":
                see_the_run(project)
            elif words[1] == "createsuperuser":
                project.manage(words[1], "--noinput", env=OF_THE_USER)
            else:
                ended = project.manage(*words[1:])
                said += ended.stdout + ended.stderr
    assert "Ran 2 tests" in said and "Europe/Paris" in said and "good morning" in said
    assert "no issues" in project.manage("check").stdout
    assert "No changes" in project.manage("makemigrations", "--check").stdout
