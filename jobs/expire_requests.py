"""Expires the requests that no mentor has answered in time, and tells their mentees."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row

from mentoring.context import Context
from mentoring.domain.requests import Request, close
from mentoring.domain.tables import requests
from mentoring.domain.transaction import Transaction
from mentoring.transactions import sweep
from scheduler import Run, job
from scheduler.builtin import WAITING

PATIENCE = timedelta(hours=48)


def is_stale(request: Request, now: datetime) -> bool:
    return request.status == "pending" and (now - request.created_at > PATIENCE or request.starts_at <= now)


@job("expire-requests", "10 * * * *", idempotent=True)
async def expire_requests(run: Run[Context]) -> dict[str, object]:
    now = run.context.clock.now()
    if await run.scheduler.date_in_doubt():
        return {"expired": 0, **WAITING}
    old = (requests.c.created_at < now - PATIENCE) | (requests.c.starts_at <= now)
    return {"expired": await sweep(run, requests.select().where(requests.c.status == "pending", old), expire)}


async def expire(tx: Transaction, row: Row[Any]) -> bool:
    request = Request.model_validate(row)
    if stale := is_stale(request, tx.now):
        await close(tx, request, "expired", owed_since=min(request.created_at + PATIENCE, request.starts_at))
    return stale
