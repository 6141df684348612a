"""An operator looks after members in the dashboard."""

import pytest

from tests.support.dashboard import HOSTILE

CY = {"name": "Cy", "email": "cy@example.com", "role": "mentor", "timezone": "UTC", "currency": "EUR"}


@pytest.mark.stages("sqlite", "postgres")
async def test_a_member_is_found_however_the_search_is_typed(club, operator):
    await club.user("mentee", name="Émile Zola", email="e_z@example.org")
    await club.user("mentee", name="Иван 100% Петров", email="exz1@example.org")
    for typed, ids in [
        ("ADA", [1]),
        (" zola,  émile\r\n", [3]),
        ("ÉMILE", [3]),
        ("E\u0301mile", [3]),
        ("иван", [4]),
        ("Ben <BEN@example.com>", [2]),
        ("mailto:ben@example.com", [2]),
        ("example.ORG", [3, 4]),
        ("1", [1]),
        ("#3", [3]),
        ("e_z", [3]),
        ("%", [4]),
        ("/", []),
        ("' OR 1=1 --", []),
        ("9" * 30, []),
    ]:
        assert [user["id"] for user in await club.call("GET", "/users", params={"q": typed})] == ids, typed
        page = await operator.open("/members", q=typed)
        assert [id for id in range(1, 5) if f'id="member-{id}"' in page] == ids, typed


async def test_a_member_is_added_and_invited_with_the_rate_in_major_units(club, operator):
    page = await operator.press("/members/new", "Add Back", **CY, hourly_rate=" 90.50 ", invite="on")
    assert "Their invitation is queued" in page and "90.50 EUR" in page
    assert (await club.call("GET", "/users/3"))["hourly_rate"] == 9050
    assert [mail.recipient for mail in await club.mail("invitation")] == ["cy@example.com"]


async def test_a_refused_form_names_the_field_and_keeps_what_was_typed(club, operator):
    action, hidden = await operator.form("/members/new", "Add Back")
    for field, value, fault in [
        ("hourly_rate", "90.505", "Hourly rate: "),
        ("email", "ADA@example.com", "Address: &#39;ada@example.com&#39; belongs to another member"),
        ("timezone", "Europe/Pariss", "did you mean"),
    ]:
        page = (await club.api.post(action, data=hidden | CY | {"invite": "on", field: value})).text
        assert fault in page and 'value="Cy"' in page and 'name="invite" value="on" checked' in page
        invalid = page.partition(f'name="{field}" value="{value}"')[2].partition(">")[0]
        assert 'aria-invalid="true"' in invalid
    assert len(await club.call("GET", "/users")) == 2


async def test_an_edit_changes_what_differs_and_a_rate_keeps_its_figure(club, operator):
    assert 'name="hourly_rate" value="90.00"' in await operator.open("/members/1/edit")
    same = {name: club.mentor[name] for name in CY} | {"weekly_report": "on", "hourly_rate": "90.00"}
    await operator.press("/members/1/edit", "Save Back", **same | {"currency": "jpy"})
    changed = {"currency": "JPY", "currency_exponent": 0, "hourly_rate": 90, "monday_mail": False}
    assert await club.call("GET", "/users/1") == club.mentor | changed
    detail = (await club.call("GET", "/actions"))[-1]["detail"]
    assert detail == "hourly_rate=90 JPY, currency=JPY, monday_mail=False"


@pytest.mark.stages("sqlite", "postgres")
async def test_an_edit_does_not_undo_what_the_member_changed_meanwhile(club, operator):
    action, hidden = await operator.form("/members/1/edit", "Save Back")
    await club.call("PATCH", "/users/1", {"weekly_report": False, "timezone": "UTC"}, by=club.mentor)
    shown = {"timezone": "Europe/Paris", "weekly_report": "on", "monday_mail": "on"}
    await operator.submit(action, hidden | shown | {"name": "Ada L"})
    ada = await club.call("GET", "/users/1")
    assert (ada["name"], ada["timezone"], ada["weekly_report"]) == ("Ada L", "UTC", False)


async def test_an_amount_is_read_as_people_write_it_unless_that_is_in_doubt(club, operator):
    for typed, currency, stored in [
        ("90,50", "EUR", 9050),
        ("1,200.00 EUR", "EUR", 120_000),
        ("1.250", "KWD", 1250),
    ]:
        await operator.press("/members/1/edit", "Save Back", hourly_rate=typed, currency=currency)
        assert (await club.call("GET", "/users/1"))["hourly_rate"] == stored
    for typed, fault in [
        ("1,200", "1200 or 1.2; write"),
        ("$5", "sign of EUR; write"),
        ("-5", "zero or more"),
    ]:
        assert fault in await operator.press(
            "/members/1/edit", "Save Back", hourly_rate=typed, currency="EUR"
        )


@pytest.mark.stages("sqlite", "postgres")
async def test_one_page_has_a_members_bookings_bills_schedules_and_mail_as_text(club, operator):
    await club.call("PATCH", "/users/2", {"name": HOSTILE})
    await club.completed(30, topic="Billed")
    await club.request(topic=HOSTILE)
    await club.schedule()
    page = await operator.read("/members/1")
    for words in ("Billed #1", "45.00 EUR", "Pending", "Summary report-1", "Request received", HOSTILE):
        assert words in page
    for path in (
        "/members",
        "/members/1",
        "/members/2/edit",
        "/members/2/erase",
        "/requests/1",
        "/month?by=mentee",
    ):
        assert "<img" not in (await club.api.get(f"/scheduler{path}")).text
    assert "That member could not be found" in await operator.read("/members/9", 404)


async def test_a_deactivation_counts_its_bookings_and_those_who_are_told(club, operator):
    await club.session()
    await club.session(club.at(days=5), mentor_id=(await club.user("mentor"))["id"])
    notice = await operator.press("/members/2/deactivate", "Deactivate Back", bookings="cancel")
    assert "They had 2 coming sessions. " in notice and "The 2 other people are told by mail." in notice


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    ("choice", "statuses", "said"),
    [
        ("keep", ["scheduled", "pending"], "The bookings stay"),
        ("cancel", ["cancelled", "withdrawn"], "called off"),
    ],
)
async def test_deactivating_says_first_what_happens_to_the_bookings(club, operator, choice, statuses, said):
    await club.session(club.at(days=-1), topic="Over")
    await club.session(topic="Coming")
    await club.request(club.at(days=5))
    question = await operator.read("/members/2/deactivate")
    assert "1 coming session and 1 pending request?" in question and said in question
    assert "Coming #2" in question and "Over" not in question.replace("Overview", "")
    assert said in await operator.press("/members/2/deactivate", "Deactivate Back", bookings=choice)
    assert [(await club.call("GET", path))["status"] for path in ("/sessions/2", "/requests/1")] == statuses
    assert (await club.call("GET", "/sessions/1"))["status"] == "scheduled"
    told = [mail.recipient for mail in await club.mail("session_cancelled")]
    assert told == (["ada@example.com"] if choice == "cancel" else [])
    assert not (await club.call("GET", "/users/2"))["active"]
    await operator.press("/members/2", "Activate")
    assert (await club.call("GET", "/users/2"))["active"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_member_is_exported_and_erased_only_when_it_is_meant(club, operator):
    await club.completed()
    exported = await club.api.get("/scheduler/members/2/export")
    assert exported.json()["user"] == club.mentee and len(exported.json()["sessions"]) == 1
    assert "attachment" in exported.headers["Content-Disposition"]
    assert "Nothing was changed" in await operator.press("/members/2/erase", "Erase Back")
    assert (await club.call("GET", "/users/2"))["name"] == "Ben"
    page = await operator.press("/members/2/erase", "Erase Back", sure="on")
    assert "Erased member" in page and "90.00 EUR" in page and "ben" not in page.lower()
