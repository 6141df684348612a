"""Addresses, as people write them and as SMTP needs them."""

import re
from dataclasses import dataclass

_PART = r'[^\s\x00-\x1f\x7f<>()\[\]\\,;:"@]{1,255}'
_MAILBOX = re.compile(rf"(?:(?P<name>[^<>\r\n]*)<)?(?P<local>{_PART})@(?P<domain>{_PART})(?(name)>)")


def normalize(address: str) -> str:
    """The one spelling under which the log and the flags know an address."""
    return address.strip().lower()


@dataclass(frozen=True)
class Mailbox:
    name: str
    address: str
    """Its domain is ASCII, so only a local part beyond ASCII needs SMTPUTF8."""

    @staticmethod
    def parse(text: str) -> "Mailbox":
        error = ValueError(
            f"{text[:80]!r} is not a mail address: write ada@example.com or Ada <ada@example.com>"
        )
        if not (match := _MAILBOX.fullmatch(text.strip())):
            raise error
        domain = match["domain"]
        if not domain.isascii():
            # Python's own codec knows only IDNA 2003, which would send straße.de's mail to strasse.de.
            import idna

            try:
                domain = idna.encode(domain, uts46=True).decode()
            except UnicodeError:
                raise error from None
        return Mailbox((match["name"] or "").strip(' "'), f"{match['local']}@{domain}")

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]
