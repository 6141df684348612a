"""How a host says whose its stored schedules are."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Owner:
    name: str
    detail: str = ""
    """Such as an address."""
    purpose: str = ""
    """What this schedule does for them."""
    path: str | None = None
    """Their page in one of the host's sections."""
    stopped: str = ""
    """A word such as "Unsubscribed" if they have stopped it themselves. An operator then cannot resume it."""


class Owners(Protocol):
    async def of(self, keys: Sequence[str], /) -> Mapping[str, Owner]:
        """By key, for one page of schedules. Those that are nobody's are left out."""

    async def search(self, text: str, /) -> Collection[str] | None:
        """The keys that the text means, or None to have it looked for in keys, arguments and results."""
