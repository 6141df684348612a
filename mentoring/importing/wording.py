"""How a message points to an option: as the command spells it, and as the page labels it."""

import re
from enum import StrEnum


class Ask(StrEnum):
    on_page: str

    def __new__(cls, in_command: str, on_page: str) -> "Ask":
        ask = str.__new__(cls, in_command)
        ask._value_, ask.on_page = in_command, on_page
        return ask

    MEMBERS = "use `mentoring import members`", "choose Members under “The file holds”"
    SESSIONS = "use `mentoring import sessions`", "choose Sessions under “The file holds”"
    MAIL = "import with --mail", "choose that under “Mail”"
    UPDATE = "import it with --update", "choose that under “Known members” in the options"
    DATES = (
        "say --dates day-first, month-first or year-first",
        "choose the order under “Dates” in the options",
    )
    DECIMAL = "say --decimal point or --decimal comma", "choose point or comma under “Rates” in the options"
    ROLE = "give such rows one --role", "choose one under “Missing role” in the options"
    TIMEZONE = "say --timezone", "fill in “Missing time zone” in the options"
    CURRENCY = "say --currency", "fill in “Missing currency” in the options"
    ENCODING = "name its --encoding", "fill in “Encoding” in the options"
    SHEET = "choose one with --sheet", "name one under “Sheet” in the options"
    IGNORE = "name it with --ignore", "name it under “Columns to leave out” in the options"


def for_page(message: str) -> str:
    return re.sub("|".join(map(re.escape, Ask)), lambda found: _ON_PAGE[found[0]], message)


_ON_PAGE = {ask.value: ask.on_page for ask in Ask}
