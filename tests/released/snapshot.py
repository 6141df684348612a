"""All that a platform shows of its data, as JSON."""

import json
from dataclasses import asdict
from datetime import datetime

from mentoring.mail import MailLog

LISTINGS = ("users", "requests", "sessions", "report-schedules", "entries", "actions")
PASSWORD = "correct horse battery"


async def snapshot(platform, api):
    scheduler, log = platform.scheduler, MailLog(platform.context.database)
    mail = await log.entries(limit=1000)
    found = {
        "runs": await scheduler.history(limit=1000),
        "schedules": await scheduler.schedules(),
        "declared": await scheduler.declared(),
        "mail": mail,
        "replies": [reply for entry in mail for reply in await log.attempts(entry.id)],
        "flags": await log.flags(),
        "problems": (await scheduler.health()).problems,
    }
    plain = {name: [asdict(each) for each in rows] for name, rows in found.items()}
    plain["problems"] = [{"key": key} for key in sorted(each["key"] for each in plain["problems"])]
    plain |= {name: (await api.get(f"/api/{name}")).json() for name in LISTINGS}
    return json.loads(json.dumps(plain, default=datetime.isoformat))
