"""How a member comes to be signed in, and what ends that."""

from datetime import datetime
from typing import Annotated
from uuid import uuid4

import sqlalchemy as sa
from pydantic import Field

from mentoring.domain import tables
from mentoring.domain.accounts import links, tokens, users
from mentoring.domain.accounts.tokens import Token
from mentoring.domain.accounts.users import User
from mentoring.domain.fields import Input, Name, OneLine, Record, Role, Zone
from mentoring.domain.refusals import Forbidden, Invalid
from mentoring.domain.transaction import Transaction
from mentoring.mail import Message

OPEN_ROLES = {"open": ("mentee", "mentor"), "mentees": ("mentee",), "closed": ()}
"""Who may sign up, by the value of that setting."""

_t, _u = tables.tokens.c, tables.users.c
_MEMBER = sa.select(_u.id).where(tokens.LIVE, _t.kind == "sign_in", _t.user_id == _u.id, _u.active)


class Proof(Input):
    token: Annotated[str, Field(max_length=200, description="From the mailed link."), OneLine]


class Newcomer(Proof):
    name: Name
    role: Role
    timezone: Zone = "UTC"


class SignIn(Record):
    token: str = Field(description="The bearer token. It is shown only once.")
    expires_at: datetime
    user: User


async def signed_in(tx: Transaction, secret: str) -> int | None:
    """The id of the active member whose sign-in this is."""
    id: int | None = await tx.connection.scalar(_MEMBER, tokens.live(tx, secret))
    return id


async def me(tx: Transaction) -> User:
    """Show the member who is signed in."""
    return await users.get(tx, tx.actor.member_id)


async def admit(tx: Transaction, user: User, secret: str | None = None) -> SignIn:
    """The caller holds the lock on the user, and has seen their proof."""
    secret, token = await tokens.issue(tx, "sign_in", user.id, secret=secret)
    return SignIn(token=secret, expires_at=token.expires_at, user=user)


def check_sign_up(tx: Transaction) -> None:
    if not OPEN_ROLES[tx.settings.sign_up]:
        raise Forbidden("signing up is closed; ask the site's admin for an account").plainly(
            "Signing up is closed. Ask the site's admin for an account."
        )


async def join(tx: Transaction, new: Newcomer) -> User:
    check_sign_up(tx)
    if new.role not in OPEN_ROLES[tx.settings.sign_up]:
        raise Invalid(role=f"only the admin adds a {new.role}; sign up as a mentee")
    token = await links.peek(tx, new.token, "email_verification")
    if token.user_id or not await tokens.spend(tx, new.token):
        raise links.spent()
    details = users.NewUser.parse(new.model_dump(exclude={"token"}) | {"email": token.email})
    return await _verified(tx, await users.create(tx, details))


async def follow_magic_link(tx: Transaction, proof: Proof) -> User:
    user, _ = await links.spend(tx, proof.token, "magic_link")
    return await _verified(tx, user)


async def verify_address(tx: Transaction, proof: Proof, sign_in: str) -> User:
    """Give the account the address that the link went to. `sign_in` is whatever token came with it."""
    user, link = await links.spend(tx, proof.token, "email_verification", "address_change", "address_undo")
    # The refusal rolls back the spending.
    if link.kind == "address_change" and await signed_in(tx, sign_in) != user.id:
        raise not_theirs()
    if link.kind == "address_undo":
        user = await _take_back(tx, user, link)
    elif link.email != user.email:
        await links.offer_undoing(tx, user, link.address)
        user = await users.change_address(tx, user, link.address)
    return await _verified(tx, user)


def not_theirs() -> Forbidden:
    return Forbidden(
        "this link works only together with a sign-in of the member who asked for it; send their token too"
    ).plainly(
        "This link works only for the member who asked for it. If that is you, sign in with your present "
        "address, then open the link again. If not, you need do nothing."
    )


async def reset_password(tx: Transaction, secret: str, hashed: str) -> User:
    user, _ = await links.spend(tx, secret, "password_reset")
    await set_password(tx, user.id, hashed)
    return await _verified(tx, user)


async def set_password(tx: Transaction, id: int, hashed: str | None, *, sparing: str = "") -> None:
    await tx.update(User, tables.users, id, password_hash=hashed)
    await tokens.revoke(tx, id, sparing=sparing)


async def password_hash(tx: Transaction, email: str) -> str | None:
    stored: str | None = await tx.connection.scalar(
        sa.select(_u.password_hash).where(_u.email == email, _u.active)
    )
    return stored


async def sign_out_everywhere(tx: Transaction) -> None:
    """End all of the member's sign-ins, this one included, and void their links."""
    user = await tx.get(User, tables.users, tx.actor.member_id, lock=True)
    await tokens.revoke(tx, user.id)


async def _take_back(tx: Transaction, user: User, link: Token) -> User:
    """Whoever changed the address may have set the password too, before or after."""
    # Later changes' links went to the thief. Earlier ones stay, or the thief could void the owner's.
    await tokens.void_undoing(tx, user.id, after=link.id)
    await set_password(tx, user.id, None)
    if link.email == user.email:
        return user
    notice = Message(f"email_restored:{uuid4().hex}", user.email, "email_restored", {}, pinned=True)
    await tx.outbox.add(tx.connection, notice)
    return await users.change_address(tx, user, link.address)


async def _verified(tx: Transaction, user: User) -> User:
    """Any link proves the address that it was mailed to."""
    return await tx.update(User, tables.users, user.id, email_verified_at=user.email_verified_at or tx.now)
