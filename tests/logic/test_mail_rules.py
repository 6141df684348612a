from datetime import timedelta

import pytest

from mentoring.mail import Mailbox, SmtpServer
from mentoring.mail.filters import duration, money
from mentoring.mail.hold import Try, back_off, find_hold
from mentoring.mail.smtp_replies import judge


@pytest.mark.parametrize(
    ("step", "reply", "outcome"),
    [
        *[("RCPT", f"550 5.{code} no", "bounced") for code in ("1.1", "1.2", "1.3", "1.6", "1.10", "2.1")],
        ("RCPT", "550 No such user", "bounced"),
        ("RCPT", "550 #5.1.1 Address rejected", "bounced"),
        ("RCPT", "550 5.1.100 no", "failed"),
        ("RCPT", "552 5.2.2 Mailbox full", "failed"),
        ("RCPT", "550 5.7.1 Relaying denied", "blocked"),
        ("RCPT", "450 4.1.1 Unverified", "deferred"),
        ("RCPT", "530 5.7.0 Authentication required", "our_fault"),
        ("RCPT", "550 5.1.8 Sender's domain not found", "our_fault"),
        ("DATA", "550 No", "failed"),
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
    ],
)
def test_which_failures_hold_all_mail(tries, seconds):
    hold = find_hold([Try(0, *each.split(":"), "reply") for each in tries.split()])
    assert (hold and hold.delay.total_seconds()) == seconds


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
