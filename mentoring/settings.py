"""Every setting, with its default and what counts as a good value."""

import ipaddress
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from mentoring.mail import Mailbox, SmtpServer
from scheduler.database import parse_url

PREFIX = "MENTORING_"


def _url(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0 or len(url.split()) > 1:
            raise ValueError
        return parts.scheme + url[len(parts.scheme) :]

    return AfterValidator(check)


def _read_by(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


def _site(url: str) -> str:
    if set(url) & set("?#@"):
        raise ValueError
    return url.rstrip("/")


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
    shutdown_timeout: Seconds = 30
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

    alert_url: Annotated[str, _url("http", "https")] | None = Field(
        None, repr=False, description="a webhook's address, starting with https://"
    )
    sentry_dsn: Annotated[str, _url("http", "https")] | None = Field(
        None, repr=False, description="the DSN that Sentry shows, as in https://key@host/project"
    )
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
    def _agree(self) -> Self:
        missing = [
            PREFIX + name.upper() for name in ("mail_from", "base_url") if name not in self.model_fields_set
        ]
        if self.smtp_url and missing and not SmtpServer.parse(self.smtp_url).loopback:
            raise ValueError(
                f"{PREFIX}SMTP_URL sends real mail, which needs a real sender and links: "
                f"set {' and '.join(missing)}"
            )
        if self.backup_dir and not self.sqlite_file:
            raise ValueError(
                f"{PREFIX}BACKUP_DIR is for SQLite: unset it, and back PostgreSQL up with pg_dump"
            )
        if self.admin_token and self.admin_token == self.watchdog_token:
            raise ValueError(f"{PREFIX}WATCHDOG_TOKEN is the same as {PREFIX}ADMIN_TOKEN: give it its own")
        return self

    @property
    def sqlite_file(self) -> Path | None:
        url = parse_url(self.database_url)
        return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None
