"""The secrets in mailed links and of sign-ins. Only their hashes are stored."""

from datetime import datetime, timedelta
from hashlib import sha256
from secrets import token_urlsafe
from typing import Literal

import sqlalchemy as sa

from mentoring.domain.fields import Record
from mentoring.domain.tables import tokens
from mentoring.domain.transaction import Transaction

Kind = Literal[
    "magic_link", "email_verification", "password_reset", "address_change", "address_undo", "sign_in"
]
"""An `address_change` is a verification that works only for the member, signed in."""

LIFETIMES: dict[Kind, timedelta] = {
    "magic_link": timedelta(minutes=15),
    "email_verification": timedelta(hours=24),
    "password_reset": timedelta(hours=1),
    "address_change": timedelta(hours=24),
    "address_undo": timedelta(days=7),
    "sign_in": timedelta(days=30),
}
LIVE = (tokens.c.hash == sa.bindparam("digest")) & (tokens.c.expires_at > sa.bindparam("now"))
_UNDOES = tokens.c.kind == "address_undo"


class Token(Record):
    id: int
    kind: Kind
    user_id: int | None
    """None for someone who is signing up."""
    email: str | None
    """Where a link was sent."""
    expires_at: datetime

    @property
    def address(self) -> str:
        """Of a link."""
        assert self.email is not None
        return self.email


def digest(secret: str) -> str:
    """A token has 256 random bits, so it needs neither a salt nor a slow hash."""
    return sha256(secret.encode(errors="replace")).hexdigest()


async def issue(
    tx: Transaction,
    kind: Kind,
    user_id: int | None,
    email: str | None = None,
    *,
    lasts: timedelta | None = None,
    secret: str | None = None,
) -> tuple[str, Token]:
    """The secret, which cannot be had again, and its row."""
    secret = secret or token_urlsafe(32)
    expires_at = tx.now + (lasts or LIFETIMES[kind])
    values = {"kind": kind, "user_id": user_id, "email": email, "expires_at": expires_at}
    return secret, await tx.insert(Token, tokens, hash=digest(secret), **values)


def live(tx: Transaction, secret: str) -> dict[str, object]:
    """The parameters of `LIVE`."""
    return {"digest": digest(secret), "now": tx.now}


async def find(tx: Transaction, secret: str) -> Token | None:
    row = (await tx.connection.execute(tokens.select().where(LIVE), live(tx, secret))).first()
    return Token.model_validate(row) if row else None


async def spend(tx: Transaction, secret: str) -> bool:
    """True for exactly one of those who try."""
    return bool((await tx.connection.execute(tokens.delete().where(LIVE), live(tx, secret))).rowcount)


async def revoke(tx: Transaction, user_id: int, *, sparing: str = "") -> None:
    """End a user's sign-ins and void their links. The caller holds the lock on the user.

    A link that undoes a change of address stays, since a thief can do all that leads here.
    """
    await tx.connection.execute(
        tokens.delete().where(tokens.c.user_id == user_id, tokens.c.hash != digest(sparing), ~_UNDOES)
    )


async def void_undoing(tx: Transaction, user_id: int, *, after: int = 0) -> None:
    """Void the links that undo a user's changes of address: all, or those issued after a token's id."""
    await tx.connection.execute(
        tokens.delete().where(tokens.c.user_id == user_id, tokens.c.id > after, _UNDOES)
    )
