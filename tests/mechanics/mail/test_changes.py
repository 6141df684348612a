"""Mail whose subject, address or recipient is gone."""

from dataclasses import replace
from datetime import timedelta

import pytest

from mentoring.mail import Maildir, Refused
from mentoring.mail.tables import metadata


def arrived(mailbox):
    return [mail.recipient.partition("@")[0] for mail in mailbox.messages]


async def found(post, name):
    return sorted(entry.id for entry in await post.log.entries(f"{name}@example.com"))


async def test_what_was_called_off_goes_again_only_if_the_operator_was_told_why(post, mailbox):
    mailbox.script("content", None, "552 5.2.2 Full")
    assert await post.send("ada", "bob", topic="session") == ["sent", "failed"]
    await post.drop("session")
    assert await post.actions.release("failed") == 0
    with pytest.raises(Refused, match=r"out of date\. It was called off"):
        await post.actions.resend(1, attempts=1)
    await post.actions.resend(1, attempts=1, told="It was called off.")
    assert await post.send("cy", topic="session") == ["sent", "failed", "sent"]
    assert arrived(mailbox) == ["ada", "ada", "cy"]


async def test_an_expiry_is_told_each_time_and_binds_a_mail_that_was_resent_before_it(post, mailbox):
    await post.send("ada", expires_at=post.clock.now() + timedelta(seconds=30))
    mailbox.script("RCPT", "450 Later")
    await post.actions.resend(1, attempts=1, told=None)
    assert await post.after(60) == ["dropped"]
    for attempts in (2, 3):
        with pytest.raises(Refused, match="It has expired"):
            await post.actions.resend(1, attempts, told=None)
        await post.actions.resend(1, attempts, told="It has expired.")
        assert await post.after(0) == ["sent"]


@pytest.mark.stages("sqlite", "postgres")
async def test_waiting_and_resent_mail_follows_its_recipient(post, mailbox):
    await post.send("ada")
    await post.kill()
    await post.add("ada")
    await post.add("ada", pinned=True)
    await post.add("ada", secrets={"link": "https://site.test/secret"})
    await post.readdress("ada", "between")
    await post.readdress("between", "new")
    assert await post.send() == ["sent", "sent", "sent", "dropped"]
    await post.actions.resend(1, attempts=1)
    await post.actions.resend(3, attempts=1)
    await post.after(0)
    assert arrived(mailbox) == ["ada", "new", "ada", "new", "ada"]
    assert [each.recipient for each in await post.log.attempts(1)] == ["ada@example.com", "new@example.com"]
    assert [await found(post, name) for name in ("ada", "between", "new")] == [[1, 2, 3, 4]] * 3


@pytest.mark.stages("sqlite", "postgres")
async def test_an_address_that_changes_hands_keeps_the_two_peoples_mail_apart(post, mailbox):
    await post.send("desk")
    await post.readdress("desk", "ada")
    await post.send("desk")
    await post.readdress("desk", "bob")
    await post.readdress("ada", "desk")
    for id in (1, 2):
        await post.actions.resend(id, attempts=1)
    await post.after(0)
    assert arrived(mailbox)[2:] == ["desk", "bob"]
    assert await found(post, "bob") == [2]


@pytest.mark.stages("sqlite", "postgres")
async def test_forgetting_leaves_no_trace_and_sends_nothing_twice(post, mailbox):
    maildir = post.folder.parent / "Maildir"
    post.start(Maildir(maildir))
    await post.send("ada", key="welcome:ada@example.com", display="Lovelace")
    await post.send("bob")
    await post.kill()
    mailbox.refuse["ada@example.com"] = "550 5.1.1 <ada@example.com> is unknown"
    await post.send("ada", text="Dear Lovelace")
    await post.kill()
    await post.actions.flag("ada@example.com", "Lovelace asked")
    await post.readdress("ada", "ada.new")
    await post.add("ada.new", key="waiting")
    async with post.database.write() as connection:
        assert await post.outbox.known_as(connection, "ada.new@example.com") == (
            {"ada@example.com", "ada.new@example.com"},
            {"Lovelace"},
        )
        await post.outbox.forget(connection, "Ada.New@example.com")
        rows = [(await connection.execute(table.select())).all() for table in metadata.tables.values()]
    files = [file.read_text() for file in maildir.glob("*/*")]
    assert len(files) == 1
    assert not [word for word in ("ada@", "ada.new", "Lovelace") if word in f"{rows}{files}"]
    assert await post.add("ada", key="welcome:ada@example.com") + await post.add("ada", key="waiting") == 0
    assert await post.send() == ["captured", "captured", "bounced", "dropped"]


@pytest.mark.stages("sqlite", "postgres")
async def test_rewritten_mail_goes_as_rewritten(post, mailbox):
    await post.add("ada", "bob", text="Lovelace")
    async with post.database.write() as connection:
        await post.outbox.rewrite(
            connection, {"ada@example.com": lambda mail: replace(mail, data={"text": "X"})}
        )
    await post.send()
    assert [mail["Subject"] for mail in mailbox.messages] == ["X", "Lovelace"]
