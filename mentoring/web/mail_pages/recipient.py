"""Answers "I didn't get the email": who has the address, and what stands in the way of their mail."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from mentoring.domain import search
from mentoring.domain.accounts.throttle import refused_links
from mentoring.domain.tables import users
from mentoring.mail import MailLog, moves
from mentoring.mail.address import normalize
from mentoring.web.mail_pages.owed import SHOWN, Finding, Owed
from mentoring.wiring import Platform
from scheduler.dashboard.words import counted


@dataclass(frozen=True)
class Recipient:
    address: str
    member: int | None
    name: str | None
    flagged: list[str]
    """Which of the person's addresses are."""
    findings: list[Finding]
    similar: list[str]
    """Members whom the operator may have meant."""


def address_in(text: str) -> str:
    return normalize(search.address_in(text))


async def explain(platform: Platform, address: str, at: Callable[[datetime], str]) -> Recipient:
    database, similar = platform.context.database, []
    async with database.read() as connection:
        later = await connection.run_sync(moves.later_addresses, address)
        holders = users.select().where(users.c.email.in_([address, *later]))
        user = (await connection.execute(holders.order_by(users.c.email != address, users.c.id))).first()
        present = user.email if user else address
        earlier = await connection.run_sync(moves.earlier_addresses, present)
        findings = [Finding("info", "Changed", f"Whoever had this address now has {new}.") for new in later]
        if earlier and present == address:
            findings.append(Finding("info", "Changed", f"Earlier mail went to {', '.join(earlier)}."))
        for each in dict.fromkeys([address, present, *earlier]):
            for refused in await refused_links(connection, each, platform.context.clock.now()):
                what = f"{counted(refused.count, 'link')} for {each}, the last at {at(refused.last_at)}"
                findings.append(
                    Finding(
                        "warn", "Rate limit", f"Refused, and never mailed: {what}, because {refused.why}."
                    )
                )
        if user is None:
            findings.append(
                Finding("warn", "Unknown", "No member has this address, so it gets no reminders or reports.")
            )
            like = users.c.email.contains(address.partition("@")[0] or address, autoescape=True)
            like |= search.naming(address)
            similar = sorted(await connection.scalars(sa.select(users.c.email).where(like).limit(SHOWN)))
        elif not user.active:
            findings.append(
                Finding("warn", "Deactivated", "This member gets no reminders, reports or sign-in links.")
            )
        else:
            findings += await Owed(connection, platform.scheduler, user, at).findings()
    flags = [
        flag for each in dict.fromkeys([address, present]) for flag in await MailLog(database).flags(each)
    ]
    findings[:0] = [
        Finding("bad", "Flagged", f"Mail to {flag.address} is dropped since {at(flag.since)}: {flag.reason}.")
        for flag in flags
    ]
    member, name = (user.id, user.name) if user else (None, None)
    return Recipient(address, member, name, [flag.address for flag in flags], findings, similar)
