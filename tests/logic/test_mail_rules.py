from datetime import timedelta

import pytest

from mentoring.mail import Mailbox, SmtpServer
from mentoring.mail.content.filters import duration, money
from mentoring.mail.sending.hold import Try, back_off, find_hold
from mentoring.mail.transports.smtp_replies import gist, is_throttling, judge, names_our_side, provider_id
from mentoring.mail.transports.smtp_server import full_host_name


@pytest.mark.parametrize(
    ("step", "reply", "outcome"),
    [
        *[("RCPT", f"550 5.{code} no", "bounced") for code in ("1.1", "1.2", "1.3", "1.6", "1.10", "2.1")],
        ("RCPT", "550 No such user", "bounced"),
        ("RCPT", "550 #5.1.1 Address rejected", "bounced"),
        ("RCPT", "550 5.1.100 no", "blocked"),
        ("RCPT", "552 5.2.2 Mailbox full", "failed"),
        ("RCPT", "550 5.7.1 Relaying denied", "blocked"),
        ("RCPT", "450 4.1.1 Unverified", "deferred"),
        ("RCPT", "530 5.7.0 Authentication required", "blocked"),
        ("RCPT", "550 5.1.8 Sender's domain not found", "blocked"),
        ("RCPT", "550 5.1.1 <sender@relay.example>: User unknown in relay recipient table", "bounced"),
        ("RCPT", "550 5.1.1 Sender address rejected: User unknown", "blocked"),
        ("RCPT", "550 Requested action not taken: mailbox unavailable", "blocked"),
        ("RCPT", "454 4.7.1 Relay access denied", "deferred"),
        ("DATA", "454 Throttling failure: Maximum sending rate exceeded", "deferred"),
        ("DATA", "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:SubmissionQuotaExceeded", "blocked"),
        ("DATA", "554 5.2.2 mailbox full; STOREDRV.Submission.Exception", "our_fault"),
        ("DATA", "554 5.2.0 STOREDRV.Submission.Exception:QuotaExceededException; Failed", "our_fault"),
        ("DATA", "554 5.2.2 mailbox full; STOREDRV.Deliver.Exception:QuotaExceededException", "failed"),
        ("RCPT", "550 5.2.1 The user you are trying to contact is receiving mail at a rate that", "deferred"),
        ("RCPT", "550 5.2.1 The email account that you tried to reach is disabled", "bounced"),
        ("RCPT", "550 5.2.121 Recipient's per hour message receive limit from specific sender", "deferred"),
        ("DATA", "552 5.3.4 Message too big", "failed"),
        ("DATA", "550 No", "blocked"),
        ("DATA", "554 5.7.1 Spam", "blocked"),
        ("DATA", "451 Later", "deferred"),
        ("DATA", "-1 Malformed", "unconfirmed"),
        ("MAIL", "550 5.1.1 Unknown sender", "our_fault"),
        ("MAIL", "421 Too many messages", "deferred"),
        ("connect", "535 5.7.8 Bad login", "our_fault"),
        ("connect", "454 4.7.0 TLS not available", "our_fault"),
        ("connect", "421 Busy", "deferred"),
    ],
)
def test_what_a_reply_means(step, reply, outcome):
    code, text = reply.split(" ", 1)
    assert judge(step, int(code), text) == outcome


@pytest.mark.parametrize(
    ("tries", "seconds"),
    [
        ("a:deferred b:deferred c:bounced d:failed", None),
        ("a:our_fault", 60),
        ("a:deferred a:our_fault b:deferred c:our_fault", 240),
        ("a:unconfirmed", None),
        ("a:unconfirmed b:bounced c:unconfirmed", None),
        ("a:unconfirmed b:unconfirmed", 60),
        ("a:blocked a:blocked b:blocked", None),
        ("a:blocked b:blocked c:blocked d:blocked", 120),
        ("a:deferred b:deferred d:bounced c:deferred", 60),
        ("a:failed b:failed c:failed", 60),
        ("a:bounced b:bounced c:bounced", None),
    ],
)
def test_which_failures_hold_all_mail(tries, seconds):
    replies = {"deferred": "451 Later", "blocked": "550 No", "failed": "552 Full", "bounced": "550 5.1.1 Who"}
    pairs = [each.split(":") for each in tries.split()]
    hold = find_hold([Try(0, who, None, outcome, replies.get(outcome, "Silence")) for who, outcome in pairs])
    assert (hold and hold.delay.total_seconds()) == seconds


def test_refusals_are_the_same_whatever_they_quote():
    assert gist("550 5.7.1 <a@b.c>: Access denied x1-2.3 (at RCPT)") == gist(
        "550 5.7.1 Access denied 7f (at RCPT)"
    )
    assert len({gist(reply) for reply in ("550 No", "550 Spam", "554 No", "550 5.7.1 No")}) == 4
    assert gist("Connection refused (at connect)") is gist("250 OK") is None


@pytest.mark.parametrize(
    ("reply", "ours", "throttling"),
    [
        ("550 5.7.1 Unable to relay", True, False),
        ("554 5.7.1 Client host [192.0.2.1] blocked", True, False),
        ("550 The from address does not match a verified Sender Identity", True, False),
        ("454 Throttling failure: Daily message quota exceeded", True, False),
        ("421 4.7.0 Too many messages, slow down", False, True),
        ("421 4.4.5 Server busy, try again later", False, False),
        ("554 5.2.252 SendAsDenied; a@b.example not allowed to send as c@d.example", True, False),
        ("432 4.3.2 Concurrent connections limit exceeded", False, True),
        ("450 4.2.1 The user is receiving mail too quickly", False, False),
        ("450 <throttle@sender.example> is greylisted", False, False),
    ],
)
def test_what_a_reply_says_about_us(reply, ours, throttling):
    assert (names_our_side(reply), is_throttling(reply)) == (ours, throttling)


@pytest.mark.parametrize(
    ("reply", "id"),
    [
        ("250 Ok 0100018b2c3d-4e5f-000000", "0100018b2c3d-4e5f-000000"),
        ("250 2.0.0 Ok: queued as ABCDEF", "ABCDEF"),
        ("250 OK id=1rXyZ-000Ab-2C", "1rXyZ-000Ab-2C"),
        ("250 2.0.0 OK  1700000000 a1-20020a17.12 - gsmtp", "a1-20020a17.12"),
        ("250 2.6.0 <1a@site.test> [InternalId=4242, Hostname=mx1.test] Queued mail for delivery", "4242"),
        ("250 2.0.0 Great success", None),
        ("550 Refused, id=1rXyZ", None),
    ],
)
def test_the_providers_id(reply, id):
    assert provider_id(reply) == id


def test_the_greeting_is_never_a_bare_name():
    assert full_host_name("web", "bücher.example") == "xn--bcher-kva.example"
    assert [full_host_name(host, "localhost") for host in ("localhost", "192.0.2.1", "::1")] == [
        "[127.0.0.1]",
        "[192.0.2.1]",
        "[IPv6:::1]",
    ]


def test_the_delay_doubles_up_to_a_quarter_of_an_hour():
    assert [back_off(n) / timedelta(minutes=1) for n in (1, 2, 3, 4, 5, 9999)] == [1, 2, 4, 8, 15, 15]


@pytest.mark.parametrize(
    ("url", "server"),
    [
        ("smtp://mail.example.com", ("mail.example.com", 587, False, True, None, None)),
        (" SMTP://LocalHost/ ", ("localhost", 25, False, None, None, None)),
        ("smtp://[::1]:2525?starttls=required", ("::1", 2525, False, True, None, None)),
        ("smtp://relay:25?starttls=OFF", ("relay", 25, False, False, None, None)),
        ("smtps://a%40b.c:p%2F+%25@host", ("host", 465, True, False, "a@b.c", "p/+%")),
        ("smtp://host:465", ("host", 465, True, False, None, None)),
        ("smtp://a@b.c:p@ss@host:2", ("host", 2, False, True, "a@b.c", "p@ss")),
    ],
)
def test_smtp_urls(url, server):
    assert SmtpServer.parse(url) == SmtpServer(*server)


@pytest.mark.parametrize(
    "url",
    ["u:hunter@h", "http://u:hunter@h", "smtp://u:hunter/2@h", "smtp://u:1#hunter@h", "smtp://u:1?hunter@h"],
)
def test_a_bad_smtp_url_gets_the_fix_and_keeps_its_password(url):
    with pytest.raises(ValueError, match="percent-encode") as error:
        SmtpServer.parse(url)
    assert "hunter" not in str(error.value)


def test_addresses():
    assert Mailbox.parse(' "Ada, L." <ada@straße.de> ') == Mailbox("Ada, L.", "ada@xn--strae-oqa.de")
    for bad in ("ada", "a@b, c@d", "a@b\r\nRCPT TO:<c@d>", "<a@b", "a@b> SIZE=1", "a@ü..de"):
        with pytest.raises(ValueError, match="not a mail address"):
            Mailbox.parse(bad)


def test_money_and_durations():
    assert [money(12050, "EUR"), money(12050, "JPY"), money(12050, "KWD")] == [
        "€120.50",
        "¥12,050",
        "KWD12.050",
    ]
    assert [duration(minutes) for minutes in (0, 45, 60, 90)] == ["0 min", "45 min", "1 h", "1 h 30 min"]
