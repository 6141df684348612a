"""Where the SMTP server is, and how to reach it."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

_FORM = (
    "write smtp://user:password@host:587 or smtps://user:password@host:465, "
    "and percent-encode any / ? # or % in the user and password"
)
_STARTTLS = {"starttls=required": True, "starttls=true": True, "starttls=off": False, "starttls=false": False}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def full_host_name(*candidates: str) -> str:
    """The first that will do for a greeting, where servers refuse a bare name such as a container's."""
    literals = []
    for host in candidates:
        try:
            address = ip_address(host)
        except ValueError:
            if "." in host.strip("."):
                return host.strip(".").encode("idna").decode()
        else:
            literals.append(f"[IPv6:{address}]" if address.version == 6 else f"[{address}]")
    return next(iter(literals), "[127.0.0.1]")


@dataclass(frozen=True)
class SmtpServer:
    host: str
    port: int
    implicit_tls: bool
    starttls: bool | None
    """None uses it if the server offers it."""
    username: str | None
    password: str | None = field(repr=False)

    @staticmethod
    def parse(url: str) -> "SmtpServer":
        """Its errors quote no part of the URL: in a malformed one, any part may be the password."""
        try:
            parts = urlsplit(url.strip())
            host, port = parts.hostname, parts.port
        except ValueError:
            raise ValueError(f"the SMTP URL's host or port cannot be read: {_FORM}") from None
        if parts.scheme not in ("smtp", "smtps") or not host or parts.path.strip("/") or parts.fragment:
            raise ValueError(f"the SMTP URL cannot be read: {_FORM}")
        implicit_tls, local = parts.scheme == "smtps" or port == 465, is_loopback(host)
        if parts.query and parts.query.lower() not in _STARTTLS:
            raise ValueError(f"the SMTP URL's only options are ?starttls=off and ?starttls=required; {_FORM}")
        return SmtpServer(
            host,
            port or (465 if implicit_tls else 25 if local else 587),
            implicit_tls,
            False if implicit_tls else _STARTTLS.get(parts.query.lower(), None if local else True),
            unquote(parts.username) if parts.username else None,
            unquote(parts.password) if parts.password else None,
        )

    @property
    def loopback(self) -> bool:
        return is_loopback(self.host)
