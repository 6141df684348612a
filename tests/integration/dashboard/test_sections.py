"""What a host's section may do: take a file, choose the next page, and have its actions recorded."""

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from scheduler.dashboard import Dashboard, Section, listings
from tests.support.dashboard import TOKEN, Operator, client_of, text_of


@pytest.fixture
async def host(shop):
    async def weigh(visit):
        visit.next = visit.url("/processes")
        file = visit.files["file"]
        return f"{file.name} has {len(file.content)} bytes."

    async def record(visit, sentence):
        operator.recorded.append((visit.path, sentence))

    pages, actions = {"/scales": listings.history}, {"/weigh": weigh}
    section = Section("Scales", pages, actions, refusals=(KeyError,), uploads={"/weigh": 2**21})
    operator = Operator(None)
    operator.recorded = []
    dashboard = Dashboard(shop.scheduler, TOKEN, sections=[section], on_action=record)
    async with client_of(Starlette(routes=[Mount("/scheduler", dashboard)])) as operator.client:
        await operator.sign_in()
        yield operator


async def test_a_file_up_to_the_stated_size_is_taken_and_only_what_was_done_is_recorded(host):
    _, fields = await host.form("/", "Pause tidy")

    async def post(size, name="a.csv"):
        files = {"file": (name, b"x" * size)}
        response = await host.client.post("/scheduler/weigh", data=fields, files=files, follow_redirects=True)
        return response.status_code, response.url.path, text_of(response.text)

    status, path, text = await post(2**21)
    assert (status, path) == (200, "/scheduler/processes") and "a.csv has 2097152 bytes." in text
    for size in (2**21 + 1, 2**22):
        status, _, text = await post(size)
        assert status == 413 and "That file is over 2 MB" in text
    status, path, text = await post(0, name="")
    assert path == "/scheduler/" and "Nothing was changed" in text
    await host.press("/", "Pause tidy")
    assert [path for path, _ in host.recorded] == ["/weigh", "/pause"]


async def test_a_strangers_upload_is_not_read(host):
    read = []

    async def body():
        read.append(True)
        yield b"x"

    host.client.cookies.clear()
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    response = await host.client.post("/scheduler/weigh", content=body(), headers=headers)
    assert (response.status_code, read) == (303, [])
