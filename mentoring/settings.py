"""Every setting, with its default and what counts as a good value."""

import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from mentoring.mail import Mailbox, SmtpServer
from mentoring.mail.transports.smtp_server import full_host_name
from scheduler.database import parse_url

PREFIX = "MENTORING_"
_WEB = ("http", "https")


def _checked_url(url: str, schemes: tuple[str, ...]) -> str:
    parts = urlsplit(url)
    if parts.scheme not in schemes or not parts.hostname or parts.port == 0 or len(url.split()) > 1:
        raise ValueError
    return parts.scheme + url[len(parts.scheme) :]


def _url(*schemes: str) -> AfterValidator:
    return AfterValidator(lambda url: _checked_url(url, schemes))


def _read_by(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


def _site(url: str) -> str:
    if set(url) & set("?#@"):
        raise ValueError
    return url.rstrip("/")


def _channel(url: str) -> str:
    """A webhook's address, or one of Apprise's, which need not be a URL: tgram://123:abc/456."""
    if not (match := re.fullmatch(r"([a-zA-Z0-9][a-zA-Z0-9+.-]*)(://\S.*)", url)):
        raise ValueError
    scheme = match[1].lower()
    # httpSMS is a service, and no slip of the finger.
    if scheme != "httpsms" and get_close_matches(scheme, _WEB, cutoff=0.74):
        return _checked_url(url, _WEB)
    return scheme + match[2]


def _host(name: str) -> str:
    with suppress(ValueError):
        return str(ipaddress.ip_address(name.strip("[]")))
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?", name):
        raise ValueError
    return name.lower().encode("idna").decode()


def _proxy(address: str) -> str:
    return address if address == "*" else str(ipaddress.ip_network(address, strict=False))


def _whole(value: Any) -> Any:
    """pydantic would read 1.000, a thousand in much of the world, as 1."""
    return int(value) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Count = Annotated[
    int, BeforeValidator(_whole), Field(ge=1, le=36_500, description="a whole number from 1 to 36500")
]
Seconds = Annotated[float, Field(ge=0, le=86_400, description="a number of seconds from 0 to 86400")]
Secret = Annotated[
    str,
    Field(
        pattern=r"^[!-~]*$",
        repr=False,
        description="ASCII characters without spaces, or leave it unset to have one made",
    ),
]
Login = Annotated[str, Field(pattern=r"^[^\x00\r\n]*$")]
Lowered = BeforeValidator(str.lower)


class Settings(BaseModel):
    """`environment.load_settings` fills this in.

    A field's description is the fix that a bad value is answered with; `repr=False` marks a secret.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    database_url: Annotated[str, _read_by(parse_url)] = Field(
        "sqlite:///data/mentoring.db",
        repr=False,
        description="sqlite:///path/to/file.db or postgresql://user:password@host/name",
    )
    data_dir: Folder = Field(Path("data"), description="a folder's path")
    backup_dir: Folder | None = Field(None, description="a folder's path")
    history_days: Count = 30
    mail_days: Count = 90

    smtp_url: Annotated[str, _read_by(SmtpServer.parse)] | None = Field(
        None,
        repr=False,
        description="smtp://user:password@host:587 or smtps://…, with any / ? # or % in the login "
        "percent-encoded, and no option but ?starttls=off or ?starttls=required",
    )
    smtp_host: Annotated[str, AfterValidator(_host)] | None = Field(
        None,
        repr=False,
        description=f"the host's name alone, as in smtp.example.com, with any port in {PREFIX}SMTP_PORT",
    )
    smtp_port: Annotated[int, BeforeValidator(_whole), Field(ge=1, le=65_535)] | None = Field(
        None, description="a port's number, such as 587 or 465"
    )
    smtp_user: Login | None = Field(None, repr=False, description="one line of text")
    smtp_password: Login | None = Field(None, repr=False, description="one line of text")
    smtp_helo: Annotated[str, AfterValidator(_host)] | None = Field(
        None, description="a full host name, as in mentoring.example.com"
    )
    mail_from: Annotated[str, _read_by(Mailbox.parse)] = Field(
        "Mentoring <mentoring@localhost>", description="one address, as in Mentoring <hello@example.com>"
    )
    mail_interval: Seconds = 0.2
    base_url: Annotated[str, _url("http", "https"), AfterValidator(_site)] = Field(
        "http://localhost:8000", description="the site's address, as in https://mentoring.example.com"
    )
    trusted_proxies: Annotated[
        tuple[Annotated[str, AfterValidator(_proxy)], ...], BeforeValidator(_listed)
    ] = Field(("127.0.0.1", "::1"), description="addresses or networks, as in 10.0.0.5,172.16.0.0/12, or *")

    admin_token: Secret = ""
    watchdog_token: Secret = ""
    secret_key: Secret = ""
    """Signs cookies and links. `open_platform` fills in whichever of these three are empty."""

    crons_enabled: bool = Field(True, description="true or false")
    crons: dict[str, str] = {}
    """What the CRON_<JOB> variables hold, by <JOB>."""
    job_modules: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    concurrency: Count = 3
    shutdown_timeout: Seconds = 25
    lease: float = Field(60, gt=0, le=86_400, description="a number of seconds above 0, up to 86400")
    queue_url: Annotated[str, _url("redis", "rediss")] | None = Field(
        None, repr=False, description="redis://host:6379 or rediss://…"
    )

    sign_up: Annotated[Literal["open", "mentees", "closed"], Lowered] = Field(
        "open", description="open, mentees or closed"
    )
    max_schedules: Count = 20
    min_schedule_interval: Annotated[int, BeforeValidator(_whole)] = Field(
        300, ge=0, le=86_400, description="whole seconds from 0 to 86400"
    )
    max_cron_fields: int = Field(5, ge=5, le=6, description="5, or 6 to allow seconds")

    alert_url: Annotated[str, AfterValidator(_channel)] | None = Field(
        None,
        repr=False,
        description="a webhook's address, starting with https://, or one of Apprise's, as in ntfy://topic",
    )
    ping_url: Annotated[str, _url("http", "https")] | None = Field(
        None, repr=False, description="the address to request, starting with https://"
    )
    sentry_dsn: Annotated[str, _url("http", "https")] | None = Field(
        None, repr=False, description="the DSN that Sentry shows, as in https://key@host/project"
    )
    sentry_crons: bool = Field(False, description="true or false")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lowered] = Field(
        "info", description="debug, info, warning or error"
    )
    log_format: Annotated[Literal["auto", "json", "console"], Lowered] = Field(
        "auto", description="auto, json or console"
    )

    @model_validator(mode="after")
    def _keep_data_together(self) -> Self:
        """Either of the database and the data folder, given alone, places the other."""
        given, values = self.model_fields_set, self.__dict__
        if "database_url" not in given:
            values["database_url"] = f"sqlite:///{self.data_dir / 'mentoring.db'}"
        if "data_dir" not in given:
            values["data_dir"] = self.sqlite_file.parent if self.sqlite_file else self.data_dir.absolute()
        return self

    @model_validator(mode="after")
    def _name_one_smtp_server(self) -> Self:
        url, host, port, user, password = (
            f"{PREFIX}SMTP_{part}" for part in ("URL", "HOST", "PORT", "USER", "PASSWORD")
        )
        if self.smtp_url and (self.smtp_host or self.smtp_port):
            raise ValueError(f"{url} and {host if self.smtp_host else port} are both set: unset one")
        if not (self.smtp_url or self.smtp_host) and (self.smtp_port or self.smtp_user or self.smtp_password):
            raise ValueError(f"the SMTP server's port or login is set, but not its name: set {host}")
        if bool(self.smtp_user) != bool(self.smtp_password):
            raise ValueError(f"the SMTP login is incomplete: set {password if self.smtp_user else user}")
        if self.smtp_url and self.smtp_user and SmtpServer.parse(self.smtp_url).username:
            raise ValueError(f"{url} has a login, and {user} is set too: take the login out of the URL")
        return self

    @model_validator(mode="after")
    def _agree(self) -> Self:
        missing = [
            PREFIX + name.upper() for name in ("mail_from", "base_url") if name not in self.model_fields_set
        ]
        if (server := self.smtp_server) and missing and not server.loopback:
            raise ValueError(
                f"{PREFIX}SMTP_{'URL' if self.smtp_url else 'HOST'} sends real mail, "
                f"which needs a real sender and links: set {' and '.join(missing)}"
            )
        if self.sentry_crons and not self.sentry_dsn:
            raise ValueError(f"{PREFIX}SENTRY_CRONS has nowhere to check in: set {PREFIX}SENTRY_DSN")
        if self.backup_dir and not self.sqlite_file:
            raise ValueError(
                f"{PREFIX}BACKUP_DIR is for SQLite: unset it, and back PostgreSQL up with pg_dump"
            )
        if self.admin_token and self.admin_token == self.watchdog_token:
            raise ValueError(f"{PREFIX}WATCHDOG_TOKEN is the same as {PREFIX}ADMIN_TOKEN: give it its own")
        return self

    @property
    def smtp_server(self) -> SmtpServer | None:
        """However it was set. With none, mail is captured."""
        if self.smtp_host:
            host = f"[{self.smtp_host}]" if ":" in self.smtp_host else self.smtp_host
            server = SmtpServer.parse(f"smtp://{host}:{self.smtp_port or ''}")
        elif self.smtp_url:
            server = SmtpServer.parse(self.smtp_url)
        else:
            return None
        return (
            replace(server, username=self.smtp_user, password=self.smtp_password)
            if self.smtp_user
            else server
        )

    @property
    def smtp_greeting(self) -> str:
        site = urlsplit(self.base_url).hostname or ""
        return self.smtp_helo or full_host_name(site, Mailbox.parse(self.mail_from).domain)

    @property
    def sqlite_file(self) -> Path | None:
        url = parse_url(self.database_url)
        return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None
