"""Delivery over one reused SMTP connection."""

import ssl
import time
from contextlib import suppress

import aiosmtplib

from mentoring.mail.address import Mailbox
from mentoring.mail.transports.delivery import Outcome, Reply
from mentoring.mail.transports.smtp_replies import Stage, judge, judge_silence
from mentoring.mail.transports.smtp_server import SmtpServer, full_host_name

MAX_IDLE = 60
"""Seconds. A firewall may forget an older connection without a word, and finding that out takes a timeout."""

QUIT_TIMEOUT = 2

_TROUBLE = (aiosmtplib.SMTPException, OSError, ValueError)


class Smtp:
    def __init__(
        self, server: SmtpServer, mail_from: str, *, timeout: float = 30, greeting: str | None = None
    ) -> None:
        self._server = server
        self._from = Mailbox.parse(mail_from).address
        self._greeting = greeting or full_host_name(Mailbox.parse(mail_from).domain)
        self._timeout = timeout
        self._client = self._new_client()
        self._used_at = 0.0

    async def offer(self, recipient: str | None) -> Reply | None:
        if time.monotonic() - self._used_at > MAX_IDLE:
            self.close()
        reused = self._client.is_connected
        refusal = await self._offer(recipient)
        if refusal and reused and not self._client.is_connected:
            # Servers drop connections that are idle or have carried enough. That is no failed attempt.
            refusal = await self._offer(recipient)
        self._used_at = time.monotonic()
        return refusal

    async def transmit(self, content: bytes) -> Reply:
        if not self._client.is_connected:
            return Reply(Outcome.DEFERRED, "The server hung up before DATA")
        try:
            # Servers scan a message before they answer, and giving up here leaves it in doubt.
            code, text = await self._client.data(content, timeout=4 * self._timeout)
        except _TROUBLE as error:
            await self._reset(error)
            return _explain("DATA", error)
        return Reply(Outcome.SENT, f"{code} {text}")

    async def quit(self) -> None:
        try:
            with suppress(*_TROUBLE):
                await self._client.quit(timeout=min(QUIT_TIMEOUT, self._timeout))
        finally:
            self.close()

    def close(self) -> None:
        self._client.close()
        self._client = self._new_client()

    async def _offer(self, recipient: str | None) -> Reply | None:
        client = self._client
        stage: Stage = "connect"
        try:
            if not client.is_connected:
                await client.connect()
                # Not left to `connect`, which hangs up on a refused login without a word.
                if self._server.username:
                    await client.login(self._server.username, self._server.password or "")
            stage = "MAIL"
            if client.is_ehlo_or_helo_needed:
                await client.ehlo()
            options = [] if f"{self._from}{recipient}".isascii() else ["SMTPUTF8"]
            if options and not client.supports_extension("smtputf8"):
                outcome = Outcome.FAILED if self._from.isascii() else Outcome.OUR_FAULT
                return Reply(outcome, "The address needs SMTPUTF8, which the server does not offer")
            await client.mail(self._from, options=options, encoding="utf-8")
            stage = "RCPT"
            if recipient:
                await client.rcpt(recipient, encoding="utf-8")
        except _TROUBLE as error:
            await self._reset(error)
            return _explain(stage, error)
        return None

    async def _reset(self, error: Exception) -> None:
        if isinstance(error, aiosmtplib.SMTPRecipientRefused):
            with suppress(*_TROUBLE):
                await self._client.rset()
                return
        if isinstance(error, aiosmtplib.SMTPResponseException) and 400 <= error.code < 600:
            await self.quit()
        else:
            self.close()

    def _new_client(self) -> aiosmtplib.SMTP:
        server = self._server
        return aiosmtplib.SMTP(
            hostname=server.host,
            port=server.port,
            local_hostname=self._greeting,
            use_tls=server.implicit_tls,
            start_tls=server.starttls,
            timeout=self._timeout,
        )


def _explain(stage: Stage, error: Exception) -> Reply:
    if isinstance(error, aiosmtplib.SMTPResponseException):
        return Reply(judge(stage, error.code, error.message), f"{error.code} {error.message} (at {stage})")
    cause = error.__cause__ or error
    bad_tls = isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError)
    # What is no OSError is an impossible host name, or a server that lacks STARTTLS or a login.
    ours = stage == "connect" and (bad_tls or not isinstance(error, OSError))
    return Reply(Outcome.OUR_FAULT if ours else judge_silence(stage), f"{error} (at {stage})")
