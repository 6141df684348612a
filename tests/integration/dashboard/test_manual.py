"""The examples in the manual's pages on the dashboard and the commands, exactly as printed."""

import re
import shlex
import sys

import httpx
import pytest

from tests.support.daemons import free_port
from tests.support.dashboard import Operator
from tests.support.guide import MANUAL
from tests.support.server import eventually

PYTHON = (sys.executable,)


@pytest.mark.slow
async def test_the_examples_do_what_the_pages_say(site, everytick):
    site.inherited = {"PYTHONPATH": str(everytick), "DASHBOARD_TOKEN": "secret"}
    for name, source in re.findall(
        r"(?s)`(\w+\.\w+)`:\n\n```\w+\n(.*?)```", (MANUAL / "dashboard.md").read_text()
    ):
        (site.folder / name).write_text(source)
    commands = (MANUAL / "commands.md").read_text()
    said = [
        site.run("-m", *shlex.split(line), program=PYTHON).stdout
        for line in re.findall("(?m)^everytick .*", commands)
    ]
    assert "name: str, times: int = 1" in said[0] and "Its job is paused." in said[3]
    wrong, error = re.search(r"\$ (everytick .*)\n(.*\n)", commands).groups()
    assert site.run("-m", *shlex.split(wrong), program=PYTHON, code=2).stderr == error

    server = site.start("-m", "uvicorn", "stock:app", "--port", port := free_port(), program=PYTHON)
    eventually(lambda: "Uvicorn running" in server.log(), explain=server.log)
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        await (operator := Operator(client, "/shop")).sign_in("secret")
        assert "There are now 2 in stock." in await operator.press("/stock", "Add one")
