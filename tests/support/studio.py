"""An app with typed jobs, flow control, steps and children, for the dashboard and the command line."""

import enum
from datetime import timedelta
from decimal import Decimal

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from scheduler import Run, Scheduler, job
from scheduler.dashboard import Dashboard
from tests.support.dashboard import TOKEN


class Plan(enum.Enum):
    FREE = "free"
    PAID = "paid"


class Studio:
    """`resize` takes ten seconds and fails for the files in `broken`. No process serves `render`."""

    def __init__(self, database, clock):
        self.broken, self.welcomed = set(), []

        @job("welcome")
        async def welcome(
            user: int,
            price: Decimal = Decimal(0),
            plan: Plan = Plan.FREE,
            trial: timedelta = timedelta(days=7),
        ):
            self.welcomed.append((user, price, plan, trial))

        @job("resize", limit=1, queue="images")
        async def resize(file: str):
            await clock.sleep(10)
            if file in self.broken:
                raise ValueError(f"{file} is damaged")

        async def create():
            await clock.sleep(2)
            return {"album": "Summer"}

        @job("publish", idempotent=True, timeout=None)
        async def publish(run: Run, files: list[str]):
            await run.step("create", create)
            await run.sleep("cool off", timedelta(hours=1))
            await run.gather("resize", [resize.with_args(file) for file in files])

        @job("export", "10 * * * *", idempotent=True)
        async def export(run):
            await clock.sleep(60)

        @job("render", queue="video")
        async def render():
            await clock.sleep(1)

        jobs = [welcome, resize, publish, export, render]
        self.scheduler = Scheduler(database, jobs, clock=clock, queues={"images": 2, "video": 0})
        self.app = Starlette(routes=[Mount("/scheduler", Dashboard(self.scheduler, TOKEN))])


@pytest.fixture
async def studio(database, clock):
    studio = Studio(database, clock)
    async with studio.scheduler:
        yield studio
