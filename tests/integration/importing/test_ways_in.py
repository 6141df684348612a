"""The commands and the upload page, as real processes."""

import json

import pytest

from tests.support.browser import PHONE, assert_accessible
from tests.support.dashboard import HOSTILE
from tests.support.sheets import workbook

pytestmark = pytest.mark.slow

MEMBERS = "Email;Name;Role;Rate;Currency\r\nzoe@example.com;Zoë Müller;Mentor;1.200;EUR\r\n".encode("cp1252")


def test_the_commands(site):
    (site.folder / "members.csv").write_bytes(MEMBERS + b"ben@example.com;Ben;mentee")
    refused = site.run("import", "members", "members.csv", code=2)
    assert "line 2, column hourly_rate, value '1.200': it could be 1200 or 1.2" in refused.stderr
    command = ("import", "members", "members.csv", "--decimal", "comma")
    assert "Zoë Müller  mentor  UTC       1200.00" in site.run(*command, "--dry-run").stdout
    assert site.run(*command).stdout.startswith("2 members added.")

    rows = [("mentor", "mentee", "starts_at"), ("zoe@example.com", "ben@example.com", "03/04/2127 15:00")]
    (site.folder / "sessions.xlsx").write_bytes(workbook(*rows))
    (fault,) = json.loads(site.run("import", "sessions", "sessions.xlsx", "--json", code=2).stdout)
    assert (fault["line"], fault["column"]) == (2, "starts_at")
    (row,) = site.listing("import", "sessions", "sessions.xlsx", "--dates", "day-first")
    assert (row["action"], row["starts_at"]) == ("add", "2127-04-03T15:00:00+00:00")
    assert "cannot use gone.csv" in site.run("import", "members", "gone.csv", code=2).stderr
    assert site.run("statement", "2026-01").stdout.startswith("\ufeffentry_id,")


async def answer(page):
    """It has the focus, is on the screen, and the page has no word of the command's."""
    await page.wait_for_selector("#answer:focus")
    box = await page.locator("#answer").bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] <= PHONE["height"] + 1
    assert "--" not in await page.locator("main").text_content()
    return await page.locator("#answer").inner_text()


async def test_an_upload_is_settled_tried_and_imported_with_one_choice_of_the_file(site, page):
    server = site.serve()
    await page.goto(f"{server.url}/scheduler/sign-in#token={site.admin_token}")
    await page.wait_for_url(f"{server.url}/scheduler/")
    await page.goto(f"{server.url}/scheduler/import")
    content = MEMBERS + f"ben@example.com;{HOSTILE};mentee".encode()
    await page.set_input_files("[name=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    await page.set_viewport_size(PHONE)
    await page.get_by_label("The file holds").first.select_option("sessions")
    await page.get_by_role("button", name="Import").click()
    assert "The file holds members, not sessions: choose Members" in await answer(page)

    await page.locator("[name=kind]").select_option("members")
    async with page.expect_navigation():
        await page.get_by_role("button", name="Import").click()
    assert "1 bad row" in await answer(page)
    assert "choose point or comma under “Rates”" in await page.locator("#answer + #faults").inner_text()
    await assert_accessible(page)
    await page.set_viewport_size(PHONE)

    await page.get_by_label("Rates").select_option("comma")
    async with page.expect_navigation():
        await page.get_by_role("button", name="Dry run").click()
    assert "2 members to add" in await answer(page)
    assert HOSTILE in await page.locator("#rows").inner_text()
    assert server.api.get("/api/users").json() == []
    await assert_accessible(page)

    await page.get_by_role("button", name="Import").click()
    await page.get_by_text("2 members added.").wait_for()
    zoe, _ = server.api.get("/api/users").json()
    assert (zoe["name"], zoe["hourly_rate"]) == ("Zoë Müller", 120000)
    assert [(each["via"], each["action"]) for each in server.api.get("/api/actions").json()] == [
        ("dashboard", "import.members")
    ]
