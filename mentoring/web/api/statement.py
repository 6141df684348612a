"""The month's statement, as a download."""

from starlette.responses import StreamingResponse

from mentoring.domain.money.statement import Statement, as_csv
from mentoring.web.api.authentication import Caller


async def download(caller: Caller, asked: Statement) -> StreamingResponse:
    """Give a month's bills and corrections as CSV, in major units. This closes a month that has ended."""
    context = caller.platform.context
    headers = {
        "Content-Disposition": f'attachment; filename="{asked.file_name}"',
        "Cache-Control": "no-store",
    }
    pieces = await as_csv(caller.platform.scheduler, asked, context.clock.now(), "api")
    return StreamingResponse(pieces, headers=headers, media_type="text/csv")
