"""What one channel has heard of each incident, and the messages that tell it the rest."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from ..channels import Alert, Apprise, Channel, Sentry, Webhook
from ..clock import Clock
from ..engine.naming import digest, texts_of
from ..errors import describe_error
from ..log import log
from ..records import Row
from ..store.cluster.incidents import Incident

SEND_TIMEOUT = 5.0
"""Real seconds for a channel to take a message."""
SPACING, LONGEST_SPACING = 60, 3600
"""Seconds between two messages to a channel. Each failure in a row doubles it."""
MEMORY = timedelta(days=1)
"""An incident is forgotten so long after its end, told or not."""
ALSO_REMEMBERED = 500
"""Of the incidents that are forgotten, so that a clock which is set back has none told again."""
DATABASE = {"database", "database-unwritable"}

_NEW_CHANNELS = "new channels"
"""Its state is what a channel without a record of its own counts as having heard."""


class Teller:
    def __init__(self, clock: Clock, channel: Channel) -> None:
        self._clock, self._channel = clock, channel
        self._next_turn, self._failures = float("-inf"), 0
        self.told: dict[str, str] = {}
        """By incident: `nothing`, `started`, `critical` or `ended`."""
        self.unsaved = False

    def recall(self, duty: str, duties: Mapping[str, Row], known: Sequence[Incident]) -> None:
        """A new channel hears of what stands, and not of what is over."""
        if not self.unsaved:
            states = {name: row.state for name, row in duties.items() if row.state is not None}
            over = {each.id: "ended" for each in known if each.ended_at}
            self.told = states.get(duty, over | states.get(_NEW_CHANNELS, {}))
            self.unsaved = duty not in states

    @property
    def begun(self) -> list[str]:
        """The incidents of which it has heard the start and not the end."""
        return [incident for incident, heard in self.told.items() if heard in ("started", "critical")]

    async def tell(self, known: Sequence[Incident]) -> None:
        owed = [each for each in known if _owed(each, self.told)]
        pressing = not self._failures and any(each.key in DATABASE and not each.ended_at for each in owed)
        if not owed or (self._clock.monotonic() < self._next_turn and not pressing):
            return
        try:
            async with asyncio.timeout(SEND_TIMEOUT):
                await self._channel.send([alert for each in owed for alert in _owed(each, self.told)])
        except (Exception, SystemExit) as error:
            self._failures += 1
            log.warning(
                "alert.not_delivered", channel=type(self._channel).__name__, error=describe_error(error)
            )
        else:
            kept = {each.id for each in known}.union([*self.told][-ALSO_REMEMBERED:])
            self.told = {incident: heard for incident, heard in self.told.items() if incident in kept}
            self.told |= {each.id: _stage(each) for each in owed}
            self._failures, self.unsaved = 0, True
            if all(map(is_notice, owed)):
                return
        doublings = max(self._failures - 1, 0)
        self._next_turn = self._clock.monotonic() + min(SPACING * 2**doublings, LONGEST_SPACING)


def channel_name(channel: Channel) -> str:
    """The same in every process that sends to the same place."""
    if isinstance(channel, Webhook):
        address = [channel._url]
    elif isinstance(channel, Apprise):
        address = [*channel._services.urls()]
    elif isinstance(channel, Sentry):
        address = [str(channel._client.dsn)]
    else:
        address = texts_of(channel)
    return f"{type(channel).__name__} {digest(*address)}"


def waiting_channels(incident: Incident, duties: Mapping[str, Row], now: datetime) -> list[str]:
    """The kinds of channel that a live process has, and that have yet to hear the latest of it."""
    return [
        name.split()[1]
        for name, duty in sorted(duties.items())
        if name.startswith("channel ") and duty.process and duty.state is not None
        if incident.key not in DATABASE or incident.duty == name or incident.id in duty.state
        if is_recent(incident, now) and _owed(incident, duty.state)
    ]


def is_recent(incident: Incident, now: datetime) -> bool:
    return abs((incident.ended_at or now) - now) < MEMORY


def is_notice(incident: Incident) -> bool:
    return incident.key.startswith("outage:")


def _stage(incident: Incident) -> str:
    return "ended" if incident.ended_at else "critical" if incident.critical else "started"


def _owed(incident: Incident, told: Mapping[str, str]) -> list[Alert]:
    heard = told.get(incident.id, "nothing")
    if heard == "ended":
        return []
    starts = not is_notice(incident) and (heard == "nothing" or (heard == "started" and incident.critical))
    events = ((False, starts), (True, incident.ended_at))
    return [Alert(incident.problem, ended=ended) for ended, due in events if due]
