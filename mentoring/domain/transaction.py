"""What every action is handed: a connection, the time, and who is acting."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, TypeVar

import sqlalchemy as sa
from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.domain.fields import Id, Input, Record
from mentoring.domain.refusals import Forbidden, NotFound
from mentoring.mail import Outbox
from mentoring.settings import Settings
from scheduler import Scheduler

R = TypeVar("R", bound=Record)

OWNER_COLUMNS = ("user_id", "mentor_id", "mentee_id")


@dataclass(frozen=True)
class Actor:
    """A member, or with no user id the admin, who may act for anyone. Jobs act as the admin."""

    user_id: int | None

    @property
    def is_admin(self) -> bool:
        return self.user_id is None

    @property
    def member_id(self) -> int:
        if self.user_id is None:
            raise Forbidden("the admin token is no member's; send the token of a member's sign-in")
        return self.user_id

    def must_be(self, user_id: int | None, who: str) -> None:
        if not self.is_admin and self.user_id != user_id:
            raise Forbidden(f"only {who} may do this").plainly(f"Only {who} can do this.")


ADMIN = Actor(None)


class Page(Input):
    """A part of a listing, in the order of ids."""

    after: Id | None = Field(None, description="The last id of the page before.")
    limit: Annotated[int, Field(ge=1, le=200)] = 100


def owned_by(table: sa.Table, user_id: int | None) -> sa.ColumnElement[bool]:
    """The rows that name this user, or for None all rows. A user's own row names them by its id."""
    if user_id is None:
        return sa.true()
    owners = [table.c[name] for name in OWNER_COLUMNS if name in table.c] or [table.c.id]
    return sa.or_(*(column == user_id for column in owners))


def own_status(table: sa.Table) -> sa.ColumnElement[str]:
    """The status, as an expression: the column would draw SQLite from one user's index to everyone's."""
    return table.c.status.concat("")


@dataclass(frozen=True)
class Transaction:
    """Rows are found through `get` and `page`, which show a member their own and nobody else's."""

    connection: AsyncConnection
    now: datetime
    actor: Actor
    outbox: Outbox
    settings: Settings
    scheduler: Scheduler
    via: str | None = None
    """The way in of an operator whose action is being logged."""
    addressed: set[int] = field(default_factory=set)
    """The members for whom it has had news of a booking, whether or not mail reaches them."""

    async def get(self, model: type[R], table: sa.Table, id: int, *, lock: bool = False) -> R:
        """With `lock`, whoever else locks the row waits for this transaction, and then sees its changes."""
        query = table.select().where(table.c.id == id, owned_by(table, self.actor.user_id))
        row = (await self.connection.execute(locked(query) if lock else query)).first()
        if row is None:
            noun = table.name[:-1].replace("_", " ")
            raise NotFound(f"there is no {noun} {id}").plainly(
                f"That {noun.replace('user', 'member')} could not be found."
            )
        return model.model_validate(row)

    async def page(self, model: type[R], table: sa.Table, page: Page) -> list[R]:
        """Each further field of the page filters on the column of its name, and `user_id` on any owner."""
        filters = page.model_dump(exclude={"after", "limit"}, exclude_none=True)
        owners = {filters.pop("user_id", None), self.actor.user_id} - {None}
        query = table.select().where(table.c.id > (page.after or 0), *(owned_by(table, id) for id in owners))
        if owners and "status" in filters:
            query = query.where(own_status(table) == filters.pop("status"))
        return await self.all(model, query.filter_by(**filters).order_by(table.c.id).limit(page.limit))

    async def all(self, model: type[R], statement: sa.Executable) -> list[R]:
        return [model.model_validate(row) for row in await self.connection.execute(statement)]

    async def insert(self, model: type[R], table: sa.Table, **values: Any) -> R:
        return (await self.all(model, table.insert().values(values).returning(table)))[0]

    async def update(self, model: type[R], table: sa.Table, id: int, **values: Any) -> R:
        statement = table.update().where(table.c.id == id).values(values)
        return (await self.all(model, statement.returning(table)))[0]


def locked(query: sa.Select[Any]) -> sa.Select[Any]:
    """Lock the rows on PostgreSQL, but not against foreign keys. On SQLite a writer is alone anyway."""
    return query.with_for_update(key_share=True, of=query.selected_columns[0].table)
