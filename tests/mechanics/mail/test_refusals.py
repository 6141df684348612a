"""Whose fault is a refusal? The replies are providers' own."""

import pytest

from tests.support.smtp import HANG_UP

NAMING_US = [
    ("RCPT", "550 relay not permitted"),
    ("RCPT", "550 authentication required"),
    ("RCPT", "550 Sender verify failed"),
    ("RCPT", "550 5.1.0 Sender address rejected"),
    ("RCPT", "504 5.5.2 Helo command rejected"),
    ("content", "550 5.4.5 Daily user sending limit exceeded"),
    ("content", "554 5.2.0 SubmissionQuotaExceeded"),
    ("content", "554 Message rejected: Email address is not verified"),
]
TELLING_NOTHING = [("RCPT", "550 Nein"), ("DATA", "554 Transaction failed")]
THROTTLED = "454 Throttling failure: Maximum sending rate exceeded"

on_both = pytest.mark.stages("sqlite", "postgres")


async def attempts(post):
    return [entry.attempts for entry in await post.entries()]


async def critical(post):
    return {key: problem.critical for key, problem in (await post.problems()).items()}


@pytest.mark.parametrize(
    ("step", "reply"), [*NAMING_US, *TELLING_NOTHING, ("MAIL", "451 4.3.0 Oops"), ("content", "554 5.6.0 No")]
)
async def test_a_refusal_of_everyone_holds_all_mail_and_loses_none(post, mailbox, step, reply):
    mailbox.always[step] = reply
    assert await post.send(*"aaabcd") == ["queued"] * 6
    assert await critical(post) == {"mail-held": True}
    assert await attempts(post) == [1, 1, 1, 1, 1, 0]
    mailbox.always.clear()
    assert await post.after(60) == ["sent"] * 6
    assert len(mailbox.messages) == 6
    assert not await post.problems() and not await post.log.flags()


@pytest.mark.parametrize(("step", "reply"), [*NAMING_US, *TELLING_NOTHING])
async def test_too_few_recipients_to_tell_are_a_problem_and_lose_nothing(post, mailbox, step, reply):
    await post.send("earlier")
    mailbox.always[step] = reply
    await post.send(*"aaab", secrets={"link": "https://site.test/secret"})
    assert (await post.after(60))[1:] == ["queued"] * 4
    assert await critical(post) == (
        {"mail-held": True} if (step, reply) in NAMING_US else {"mail-refused": False}
    )
    mailbox.always.clear()
    assert await post.after(120) == ["sent"] * 5
    assert not await post.problems() and not await post.log.flags()


@on_both
async def test_a_hold_is_tested_with_another_message_each_time_or_when_an_operator_asks(post, mailbox):
    mailbox.always["RCPT"] = "550 relay not permitted"
    await post.send(*"abc")
    await post.after(60 + 120 + 240)
    assert await attempts(post) == [2, 2, 2]
    await post.add("new")
    await post.after(480 + 900)
    assert await attempts(post) == [3, 2, 2, 1]
    mailbox.always.clear()
    await post.actions.resend(3, attempts=2)
    assert await post.after(0) == ["sent"] * 4


@on_both
@pytest.mark.parametrize(
    ("reply", "fate"),
    [
        ("550 Nein", "bounced"),
        ("550 relay not permitted", "failed"),
        ("454 4.7.1 Relay access denied", "queued"),
    ],
)
async def test_a_refusal_that_others_do_not_get_is_the_recipients(post, mailbox, reply, fate):
    mailbox.refuse["a@example.com"] = reply
    assert await post.send(*"abc") == [fate, "sent", "sent"]
    assert await critical(post) == ({"mail-failed": False} if fate == "failed" else {})


async def test_recipients_known_to_be_deferred_never_add_up_to_a_hold(post, mailbox):
    mailbox.refuse = {f"{name}@example.com": "454 4.7.1 Relay access denied" for name in "abc"}
    await post.send(*"axbycz")
    await post.after(200)
    assert not await post.problems()
    assert (await post.send("new"))[-1] == "sent"


async def test_a_quota_that_lets_a_few_through_fails_nobody(post, mailbox):
    full = "550 5.4.5 Daily user sending limit exceeded"
    mailbox.script("content", full, None, full)
    assert await post.send("a", "b") == ["queued", "sent"]
    assert await post.after(120) == ["sent", "sent"]


async def test_our_own_full_mailbox_holds_all_mail_at_once(post, mailbox):
    mailbox.always["content"] = "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException"
    assert await post.send(*"ab") == ["queued"] * 2
    assert await attempts(post) == [1, 0] and await critical(post) == {"mail-held": True}
    mailbox.always.clear()
    assert await post.after(60) == ["sent"] * 2


async def test_a_recipient_who_gets_mail_too_fast_is_tried_again_and_never_flagged(post, mailbox):
    mailbox.refuse["a@example.com"] = "550 5.2.1 The user is receiving mail at a rate that prevents more"
    assert await post.send(*"axaxax") == ["queued", "sent"] * 3
    await post.after(60)
    mailbox.refuse.clear()
    assert await post.after(120) == ["sent"] * 6 and not await post.log.flags()


async def test_throttling_slows_the_sender_for_seconds_and_is_no_hold(post, mailbox):
    mailbox.script("content", THROTTLED)
    assert await post.send(*"abc") == ["queued"] * 3
    assert await post.after(2) == ["sent"] * 3
    mailbox.script("content", *[THROTTLED] * 6)
    await post.send(*"defg")
    await post.after(60)
    assert not await post.problems()
    assert await post.after(130) == ["sent"] * 7


@on_both
async def test_a_server_that_knows_no_mailbox_gets_nobody_flagged(post, mailbox):
    mailbox.always["RCPT"] = "550 5.1.1 User unknown"
    assert await post.send(*"aaabbbccc") == ["bounced"] * 9
    assert await critical(post) == {"mail-refused": False}
    mailbox.always.clear()
    assert (await post.send(*"abc"))[9:] == ["sent"] * 3
    assert not await post.problems() and not await post.log.flags()


@pytest.mark.parametrize("reply", ["550 5.1.1 User unknown", "550 Nein"])
async def test_addresses_that_bounce_while_others_do_not_are_flagged(post, mailbox, reply):
    mailbox.refuse = {f"{name}@example.com": reply for name in "ab"}
    await post.send(*"abx" * 3)
    assert {flag.address for flag in await post.log.flags()} == set(mailbox.refuse)
    assert not await post.problems()


async def test_a_hold_gives_the_latest_reply_once_that_is_another(post, mailbox):
    mailbox.always["RCPT"] = "550 relay not permitted"
    await post.send(*"abc")
    mailbox.always["RCPT"] = "550 Sender verify failed"
    await post.after(60)
    assert "held: the last try got 550 Sender verify failed" in (await post.problems())["mail-held"].summary


async def test_a_problem_quotes_no_address(post, mailbox):
    mailbox.refuse["ada@example.com"] = "550 <ADA@example.com> relay not permitted"
    await post.send("ada")
    assert "550 <…> relay not permitted" in (await post.problems())["mail-held"].summary


async def test_a_server_that_hangs_up_has_refused_nobody(post, mailbox):
    mailbox.script("greeting", *[HANG_UP] * 3)
    assert await post.send(*"abcd") == ["queued"] * 3 + ["sent"]
