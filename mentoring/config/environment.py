"""Reads the settings from the environment and from `.env`."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream
from pydantic import ValidationError

from mentoring.config.logs import configure_logging, log
from mentoring.errors import Refusal
from mentoring.settings import PREFIX, Settings

NAMES = [name.upper() for name in Settings.model_fields if name != "crons"]

_LOGIN = re.compile(rf"^[ \t]*(?:export[ \t]+)?({PREFIX}SMTP_(?:USER|PASSWORD))[ \t]*=(.*)", re.I | re.M)
_QUOTED = re.compile(r"""(["'])(.*?)\1(?:\s+#.*)?""")


def configure() -> Settings:
    """How a process starts: load the settings, and set the log up by them."""
    variables = read_variables()
    settings = load_settings(variables)
    configure_logging(settings)
    # Only a warning, because the watchdog and hosting platforms use the prefix too.
    for name in variables:
        if name not in NAMES and not name.startswith("CRON_"):
            log.warning("setting.unknown", advice=f"{PREFIX}{name} is ignored{suggest(name, NAMES)}")
    return settings


def read_variables(file: Path = Path(".env")) -> dict[str, str]:
    """Our variables that have a value, without their prefix. The environment overrides the file."""
    pairs = [*_read_file(file), *os.environ.items()]
    found = {name.upper(): _trimmed(name, value) for name, value in pairs}
    return {name[len(PREFIX) :]: value for name, value in found.items() if name.startswith(PREFIX) and value}


def load_settings(variables: Mapping[str, str]) -> Settings:
    values = {name.lower(): value for name, value in variables.items() if name in NAMES}
    crons = {name[len("CRON_") :]: value for name, value in variables.items() if name.startswith("CRON_")}
    try:
        return Settings.model_validate(values | {"crons": crons})
    except ValidationError as error:
        faults = dict.fromkeys(_explain(fault, values) for fault in error.errors())
        raise Refusal("\n".join(faults)) from None


def suggest(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1, cutoff=0.7)
    return f"; did you mean {PREFIX}{close[0]}?" if close else ""


def _trimmed(name: str, value: str) -> str:
    """A password may start or end with a space."""
    return (
        value.strip("\r\n") if name.upper() == f"{PREFIX}SMTP_PASSWORD" and value.strip() else value.strip()
    )


def _as_typed(file: Path, name: str, text: str) -> str:
    """dotenv would read escapes into a login, cut it at a #, and let a stray quote swallow the next lines."""
    if quoted := _QUOTED.fullmatch(text):
        return re.sub(r'\\(["\\])', r"\1", quoted[2]) if quoted[1] == '"' else quoted[2]
    if re.search(r"(^#\s|\s#)", text):
        raise Refusal(f"{file}: the # in {name.upper()} may start a comment: put the value in single quotes")
    return text


def _read_file(file: Path) -> list[tuple[str, str]]:
    try:
        text = file.read_text(encoding="utf-8-sig") if file.is_file() else ""
    except UnicodeError:
        raise Refusal(f"{file} is not UTF-8: save it again with that encoding") from None
    pairs = [(name, _as_typed(file, name, value.strip())) for name, value in _LOGIN.findall(text)]
    for name, value, (source, line), broken in parse_stream(StringIO(_LOGIN.sub("", text))):
        # Other programs read this file too, each with a syntax of its own.
        if (broken or (name and value is None)) and PREFIX in source.upper().replace("\0", ""):
            line += source[: -len(source.lstrip())].count("\n")
            raise Refusal(f"{file}, line {line}, cannot be read: write NAME=value, and close any quotes")
        if name and value is not None:
            pairs.append((name, value))
    return pairs


def _explain(fault: Mapping[str, Any], values: Mapping[str, str]) -> str:
    if not fault["loc"]:
        return str(fault["ctx"]["error"])
    name = fault["loc"][0]
    field = Settings.model_fields[name]
    value = repr(values[name][:80]) if field.repr else "not valid"
    return f"{PREFIX}{name.upper()} is {value}: use {field.description}"
