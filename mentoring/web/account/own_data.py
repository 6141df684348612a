"""A member's own data: taking a copy, and erasing it."""

from starlette.responses import Response

from mentoring.domain.privacy import personal_data
from mentoring.transactions import read
from mentoring.web.account.look import look
from mentoring.web.account.visit import Visit


async def export(visit: Visit) -> Response:
    async with read(visit.platform, visit.caller.member) as tx:
        data = await personal_data.export(tx, tx.actor.member_id)
    headers = look().headers | {"Content-Disposition": 'attachment; filename="mentoring-data.json"'}
    return Response(data.model_dump_json(indent=2), headers=headers, media_type="application/json")


async def erase(visit: Visit) -> None:
    async with visit.once("Your account is erased.", "sign-in").acting(visit.caller.member) as tx:
        await personal_data.erase(tx, tx.actor.member_id)
