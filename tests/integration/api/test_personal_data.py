"""Exporting and erasing a member."""

import email
import email.policy
import json

import pytest
import sqlalchemy as sa

from mentoring.mail.tables import flags
from scheduler.store.tables import incidents, runs

NAME, EARLIER_NAME = "Zoë Quillfeather", "Zoë Maidenname"
TRACES = ("zoë", "zo\\u00eb", "quillfeather", "maidenname", "zq-first", "zq-second", "zq-next", "zq-room")


async def token_of(club, user):
    return (await club.sign_in(user))["Authorization"].split()[1]


async def everything(club):
    """Each row of each table and each captured mail, as text."""

    def dump(connection):
        names = sa.inspect(connection).get_table_names()
        return [
            f"{name} {row}" for name in names for row in connection.exec_driver_sql(f"SELECT * FROM {name}")
        ]

    async with club.platform.context.database.read() as connection:
        found = await connection.run_sync(dump)
    for file in club.platform.context.settings.data_dir.glob("Maildir/*/*"):
        mail = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
        parts = [part.get_content() for part in mail.walk() if not part.is_multipart()]
        found.append(f"Maildir {[*map(str, mail.values()), *parts]}")
    return [text.replace("\\\\", "\\").lower() for text in found]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("role", ["mentor", "mentee"])
async def test_erasing_leaves_no_name_or_address_and_keeps_the_sums(club, role):
    link = {"meeting_url": "https://meet.example.com/zq-room"}
    zoe = await club.user(role, name=EARLIER_NAME, email="zq-first@example.com", hourly_rate=6000, **link)
    hers, path = {f"{role}_id": zoe["id"], "topic": "Zoë's plans"}, f"/users/{zoe['id']}"
    billed = await club.completed(**hers)
    await club.call("PATCH", path, {"name": NAME, "email": "zq-second@example.com"})
    await club.auth("email-verification", 202, zoe, email="zq-next@example.com")
    await club.act(billed, "correct", {"billed_minutes": 30, "reason": "Zoë was late"})
    coming = await club.call("POST", f"/requests/{(await club.request(**hers))['id']}/accept")
    pending = await club.request(club.at(days=4), **hers)
    await club.schedule(user_id=zoe["id"])
    others = await club.completed(topic=f"Sent by {NAME} (zq-first@example.com)")
    for job in ("weekly-reports", "heartbeat"):
        await club.run(job)
    async with club.scheduler:
        await club.clock.advance(5)
    error = f"KeyError: {NAME} <zq-second@example.com>"
    await club.execute(runs.update().values(error=error, stack=error))
    now = club.clock.now()
    alert = {"id": "a", "key": "k", "critical": False, "started_at": now, "ended_at": now}
    await club.execute(incidents.insert().values(summary=error, advice="", **alert))
    await club.execute(flags.insert().values(address="zq-first@example.com", reason="Bounced", since=now))
    token = await token_of(club, zoe)
    sums = [(entry["month"], entry["amount"]) for entry in await club.call("GET", "/entries")]
    before = await everything(club)
    assert all(any(trace in text for text in before) for trace in TRACES)
    assert any(text.startswith("maildir") and "quillfeather" in text for text in before)

    await club.call("DELETE", path, by=token, expect=204)

    after = await everything(club)
    assert [(trace, text) for text in after for trace in TRACES if trace in text] == []
    assert [(entry["month"], entry["amount"]) for entry in await club.call("GET", "/entries")] == sums
    assert (await club.call("GET", f"/sessions/{coming['id']}"))["status"] == "cancelled"
    closed = "declined" if role == "mentor" else "withdrawn"
    assert (await club.call("GET", f"/requests/{pending['id']}"))["status"] == closed
    assert (await club.call("GET", f"/sessions/{others['id']}"))[
        "topic"
    ] == "Sent by Erased member (Erased member)"
    assert await club.call("GET", "/report-schedules") == []
    await club.call("GET", "/me", by=token, expect=401)
    other = "ben@example.com" if role == "mentor" else "ada@example.com"
    waiting = await club.execute(
        sa.text("SELECT template, recipient FROM mail_messages WHERE status = 'queued'")
    )
    assert sorted(waiting) == [(f"request_{closed}", other), ("session_cancelled", other)]

    await club.call("DELETE", path, expect=204)
    assert [text for text in await everything(club) if not text.startswith("operations")] == [
        text for text in after if not text.startswith("operations")
    ]
    await club.user(role, email="zq-second@example.com")


async def test_a_namesake_and_whoever_has_the_old_address_lose_nothing(club):
    twin = await club.user("mentee", name=NAME, email="first@example.com")
    await club.completed(mentee_id=twin["id"])
    await club.call("PATCH", f"/users/{twin['id']}", {"email": "second@example.com"})
    kept = await club.user("mentee", name=NAME, email="first@example.com")
    await club.completed(mentee_id=kept["id"], topic=f"{NAME}, not.second@example.com")
    before = await club.call("GET", f"/users/{kept['id']}/export", by=(token := await token_of(club, kept)))
    await club.call("DELETE", f"/users/{twin['id']}")
    assert await club.call("GET", f"/users/{kept['id']}/export", by=token) == before


async def test_a_mentee_who_leaves_is_still_billed_for_what_took_place(club):
    session = await club.session(club.at(hours=-4))
    await club.call("DELETE", f"/users/{club.mentee['id']}", by=club.mentee)
    await club.run("auto-end-sessions")
    assert (await club.act(session, "confirm", by=club.mentor))["billed_amount"] == 9000


async def test_an_export_has_the_members_records_and_no_secret(club):
    billed, request, schedule = await club.completed(), await club.request(), await club.schedule()
    await club.completed(mentor_id=(await club.user("mentor"))["id"], topic="Not hers")
    secret = await club.link("magic-link")
    await club.call("PATCH", f"/users/{club.mentor['id']}", {"email": "new@example.com"})

    found = await club.call("GET", f"/users/{club.mentor['id']}/export", by=club.mentor)

    assert (found["user"]["email"], found["earlier_addresses"]) == ("new@example.com", ["ada@example.com"])
    assert (found["sessions"], found["requests"], found["report_schedules"]) == (
        [billed],
        [request],
        [schedule],
    )
    assert [entry["amount"] for entry in found["entries"]] == [9000]
    assert [mail["template"] for mail in found["mail"]] == [
        "session_receipt",
        "request_received",
        "magic_link",
    ]
    assert "90.00" in found["mail"][0]["text"]
    assert [each["action"] for each in found["operations"]] == ["member.create", "member.update"]
    assert not any(text in json.dumps(found) for text in (secret, "Not hers", "ben@example.com"))
