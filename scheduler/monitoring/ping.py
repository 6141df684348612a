"""Tells a hosted dead man's switch that the scheduler is alive."""

import asyncio
import re
from datetime import datetime
from functools import partial
from urllib.parse import urlsplit

import sqlalchemy as sa

from ..clock import Clock
from ..database import Database, is_outage, micros
from ..engine.containment import Invocation
from ..engine.naming import digest
from ..engine.services import Post
from ..errors import InvalidArgument
from ..log import log
from ..secrecy import keep_address_secret
from ..sentry_scope import own_scope
from ..shift import Shift
from ..store.cluster import duties
from ..store.tables import LAST_BEAT
from .verdict import MAX_HEARTBEAT_AGE

TIMEOUT = 10.0
"""Real seconds."""
INTERVAL = 15.0
"""Seconds between looks for a heartbeat that another program has written."""

_IGNORED = re.compile(r"OK \(([a-z ]{1,40})\)")
"""healthchecks.io's answer, with status 200, to a ping that it drops: `not found` or `rate limited`."""


class Pinger:
    """One ping for each heartbeat: from the process that wrote it, or if that lacks the URL, the leader."""

    def __init__(self, database: Database, clock: Clock, url: str) -> None:
        check_url(url)
        keep_address_secret(url)
        self._database, self._clock, self.url = database, clock, url
        self._duty = f"ping {digest(url)}"
        self.post = Post(self.serve, [self._duty])

    def answer_for(self, connection: sa.Connection, beat: datetime) -> None:
        duties.keep_state(connection, self._duty, micros(beat))

    async def send(self) -> None:
        if failure := await ping(self.url):
            # The heartbeat itself is written, and the service raises its own alarm.
            log.warning("ping.failed", error=failure)

    async def serve(self, shift: Shift) -> None:
        while not shift.ending:
            try:
                async with self._database.read() as connection:
                    beat = await connection.run_sync(self._unanswered)
                if beat:
                    await self._database.transact(partial(self.answer_for, beat=beat))
                    await self.send()
            except Exception as error:
                if not is_outage(error):
                    raise
            await shift.rest(INTERVAL)

    def _unanswered(self, connection: sa.Connection) -> datetime | None:
        beat: datetime | None = connection.scalar(sa.select(LAST_BEAT))
        answered = duties.state_of(connection, self._duty)
        if not beat or abs(self._clock.now() - beat) > MAX_HEARTBEAT_AGE or answered == micros(beat):
            return None
        # The answer may be to a heartbeat that came between the two reads.
        return beat if beat == connection.scalar(sa.select(LAST_BEAT)) else None


def check_url(url: str) -> None:
    """The refusal leaves the address out, since whoever has it can silence the alarm."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (ValueError, TypeError, AttributeError):
        usable = False
    if not usable or parts.username or len(url.split()) > 1:
        raise InvalidArgument(
            "ping_url", "ping_url cannot be read: use a whole address without a login, as in https://host/id"
        )


async def ping(url: str) -> str | None:
    """Why it failed, if it did."""
    try:
        # A socket's timeout would bound neither a DNS look-up nor a server that drips bytes.
        async with asyncio.timeout(TIMEOUT):
            with own_scope():
                await Invocation().make(partial(_request, url), is_async=False)
    except TimeoutError:
        return f"no answer within {TIMEOUT:g} s"
    except Exception as error:
        return str(error) if isinstance(error, OSError) else type(error).__name__
    return None


def _request(url: str) -> None:
    from urllib.request import Request, urlopen

    # Some services turn away urllib's own user agent.
    with urlopen(Request(url, headers={"User-Agent": "everytick"}), timeout=TIMEOUT) as response:
        if ignored := _IGNORED.match(response.read(64).decode("latin-1")):
            raise ConnectionError(f"the service ignored the ping: {ignored[1]}")
