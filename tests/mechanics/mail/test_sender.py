import asyncio
import sqlite3
from datetime import timedelta

import pytest
from structlog.testing import capture_logs

from mentoring.mail import Priority
from tests.support.smtp import HANG_UP

HOUR = timedelta(hours=1)


class Gate:
    """Stops the SMTP server at a stage until it is opened."""

    def __init__(self, mailbox, step):
        self._loop, self._reached, self._action = (
            asyncio.get_running_loop(),
            asyncio.Event(),
            asyncio.Future(),
        )
        mailbox.script(
            step, lambda: asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._stop(), self._loop))
        )

    async def reached(self):
        await self._reached.wait()

    def open(self, action=None):
        self._action.set_result(action)

    async def _stop(self):
        self._reached.set()
        return await self._action


@pytest.mark.stages("sqlite", "postgres")
async def test_a_key_is_mailed_once_and_only_if_its_transaction_commits(post, mailbox):
    with pytest.raises(ZeroDivisionError):
        async with post.database.write() as connection:
            await post.outbox.add(connection, post.message("eve", key="once"))
            raise ZeroDivisionError
    assert await post.add("ada", "bob", key="once") == 1
    await post.send()
    await post.after(1)
    assert await post.outbox.prune(post.clock.now()) == 1
    assert await post.send("ada", key="once") == ["sent"]
    assert [mail.recipient for mail in mailbox.messages] == ["ada@example.com"]


@pytest.mark.stages("sqlite", "postgres")
async def test_the_pace_holds_across_a_hand_over_and_urgent_mail_goes_next(post, mailbox):
    start = post.clock.now()
    await post.add("a", "b", "c", "d", priority=Priority.BULK)
    post.start(interval=0.2)
    await post.after(0.45)
    await post.kill()
    post.start(interval=0.2)
    await post.add("urgent", priority=Priority.URGENT)
    await post.after(1)
    assert [mail.recipient[0] for mail in mailbox.messages] == list("abucd")
    times = sorted((entry.sent_at - start).total_seconds() for entry in await post.entries())
    assert times == pytest.approx([0.2, 0.4, 0.65, 0.85, 1.05], abs=1e-4)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_deferred_mail_backs_off_holds_up_nobody_and_keeps_its_message_id(post, mailbox):
    mailbox.script("content", "451 Later", None, "451 Later")
    assert await post.send("ada", "bob", critical=True) == ["queued", "sent"]
    await post.after(59)
    assert not await post.problems()
    await post.after(1)
    assert (await post.problems())["mail-critical"].critical
    assert await post.after(119) == ["queued", "sent"]
    assert await post.after(1) == ["sent", "sent"]
    assert mailbox.messages[1]["Message-ID"] == (await post.entries())[0].message_id
    assert [each.reply[:3] for each in await post.log.attempts(1)] == ["451", "451", "250"]
    assert not await post.problems()


@pytest.mark.stages("sqlite", "postgres")
async def test_mail_waits_out_an_outage_until_it_expires(post, mailbox):
    mailbox.stop()
    await post.add("soon", expires_at=post.clock.now() + HOUR / 2)
    await post.send("patient")
    await post.after(901)
    (problem,) = (await post.problems()).values()
    assert problem.key == "mail-late" and "The last try got: Error connecting" in problem.summary
    assert await post.after(899) == ["dropped", "queued"]
    mailbox.start()
    assert await post.after(900) == ["dropped", "sent"]
    assert set(await post.problems()) == {"mail-expired"}


async def test_mail_without_an_expiry_is_given_up_after_four_days(post, mailbox):
    mailbox.always["RCPT"] = "452 Mailbox full"
    await post.send("ada")
    post.clock.step(days=4, seconds=1)
    assert await post.after(0) == ["failed"]


async def test_bulk_mail_is_late_only_when_the_queue_stands_still(post):
    await post.add("a", "b", "c", "d", priority=Priority.BULK)
    post.start(interval=600)
    await post.after(1201)
    assert not await post.problems()
    await post.kill()
    await post.after(900)
    assert set(await post.problems()) == {"mail-late"}


async def test_a_retry_does_not_wait_for_a_clock_that_was_set_back(post, mailbox):
    mailbox.script("RCPT", "450 Later")
    await post.send("ada")
    post.clock.step(days=-3650)
    assert await post.after(60) == ["sent"]


async def test_a_hold_tries_one_message_after_each_delay_and_lifts_on_success(post, mailbox):
    mailbox.script("MAIL", "550 Sender refused", "550 Sender refused")
    await post.send("a", "b", "c")
    await post.after(59)
    await post.send("d", priority=Priority.URGENT)
    assert mailbox.connections == 1
    assert await post.after(120) == ["queued"] * 4
    assert mailbox.connections == 2
    assert await post.after(1) == ["sent"] * 4
    assert not await post.problems()


@pytest.mark.stages("sqlite", "postgres")
async def test_three_blocked_recipients_are_our_fault_and_lose_nothing(post, mailbox):
    mailbox.script("RCPT", *["550 5.7.1 Account suspended"] * 3)
    assert await post.send("a", "b", "c", "d") == ["queued"] * 4
    assert set(await post.problems()) == {"mail-held"}
    assert await post.after(60) == ["sent"] * 4


async def test_recipients_who_stay_blocked_do_not_hold_mail_again(post, mailbox):
    mailbox.refuse = {f"{name}@example.com": "550 5.7.1 Not here" for name in "abc"}
    await post.send("a", "b", "c", "d", "e")
    assert await post.after(60) == ["failed"] * 3 + ["sent"] * 2
    assert set(await post.problems()) == {"mail-failed"}


async def test_two_unconfirmed_in_a_row_hold_the_rest(post, mailbox):
    mailbox.script("kept", HANG_UP, HANG_UP)
    assert await post.send("a", "b", "c") == ["unconfirmed", "unconfirmed", "queued"]
    assert set(await post.problems()) == {"mail-held", "mail-unconfirmed"}
    assert await post.after(60) == ["unconfirmed", "unconfirmed", "sent"]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(("step", "status"), [("RCPT", "sent"), ("kept", "unconfirmed")])
async def test_what_a_dead_sender_leaves_is_never_sent_twice(post, mailbox, step, status):
    gate = Gate(mailbox, step)
    await post.add("ada", "bob")
    post.start()
    await gate.reached()
    await post.kill()
    assert await post.send() == [status, "sent"]
    assert len(mailbox.to("ada@example.com")) == 1


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("step", ["RCPT", "content"])
async def test_a_former_sender_that_wakes_up_sends_no_duplicate(post, mailbox, step):
    gate = Gate(mailbox, step)
    await post.add("ada", "bob")
    post.start()
    await gate.reached()
    post.start()
    await mailbox.arrival(2 if step == "RCPT" else 1)
    gate.open()
    assert await post.after(0) == ["sent", "sent"]
    assert sorted(mail.recipient[0] for mail in mailbox.messages) == ["a", "b"]
    assert not await post.problems()


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(("step", "action"), [("RCPT", None), ("content", "451 Later")])
async def test_mail_called_off_during_an_attempt_does_not_go(post, mailbox, step, action):
    gate = Gate(mailbox, step)
    await post.add("ada", topic="session")
    post.start()
    await gate.reached()
    await post.drop("session")
    gate.open(action)
    assert await post.after(3600) == ["dropped"]
    assert (await post.entries())[0].reason == "It was called off."
    assert not mailbox.messages
    assert not await post.problems()


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    ("step", "action"), [("RCPT", None), ("RCPT", "550 5.1.1 Gone"), ("content", "451 Later")]
)
async def test_mail_whose_address_changes_during_an_attempt_goes_to_the_new_one(post, mailbox, step, action):
    gate = Gate(mailbox, step)
    await post.add("ada")
    post.start()
    await gate.reached()
    await post.readdress("ada", "new")
    gate.open(action)
    assert await post.after(60) == ["sent"]
    assert [mail.recipient for mail in mailbox.messages] == ["new@example.com"]


@pytest.mark.stages("sqlite", "postgres")
async def test_the_reply_to_a_mail_in_flight_does_not_bring_back_an_erased_address(post, mailbox):
    gate = Gate(mailbox, "content")
    await post.add("ada")
    post.start()
    await gate.reached()
    async with post.database.write() as connection:
        await post.outbox.forget(connection, "ada@example.com")
    gate.open("451 <ada@example.com> later")
    assert await post.after(3600) == ["unconfirmed"]
    assert "ada@" not in repr([await post.entries(), await post.log.attempts(1)])
    assert not await post.problems()


async def test_the_mail_in_flight_is_finished_at_shutdown(post, mailbox):
    gate = Gate(mailbox, "content")
    await post.add("ada", "bob")
    sender = post.start()
    await gate.reached()
    post.senders[sender].end()
    gate.open()
    await sender
    assert await post.after(0) == ["sent", "queued"]


async def test_a_result_is_held_until_the_database_is_back(post, mailbox):
    def rename(old, new):
        connection = sqlite3.connect(post.database.path)
        connection.execute(f"ALTER TABLE {old} RENAME TO {new}")
        connection.close()

    mailbox.script("kept", lambda: rename("mail_attempts", "away"))
    assert await post.send("ada", "bob") == ["sending", "queued"]
    await post.after(30)
    rename("away", "mail_attempts")
    assert await post.after(2) == ["sent", "sent"]
    assert len(mailbox.messages) == 2


async def test_a_secret_reaches_its_recipient_and_nobody_else(post, mailbox):
    link = "https://site.test/sign-in/hunter"
    mailbox.script("content", f"451 {link} is being checked")
    with capture_logs() as logs:
        await post.send("ada", secrets={"link": link})
        shown = [await post.actions.preview(1), await post.entries(), await post.log.attempts(1)]
        await post.after(60)
    assert link in mailbox.messages[0].get_body(("plain",)).get_content()
    assert "Open: [hidden]" in shown[0].text
    async with post.database.read() as connection:
        rows = (await connection.exec_driver_sql("SELECT * FROM mail_messages")).all()
    assert "hunter" not in repr([shown, logs, [tuple(row) for row in rows]])
