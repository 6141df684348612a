import mailbox as mailboxes

import pytest

from mentoring.mail import Maildir, probe
from tests.support.smtp import HANG_UP, STALL

LOGIN = ("ada@site.test", "p/ss:w%rd ü")
ENCODED = "ada%40site.test:p%2Fss%3Aw%25rd%20%C3%BC"
BEFORE_DATA = ["greeting", "EHLO", "STARTTLS", "AUTH", "MAIL", "RCPT"]

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")


def with_login(server, login=ENCODED):
    return server.url.replace("//", f"//{login}@")


@pytest.mark.parametrize("implicit", [False, True])
async def test_mail_goes_over_tls_with_a_login(post, open_mailbox, tls, implicit):
    server = open_mailbox(tls=tls, implicit_tls=implicit, login=LOGIN)
    post.start(post.smtp(with_login(server)))
    assert await post.send("a", "b") == ["sent", "sent"]
    assert [mail.over_tls for mail in server.messages] == [True, True]
    assert server.connections == 1


@pytest.mark.parametrize(
    "fault", ["password", "no login", "certificate", "implicit certificate", "no TLS", "sender"]
)
async def test_our_own_fault_holds_mail_and_blames_no_recipient(post, open_mailbox, tls, monkeypatch, fault):
    server = open_mailbox(
        tls=None if fault == "no TLS" else tls, implicit_tls="implicit" in fault, login=LOGIN
    )
    url = {"password": with_login(server, "ada:hunter"), "no login": server.url}.get(
        fault, with_login(server)
    )
    if "certificate" in fault:
        monkeypatch.delenv("SSL_CERT_FILE")
    if fault == "sender":
        server.always["MAIL"] = "550 Sender not verified"
    post.start(post.smtp(url + "?starttls=required"))
    assert await post.send("a", "b") == ["queued", "queued"]
    assert server.connections <= 1
    (problem,) = (await post.problems()).values()
    assert (problem.key, problem.critical) == ("mail-held", True)
    assert "hunter" not in problem.summary


@pytest.mark.parametrize("action", [HANG_UP, STALL])
@pytest.mark.parametrize("step", [*BEFORE_DATA, "DATA", "content", "kept"])
async def test_a_server_that_stalls_or_hangs_up_never_causes_a_duplicate(
    post, open_mailbox, tls, step, action
):
    server = open_mailbox(tls=tls, login=LOGIN)
    reached = []
    server.script(step, lambda: reached.append(step) or action)
    post.start(post.smtp(with_login(server), timeout=0.5 if action == STALL else 30))
    assert await post.send("ada") == ["queued" if step in BEFORE_DATA else "unconfirmed"]
    assert reached

    await post.kill()
    post.start(post.smtp(with_login(server)))
    await post.send("bob")
    assert await post.after(3600) == ["sent" if step in BEFORE_DATA else "unconfirmed", "sent"]
    assert len(server.to("ada@example.com")) == (step not in ("DATA", "content"))


@pytest.mark.parametrize("goodbye", [HANG_UP, "421 Idle for too long", None])
async def test_a_connection_that_the_server_dropped_costs_no_attempt(post, mailbox, goodbye):
    await post.send("a")
    mailbox.script("MAIL", goodbye) if goodbye else mailbox.hang_up()
    assert await post.send("b") == ["sent", "sent"]
    assert [entry.attempts for entry in await post.entries()] == [1, 1]
    assert mailbox.connections == 2


async def test_the_sender_greets_with_a_full_name_and_ends_with_quit(post, mailbox):
    sender = post.start()
    await post.send("a", "b")
    assert (mailbox.greetings, mailbox.quits) == (["site.test"], 0)
    await post.after(3)
    assert mailbox.quits == 1
    mailbox.script("content", "554 5.6.0 No")
    assert (await post.send("c", "d"))[2:] == ["failed", "sent"]
    post.senders[sender].end()
    await sender
    await probe(post.smtp(greeting="www.site.test"))
    assert mailbox.greetings[-1] == "www.site.test"
    assert mailbox.quits == mailbox.connections == 4


async def test_a_refused_recipient_keeps_the_connection(post, mailbox):
    mailbox.refuse["a@example.com"] = "550 No such user"
    assert await post.send("a", "b") == ["bounced", "sent"]
    assert mailbox.connections == 1


@pytest.mark.parametrize(("smtputf8", "status"), [(True, "sent"), (False, "failed")])
async def test_addresses_beyond_ascii(post, open_mailbox, smtputf8, status):
    server = open_mailbox(smtputf8=smtputf8)
    post.start(post.smtp(server.url))
    assert await post.send("zoë@example.com", "ada@bücher.example", "a b@c") == [status, "sent", "failed"]
    assert server.to("ada@xn--bcher-kva.example")
    assert ["To: zoë@".encode() in mail.raw for mail in server.to("zoë@example.com")] == [True] * smtputf8


async def test_without_smtp_mail_is_captured_and_can_be_released(post, mailbox, tmp_path):
    post.start(Maildir(tmp_path / "Maildir"))
    await post.add("gone", topic="cancelled")
    await post.add("link", secrets={"link": "https://site.test/secret"})
    assert await post.send("ada") == ["captured"] * 3
    assert "ada@example.com" in [mail["To"] for mail in mailboxes.Maildir(tmp_path / "Maildir")]
    assert [entry.sent_at for entry in await post.entries()] == [None] * 3
    assert not await post.problems(local=True)
    assert set(await post.problems(local=False)) == {"mail-captured"}

    await post.kill()
    await post.drop("cancelled")
    assert await post.actions.release("captured") == 1
    assert await post.send() == ["captured", "captured", "sent"]
    assert not await post.problems(local=False)


async def test_a_maildir_that_cannot_be_written_holds_mail(post, tmp_path):
    (tmp_path / "file").touch()
    post.start(Maildir(tmp_path / "file"))
    assert await post.send("ada") == ["queued"]
    assert set(await post.problems()) == {"mail-held"}


async def test_the_probe(post, open_mailbox, tls):
    server = open_mailbox(tls=tls, login=LOGIN)
    assert "535" in (await probe(post.smtp(with_login(server, "a:b")))).text
    smtp = post.smtp(with_login(server))
    assert (await probe(smtp)).ok
    assert not server.messages
    assert (await probe(smtp, outbox=post.outbox, send_to="ada@example.com")).ok
    assert len(server.to("ada@example.com")) == 1
