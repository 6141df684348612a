"""The month's statement. The clock starts on 5 January 2026."""

import asyncio
import csv
import io

import pytest

from mentoring.domain.money import entries, statement
from mentoring.domain.reports import unreported
from mentoring.domain.tables import sessions
from mentoring.transactions import read


async def text_of(club, month="2026-01", by="session"):
    answer = await club.api.get("/api/statement", params={"month": month, "by": by})
    assert answer.headers["Content-Type"] == "text/csv; charset=utf-8", answer.text
    return answer.text


async def column(club, name, month="2026-01", by="session"):
    return [row[name] for row in csv.DictReader(io.StringIO(await text_of(club, month, by)))]


@pytest.mark.stages("sqlite", "postgres")
async def test_it_lists_each_entry_or_adds_up_each_person_by_currency(club, monkeypatch):
    monkeypatch.setattr(statement, "BATCH", 1)
    await club.correct(await club.completed(), "Late, again", billed_minutes=45)
    await club.call("PATCH", "/users/1", {"hourly_rate": 12000, "currency": "JPY"})
    await club.completed()
    other = await club.user("mentor", hourly_rate=1500, currency="KWD")
    await club.completed(mentor_id=other["id"])
    about = "1,2026-01-02T00:00:00Z,1,Ada,ada@example.com,2,Ben,ben@example.com,Careers"
    assert (await text_of(club)).splitlines()[1:3] == [
        f"1,2026-01-05T00:00:00Z,bill,{about},60,90.00,EUR,",
        f'2,2026-01-05T00:00:00Z,correction,{about},-15,-22.50,EUR,"Late, again"',
    ]
    assert await column(club, "amount") == ["90.00", "-22.50", "12000", "1.500"]
    assert (await text_of(club, by="mentor")).splitlines() == [
        "mentor_id,mentor,mentor_email,sessions,minutes,amount,currency",
        "1,Ada,ada@example.com,1,45,67.50,EUR",
        "1,Ada,ada@example.com,1,60,12000,JPY",
        f"3,{other['name']},{other['email']},1,60,1.500,KWD",
    ]
    assert await column(club, "amount", by="mentee") == ["67.50", "12000", "1.500"]
    assert await column(club, "amount", "2026-02") == []
    async with read(club.platform) as tx:
        bens = await entries.totals_by_month(tx, club.mentee["id"])
    for totals in (bens, await statement.totals(club.platform.context.database, "2026-01")):
        assert [(each.currency, each.amount) for each in totals] == [
            ("EUR", 6750),
            ("JPY", 12000),
            ("KWD", 1500),
        ]


async def test_users_text_is_never_a_formula(club):
    await club.call("PATCH", "/users/2", {"name": " =1+1", "email": "+ben@example.com"})
    await club.correct(await club.completed(topic='Café;"@SUM(A1)'), "-2+3", billed_amount=0)
    for by in ("session", "mentee"):
        assert (await column(club, "mentee", by=by))[0] == "'=1+1"
        assert (await column(club, "mentee_email", by=by))[0] == "'+ben@example.com"
    assert (await column(club, "topic"))[0] == "Café;'\"@SUM(A1)"
    assert await column(club, "reason") == ["", "'-2+3"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_closed_month_never_changes(club):
    async def january():
        return [await text_of(club, by=by) for by in ("session", "mentor", "mentee")]

    session = await club.completed()
    club.clock.step(days=60)
    await club.scheduler.confirm_date()
    closed = await january()
    assert await column(club, "amount", "2026-02") == []
    await club.correct(session, billed_minutes=30)
    await club.call("PATCH", "/users/1", {"name": "Ada King", "email": "king@example.com"})
    await club.call("PATCH", "/users/1", {"hourly_rate": 9000, "currency": "USD"})
    await club.execute(sessions.update().values(topic="Renamed"))
    club.clock.step(days=-55)
    await club.correct(await club.completed(), billed_amount=100)
    assert await january() == closed
    assert await column(club, "amount", "2026-02") == []
    assert await column(club, "amount", "2026-03") == ["-45.00", "90.00", "-89.00"]
    logged = [
        each["subject"] for each in await club.call("GET", "/actions") if each["action"] == "month.close"
    ]
    assert sorted(logged) == ["month 2026-01", "month 2026-02"]


async def test_a_month_stays_open_while_it_lasts_and_after_a_far_clock(club):
    await text_of(club)
    club.clock.step(days=1100)
    await text_of(club, "2028-12")
    club.clock.step(days=-1100)
    await club.completed()
    assert await column(club, "amount") == ["90.00"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_bill_in_flight_at_midnight_is_in_the_first_reading_of_its_month(club, monkeypatch):
    enter, readings = unreported.enter, []

    async def giving_way(*arguments):
        club.clock.step(days=27)
        readings.append(asyncio.create_task(column(club, "amount")))
        await asyncio.wait(readings, timeout=0.4)
        await enter(*arguments)

    monkeypatch.setattr(unreported, "enter", giving_way)
    await club.completed()
    assert await readings[0] == ["90.00"]


@pytest.mark.stages("sqlite", "postgres")
async def test_erasure_takes_the_words_and_keeps_the_sums(club):
    await club.correct(await club.completed(topic="Ben's plans"), "Ben was late", billed_minutes=45)
    await club.call("PATCH", "/users/2", {"email": "ben@example.org"})
    await club.call("DELETE", "/users/2")
    assert "ben" not in (await text_of(club) + await text_of(club, by="mentee")).lower()
    assert await column(club, "amount", by="mentee") == await column(club, "amount", by="mentor") == ["67.50"]


async def test_a_clock_in_doubt_closes_no_month(club):
    await club.run("heartbeat")
    club.clock.step(days=1100)
    assert await column(club, "amount") == []
    club.clock.step(days=-1100)
    await club.completed()
    assert await column(club, "amount") == ["90.00"]
