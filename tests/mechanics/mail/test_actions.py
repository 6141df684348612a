from datetime import timedelta

import pytest

from mentoring.mail import Refused, hold_after_restore
from tests.support.smtp import HANG_UP

ADA = "ada@example.com"


@pytest.mark.stages("sqlite", "postgres")
async def test_three_bounces_in_a_row_flag_an_address_until_the_flag_is_lifted(post, mailbox):
    mailbox.script("RCPT", "550 No such user", "550 User unknown", None, *["550 5.1.1 No"] * 4)
    statuses = await post.send(*["ada"] * 7)
    assert statuses == ["bounced", "bounced", "sent", "bounced", "bounced", "bounced", "dropped"]
    assert "three bounces" in (await post.entries())[-1].reason
    assert not await post.problems()
    with pytest.raises(Refused, match="Lift the flag"):
        await post.actions.resend(7, attempts=0)

    await post.actions.unflag(" ADA@example.com")
    await post.after(1)
    assert (await post.send("ada", "ada"))[-2:] == ["bounced", "sent"]


async def test_recorded_bounces_count_though_each_mail_was_accepted(post):
    for id in (1, 2, 3):
        await post.send("ada")
        assert await post.log.flags() == []
        await post.actions.record_bounce(id)
    assert [flag.address for flag in await post.log.flags()] == [ADA]
    with pytest.raises(Refused, match="sent or unconfirmed"):
        await post.actions.record_bounce(3)


async def test_an_operators_flag_stops_mail_that_is_queued_already(post):
    await post.add("ada", "bob")
    await post.actions.flag(ADA, "asked us to stop")
    assert await post.send() == ["dropped", "sent"]
    with pytest.raises(Refused, match="not a mail address"):
        await post.actions.flag("ada")


@pytest.mark.stages("sqlite", "postgres")
async def test_a_doubtful_mail_is_a_problem_until_resent_or_dismissed(post, mailbox):
    mailbox.script("content", HANG_UP, "554 5.6.0 No")
    assert await post.send("ada", "bob") == ["unconfirmed", "failed"]
    await post.actions.dismiss(2)
    assert set(await post.problems()) == {"mail-unconfirmed"}
    await post.actions.resend(1, attempts=1)
    assert await post.after(0) == ["sent", "failed"]
    assert not await post.problems()
    with pytest.raises(Refused, match="has changed"):
        await post.actions.resend(1, attempts=1)


async def test_an_expired_mail_can_be_resent(post):
    assert await post.send("ada", expires_at=post.clock.now()) == ["dropped"]
    await post.actions.resend(1, attempts=0)
    assert await post.after(0) == ["sent"]


async def test_what_is_no_longer_whole_cannot_be_resent(post):
    await post.send("ada", secrets={"link": "https://site.test/secret"})
    with pytest.raises(Refused, match="ask for a new one"):
        await post.actions.resend(1, attempts=1)
    await post.outbox.prune(post.clock.now() + timedelta(seconds=1))
    with pytest.raises(Refused, match="pruned"):
        await post.actions.resend(1, attempts=1)


@pytest.mark.stages("sqlite", "postgres")
async def test_pruning_spares_waiting_and_recent_mail(post):
    await post.add(*["old"] * 450, topic="old")
    await post.drop("old")
    await post.add("waiting")
    await post.after(10)
    await post.add("recent", topic="recent")
    await post.drop("recent")
    assert await post.outbox.prune(post.clock.now()) == 450
    assert (await post.send())[-2:] == ["sent", "dropped"]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(("action", "fate"), [("release", "sent"), ("dismiss_all", "dropped")])
async def test_a_restore_holds_what_may_have_gone_and_nothing_else(post, action, fate):
    before = post.clock.now()
    await post.add("in-the-backup")
    await post.add("stale", expires_at=before + timedelta(seconds=30))
    await post.after(60)
    assert await hold_after_restore(post.database, post.clock.now()) == 2
    await post.after(60)
    await post.add("forgotten", owed_since=before)
    await post.add("owed-later", owed_since=post.clock.now())
    assert await post.send("new") == ["held", "held", "held", "sent", "sent"]
    assert set(await post.problems()) == {"mail-restored"}

    await getattr(post.actions, action)("held")
    assert await post.after(0) == [fate, "dropped", fate, "sent", "sent"]
    assert not await post.problems()
