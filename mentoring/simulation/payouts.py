"""A job that the platform lacks, so that steps, sleeps and children meet the faults too."""

from datetime import datetime
from itertools import count

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.simulation.hosting import QUARTER
from mentoring.simulation.journal import Journal, Payout
from scheduler import Database, Job, Run, job

_ENTER = sa.text("INSERT INTO payouts VALUES (:tick, :what, :number)")


async def _enter(connection: AsyncConnection, tick: datetime, what: str, number: int) -> None:
    await connection.execute(_ENTER, {"tick": tick.isoformat(), "what": what, "number": number})


class Payouts:
    def __init__(self) -> None:
        self._numbers = count()
        self._pay = job("pay", retries=20)(self._pay_one)
        self.jobs: list[Job] = [job("payout", "0 */3 * * *", retries=20)(self._pay_all), self._pay]

    async def prepare(self, database: Database) -> None:
        async with database.write() as connection:
            await connection.exec_driver_sql("CREATE TABLE payouts (tick text, what text, number integer)")

    async def read(self, database: Database, journal: Journal) -> None:
        async with database.read() as connection:
            for row in await connection.exec_driver_sql("SELECT * FROM payouts"):
                journal.payouts.append(Payout(datetime.fromisoformat(row.tick), row.what, row.number))

    async def _draw(self) -> int:
        return next(self._numbers)

    async def _pay_all(self, run: Run) -> None:
        """Each part is done on a quarter of an hour, which is when faults strike."""
        number = await run.step("draw", self._draw)
        await run.transaction("open", _enter, run.tick, "opening", number)
        await run.sleep("before", QUARTER)
        await run.gather("pay", [self._pay.with_args(run.tick, name, number) for name in "AB"])
        await run.sleep("after", QUARTER)
        await run.transaction("close", _enter, run.tick, "closing", number)

    async def _pay_one(self, run: Run, tick: datetime, name: str, number: int) -> None:
        await run.transaction("pay", _enter, tick, f"payment to {name}", number)
