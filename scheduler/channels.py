"""Where alerts go besides the log and the dashboard. A channel imports its library only when used."""

import asyncio
import atexit
import copy
import hashlib
import html
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from .errors import describe_error, needs_extra
from .log import carriers_muted
from .problem import Problem
from .run import Run
from .secrecy import keep_address_secret
from .sentry_scope import hide_in_event, own_scope

SEND_TIMEOUT = 5.0
"""Real seconds for a channel to take a message."""
MOST_LISTED = 20
ROOM = 1_500
"""Bytes of problems in a chat message. Discord refuses one of over 2,000 characters."""
_FIELDS = ("key", "summary", "advice", "critical")
_INCIDENT_NAMES = ("dedup", "entity_id", "alias", "entity")
"""What Apprise's plugins call the name that ties an incident's end to its start."""
_ONLY_OPEN = ("betterstack", "spike", "xmatters")
"""Through Apprise, every message to these opens an incident."""
_TEST = Problem("test", "Alerts will arrive here.", "Nothing: somebody asked for this test.")


@dataclass(frozen=True)
class Alert:
    problem: Problem
    ended: bool

    @property
    def label(self) -> str:
        if self.problem == _TEST:
            return "TEST"
        if self.problem.key.startswith("outage:"):
            return "NOTICE"
        return "RESOLVED" if self.ended else "CRITICAL" if self.problem.critical else "PROBLEM"


class Channel(ABC):
    @abstractmethod
    async def send(self, alerts: Sequence[Alert]) -> None:
        """Deliver these, oldest first, as one message. If it raises, they are offered again later."""

    def job_failed(self, run: Run[Any], error: BaseException) -> None:  # noqa: B027
        """Hear of a job's exception, at most once a minute for each job. It must not block."""


class Webhook(Channel):
    """Posts JSON: Slack reads `text`, Discord `content`, and a program `alerts`."""

    def __init__(self, url: str, *, source: str = "Scheduler") -> None:
        with needs_extra("webhook", "A webhook"):
            if not find_spec("httpx"):
                raise ImportError(name="httpx")
        keep_address_secret(url)
        self._url, self._source = url, source

    async def send(self, alerts: Sequence[Alert]) -> None:
        message = f"{_headline(alerts)}: {self._source}\n```\n{_listing(alerts)}\n```"
        body = {
            "text": html.escape(message, quote=False),
            "content": message,
            "allowed_mentions": {"parse": []},
            "alerts": [
                {name: getattr(alert.problem, name) for name in _FIELDS} | {"ended": alert.ended}
                for alert in alerts
            ],
        }
        # In a thread, because the import and the certificates take a tenth of a second.
        client = await asyncio.to_thread(_http_client)
        with carriers_muted(), own_scope():
            async with client, client.stream("POST", self._url, json=body) as response:
                if not response.is_success:
                    raise ConnectionError(f"the webhook answered {response.status_code}")


class Apprise(Channel):
    """Any of Apprise's addresses, such as Telegram's, Teams's, ntfy's or PagerDuty's.

    An incident service gets an incident for each problem, which the problem's end resolves.
    """

    def __init__(self, url: str, *, source: str = "Scheduler") -> None:
        with needs_extra("apprise", "An Apprise address"):
            from apprise import Apprise as Services

        keep_address_secret(url)
        self._gather, self._services, self._source = Services, Services(), source
        with carriers_muted():
            if not self._services.add(url):
                raise ValueError("Apprise cannot read the address: write it as its documentation shows")

    async def send(self, alerts: Sequence[Alert]) -> None:
        with carriers_muted() as said, own_scope():
            sending = (
                asyncio.to_thread(self._notify, *each)
                for service in self._services
                for each in self._messages(service, alerts)
            )
            delivered = all(await asyncio.gather(*sending))
        if not delivered:
            status = re.search(r"error=(\d{3})\b", " ".join(line.getMessage() for line in said))
            why = f": the service answered {status[1]}" if status else ""
            raise ConnectionError(f"Apprise could not deliver the alert{why}")

    def _messages(self, service: Any, alerts: Sequence[Alert]) -> Iterator[tuple[Any, list[Sequence[Alert]]]]:
        """Each is a service, and what it must get in order."""
        options = service.template_args
        if "map" in options.get("action", {}).get("values", ()):
            for key in dict.fromkeys(alert.problem.key for alert in alerts):
                name = hashlib.sha256(f"{self._source} {key}".encode(errors="replace")).hexdigest()[:32]
                yield _for_incident(service, name), [[each] for each in alerts if each.problem.key == key]
        elif service.secure_protocol in _ONLY_OPEN and getattr(service, "mode", None) != "logs":
            if news := [alert for alert in alerts if alert.label != "RESOLVED"]:
                yield service, [news]
        else:
            yield service, [alerts]

    def _notify(self, service: Any, messages: list[Sequence[Alert]]) -> bool:
        return all(
            self._gather(service).notify(
                title=f"{_headline(alerts)}: {self._source}",
                body=_listing(alerts),
                notify_type=_kind(alerts),
                body_format="text",
            )
            for alerts in messages
        )


def _for_incident(service: Any, name: str) -> Any:
    # Opsgenie's plugin closes only what its store remembers. It makes that late; the copies must share it.
    _ = service.store
    one = copy.copy(service)
    one.action = "map"
    for option in _INCIDENT_NAMES:
        if option in service.template_args:
            declared = service.template_args[option]
            field = declared.get("map_to") or declared.get("alias_of") or option
            setattr(one, field, f"{given}/{name}" if (given := getattr(service, field)) else name)
    return one


def _kind(alerts: Sequence[Alert]) -> str:
    """A notice has no start, so as a success it would resolve nothing and reach nobody."""
    labels = {alert.label for alert in alerts} - {"RESOLVED"}
    return "failure" if labels - {"NOTICE"} else "warning" if labels else "success"


class Sentry(Channel):
    """A client of its own, which leaves the host's Sentry set-up alone and sends from a thread.

    With `crons`, each declared job also checks in with a cron monitor of its name.
    """

    def __init__(self, dsn: str, *, crons: bool = False) -> None:
        with needs_extra("sentry", "Sentry"):
            import sentry_sdk

        self.crons, self._new_scope = crons, sentry_sdk.new_scope
        self._client = sentry_sdk.Client(
            dsn,
            default_integrations=False,
            auto_enabling_integrations=False,
            auto_session_tracking=False,
            enable_backpressure_handling=False,
            send_client_reports=False,
            attach_stacktrace=False,
            before_send=hide_in_event,
            # A job's variables may hold sign-in links and members' data.
            data_collection={"stack_frame_variables": False},
        )
        atexit.register(self._client.flush, timeout=1)

    async def send(self, alerts: Sequence[Alert]) -> None:
        for alert in _gravest_first(alerts)[:MOST_LISTED]:
            problem = alert.problem
            self._client.capture_event(
                {
                    "message": f"{alert.label}: {problem.summary}",
                    "level": "info" if alert.ended else "fatal" if problem.critical else "error",
                    "fingerprint": [problem.key, "ended" if alert.ended else "started"],
                    "tags": {"problem": problem.key},
                    "extra": {"advice": problem.advice, "alerts_at_once": len(alerts)},
                }
            )

    def job_failed(self, run: Run[Any], error: BaseException) -> None:
        with self._new_scope() as scope:
            scope.set_client(self._client)
            scope.set_tags({"job": run.job, "schedule": run.schedule})
            scope.set_context("run", {"id": run.id, "tick": run.tick.isoformat(), "attempt": run.attempt})
            scope.capture_exception(error)

    def check_in(self, event: Any) -> None:
        self._client.capture_event(event)


async def send_test(channel: Channel) -> str | None:
    """Why the channel did not take it, if it did not."""
    try:
        async with asyncio.timeout(SEND_TIMEOUT):
            await channel.send([Alert(_TEST, ended=False)])
    except TimeoutError:
        return f"no answer within {SEND_TIMEOUT:g} s"
    except Exception as error:
        return describe_error(error)
    return None


def _http_client() -> Any:
    import httpx

    return httpx.AsyncClient(timeout=None)


def _headline(alerts: Sequence[Alert]) -> str:
    if alerts[0].problem == _TEST:
        return "A test"
    labels = Counter(alert.label for alert in alerts)
    counts = (
        (labels["CRITICAL"] + labels["PROBLEM"], "problem{} started"),
        (labels["RESOLVED"], "problem{} ended"),
        (labels["NOTICE"], "notice{}"),
    )
    return ", ".join(f"{n} {words.format('s' * (n > 1))}" for n, words in counts if n)


def _gravest_first(alerts: Sequence[Alert]) -> list[Alert]:
    """The sort is stable, so one problem's start and end keep their order."""
    critical = {alert.problem.key for alert in alerts if alert.problem.critical}
    return sorted(alerts, key=lambda alert: alert.problem.key not in critical)


def _listing(alerts: Sequence[Alert]) -> str:
    """For a code block, where chat formats nothing. A job's error must neither leave it nor call anyone."""
    lines: list[str] = []
    for alert in _gravest_first(alerts):
        line = f"{alert.label}: {_shortened(alert.problem.summary)}"
        if alert.label != "RESOLVED" and len(alerts) <= 3:
            line += f"\n  What to do: {_shortened(alert.problem.advice)}"
        line = re.sub(r"@(?=everyone|here|channel)", "@\u200b", line.replace("`", "'"), flags=re.IGNORECASE)
        if lines and len("\n".join([*lines, line]).encode()) > ROOM:
            return "\n".join([*lines, f"… and {len(alerts) - len(lines)} more: see the dashboard."])
        lines.append(line)
    return "\n".join(lines)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 300 else f"{text[:299]}…"
