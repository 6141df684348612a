"""An outage's page, and the button for a doubtful date."""

from functools import partial

from starlette.applications import Starlette
from starlette.routing import Mount

from mentoring.mail.losses import expired_mail
from mentoring.mail.tables import messages
from scheduler.dashboard import Dashboard
from tests.support.dashboard import TOKEN, Operator, client_of
from tests.support.ledger import Probe, ledger


async def test_its_page_lists_the_missed_ticks_and_runs_each_once(start, clock):
    jobs = tidy, report = Probe(), Probe("report", None)
    first = await start(*jobs)
    for key in ("a", "b", "moved"):
        await first.put_schedule(key, job="report", cron="*/2 * * * *")
    await first.stop()
    await clock.advance(minutes=5)
    scheduler = await start(*jobs)
    await scheduler.reschedule("moved", cron="30 * * * *")
    async with client_of(Starlette(routes=[Mount("/scheduler", Dashboard(scheduler, TOKEN))])) as client:
        await (operator := Operator(client)).sign_in()
        assert "5 min Stop The server was stopped cleanly." in await operator.read("/outages")
        page = await operator.read("/outages/1")
        assert "report 3 stored schedules 3 " in page and "tidy 4 2026-01-05 00:01:00" in page
        assert "Queued 4 missed ticks." in await operator.press("/outages/1", "Run 4 missed ticks of tidy")
        page = await operator.press("/outages/1", "Run all gaps: 2 ticks")
        assert "Queued 2 missed ticks. Left out 1 gap: moved no longer has these ticks." in page
        await clock.advance(1)
        page = await operator.read("/outages/1")
        assert "4 succeeded" in page and "Run all gaps" not in page and "of tidy" not in page
        await operator.open("/outages/2", 404)
    assert sorted(tidy.ticks) == [f"00:0{minute}" for minute in range(1, 6)]
    assert await ledger(scheduler, "a") == ["00:02 missed", "00:02 succeeded", "00:04 succeeded"]
    assert len(report.runs) == 5


async def test_the_date_is_confirmed_by_a_button(shop, operator, clock):
    assert "Confirm the date" not in await operator.read("/outages")
    clock.step(days=40)
    await operator.sign_in()
    action, fields = await operator.form("/outages", "Confirm the date")
    assert "The date is confirmed as 2026-02-14" in await operator.submit(action, fields)
    assert not await shop.scheduler.date_in_doubt()
    assert "the date is not in doubt" in await operator.submit(action, fields | {"nonce": "another"})


async def test_the_mail_that_expired_meanwhile_is_listed_before_and_after_it_is_dropped(club):
    await club.session(club.at(minutes=30))
    await club.execute(messages.update().values(status="sent"))
    await club.run("session-reminders")
    start = club.clock.now()
    await club.clock.advance(minutes=29)
    lost = partial(expired_mail, club.scheduler.database, start)
    assert (await lost(club.clock.now())).summary == "No mail expired."
    await club.clock.advance(minutes=2)
    before = await lost(club.clock.now())
    assert before.summary == "2 mails expired unsent."
    assert before.items[0][0] == "Session reminder to ada@example.com"
    async with club.scheduler:
        await club.clock.advance(5)
    assert "queued" not in {row.status for row in await club.execute(messages.select())}
    assert await lost(club.clock.now()) == before
