"""What became of the mail that a report's runs queued."""

from collections.abc import Sequence

import sqlalchemy as sa

from mentoring.domain.transaction import Transaction
from mentoring.mail import Status
from mentoring.mail.tables import messages
from scheduler import RunRecord

LOST: dict[str | None, str] = {
    Status.DROPPED: "Its mail was dropped",
    Status.FAILED: "Its mail could not be delivered",
    Status.BOUNCED: "Its mail bounced",
}

_m = messages.c


async def mail_of(tx: Transaction, key: str, runs: Sequence[RunRecord]) -> dict[int, str]:
    """The status of each run's mail, by the run's id. A run that queued none is left out."""
    mailing = [run for run in runs if run.metrics.get("reports") == 1]
    if not mailing:
        return {}
    query = sa.select(_m.key, _m.status).where(_m.topic == key, _m.key.startswith(f"{key}:"))
    # `+ 0` keeps the database on the topic's index, rather than going back through all mail.
    mails = (await tx.connection.execute(query.order_by((_m.id + 0).desc()).limit(len(runs)))).all()
    found = {}
    for run in mailing:
        # A mail's key has its tick, which for a manual run is the last one before it.
        if earlier := [tuple(mail) for mail in mails if mail.key < f"{key}:{run.tick.isoformat()}~"]:
            found[run.id] = max(earlier)[1]
    return found
