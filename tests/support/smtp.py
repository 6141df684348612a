"""A real SMTP server that keeps what it is sent, and misbehaves on request."""

import asyncio
import email
import email.policy
import inspect
import ssl
import threading
import time
from collections import defaultdict, deque
from contextlib import ExitStack

import pytest
from aiosmtpd.smtp import SMTP, AuthResult

STALL = "stall"
HANG_UP = "hang up"


class Mailbox:
    """Runs in a thread of its own, so it serves a subprocess as well as the test's event loop.

    `script(stage, *actions)` gives the next arrivals at a stage an action each: a reply, STALL, HANG_UP, None
    to carry on, or a function that returns one of these. The stages are greeting, EHLO, STARTTLS, AUTH, MAIL,
    RCPT, DATA, content (received, not yet kept) and kept (not yet acknowledged).
    """

    def __init__(self, *, tls=None, implicit_tls=False, login=None, smtputf8=True):
        self.messages = []
        """Each also has `recipient`, `raw`, `arrived` (monotonic) and `over_tls`."""
        self.connections = 0
        self.greetings = []
        self.quits = 0
        self.refuse = {}
        """The reply to RCPT, by address."""
        self.always = {}
        """The action at a stage whose script has run out."""
        self.port = 0
        self._scripts = defaultdict(deque)
        self._sessions = set()
        self._arrived = threading.Condition()
        self._tls = tls if implicit_tls else None
        self._options = {
            "hostname": "mailbox.test",
            "enable_SMTPUTF8": smtputf8,
            "tls_context": None if implicit_tls else tls,
            "auth_required": bool(login),
            "auth_require_tls": bool(tls) and not implicit_tls,
            "authenticator": lambda *args: AuthResult(
                success=(args[-1].login.decode(), args[-1].password.decode()) == login, handled=False
            ),
        }
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def url(self):
        return f"{'smtps' if self._tls else 'smtp'}://127.0.0.1:{self.port}"

    def to(self, address):
        return [message for message in self.messages if message.recipient == address]

    def wait_for(self, count, timeout=30):
        with self._arrived:
            enough = self._arrived.wait_for(lambda: len(self.messages) >= count, timeout)
        assert enough, f"{len(self.messages)} of {count} mails arrived"
        return self.messages

    async def arrival(self, count, timeout=30):
        return await asyncio.to_thread(self.wait_for, count, timeout)

    def script(self, stage, *actions):
        self._scripts[stage].extend(actions)

    def start(self):
        """Listen, on the same port as before."""
        listen = self._loop.create_server(lambda: _Session(self), "127.0.0.1", self.port, ssl=self._tls)
        self._server = self._run(listen)
        self.port = self._server.sockets[0].getsockname()[1]

    def stop(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self.hang_up()

    def hang_up(self):
        async def close_all():
            handlers = [session._handler_coroutine for session in self._sessions]
            for session in list(self._sessions):
                session.transport.abort()
            await asyncio.gather(*handlers, return_exceptions=True)

        self._run(close_all())

    async def handle_EHLO(self, session, state, envelope, name, responses):
        self.greetings.append(name)
        state.host_name = name
        return responses

    async def handle_QUIT(self, *_):
        self.quits += 1
        return "221 Bye"

    async def handle_RCPT(self, session, _, envelope, address, options):
        if address in self.refuse:
            return self.refuse[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, session, _, envelope):
        if refusal := await self.act("content", session):
            return refusal
        message = email.message_from_bytes(envelope.original_content, policy=email.policy.default)
        (message.recipient,) = envelope.rcpt_tos
        message.raw, message.arrived = envelope.original_content, time.monotonic()
        message.over_tls = session.transport.get_extra_info("ssl_object") is not None
        with self._arrived:
            self.messages.append(message)
            self._arrived.notify_all()
        return await self.act("kept", session) or f"250 2.0.0 Queued as {len(self.messages)}"

    async def act(self, stage, session):
        action = self._scripts[stage].popleft() if self._scripts[stage] else self.always.get(stage)
        action = action() if callable(action) else action
        action = await action if inspect.isawaitable(action) else action
        if action == HANG_UP:
            session.transport.abort()
        if action in (STALL, HANG_UP):
            await asyncio.Event().wait()
        return action

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


def _scripted(stage):
    async def command(self, argument):
        if reply := await self.event_handler.act(stage, self):
            await self.push(reply)
        else:
            await getattr(SMTP, f"smtp_{stage}")(self, argument)

    return command


class _Session(SMTP):
    smtp_EHLO, smtp_STARTTLS, smtp_AUTH = map(_scripted, ["EHLO", "STARTTLS", "AUTH"])
    smtp_MAIL, smtp_RCPT, smtp_DATA = map(_scripted, ["MAIL", "RCPT", "DATA"])

    def __init__(self, mailbox):
        super().__init__(mailbox, loop=mailbox._loop, **mailbox._options)

    async def _handle_client(self):
        self.event_handler.connections += 1
        self.event_handler._sessions.add(self)
        if reply := await self.event_handler.act("greeting", self):
            await self.push(reply)
        await super()._handle_client()

    def connection_lost(self, error):
        self.event_handler._sessions.discard(self)
        super().connection_lost(error)


@pytest.fixture
def open_mailbox():
    """Starts a `Mailbox` with options."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Mailbox(**options))


@pytest.fixture
def mailbox(open_mailbox):
    return open_mailbox()


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's TLS context for 127.0.0.1, from an authority that this process and its children trust."""
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context
