"""Mailed links: who is sent which, and spending one."""

from datetime import timedelta
from uuid import uuid4

from mentoring.domain import tokens
from mentoring.domain.refusals import Conflict, Invalid
from mentoring.domain.tables import users
from mentoring.domain.tokens import Kind, Token
from mentoring.domain.transaction import Transaction, locked
from mentoring.domain.users import User
from mentoring.mail import Message, Priority

PATH = "/account/link"
INVITATION_LASTS = timedelta(days=7)


async def offer(tx: Transaction, kind: Kind, email: str) -> None:
    """A magic link or a password reset, if the address is an active member's."""
    user = await _owner(tx, email)
    await _mail(tx, kind, email, user, really=bool(user and user.active))


async def offer_sign_up(tx: Transaction, email: str) -> None:
    """Someone who has an account already gets a magic link instead."""
    user = await _owner(tx, email)
    await _mail(
        tx, "magic_link" if user else "email_verification", email, user, really=not user or user.active
    )


async def offer_verification(tx: Transaction, user_id: int, email: str) -> None:
    """For a member's present or next address. Another user's address is sent nothing."""
    user = await tx.get(User, users, user_id, lock=True)
    owner = await tx.connection.scalar(users.select().with_only_columns(users.c.id).filter_by(email=email))
    await _mail(tx, "email_verification", email, user, really=owner in (None, user_id))


async def invite(tx: Transaction, user_id: int) -> None:
    """Mail a member an invitation, whose link signs them in."""
    user = await tx.get(User, users, user_id, lock=True)
    if not user.active:
        raise Conflict(f"user {user_id} is deactivated, and cannot sign in; activate them first")
    secret, token = await tokens.issue(tx, "magic_link", user.id, user.email, INVITATION_LASTS)
    data = {"days": INVITATION_LASTS.days, "role": user.role}
    # An import invites thousands at once, and they must hold up no reminder.
    options = {"priority": Priority.BULK, "expires_at": token.expires_at, "secrets": _link(tx, secret)}
    await tx.outbox.add(
        tx.connection, user.message(f"invitation:{uuid4().hex}", "invitation", data, **options)
    )


async def peek(tx: Transaction, secret: str, *kinds: Kind) -> Token:
    token = await tokens.find(tx, secret)
    if token is None or token.kind not in kinds:
        raise spent()
    return token


async def spend(tx: Transaction, secret: str, kind: Kind) -> tuple[User, str]:
    """The link's member, locked, and the address that it went to."""
    token = await peek(tx, secret, kind)
    if token.user_id is None:
        raise Invalid(token="this link is for signing up; send it with a name and a role")
    # Everyone locks the user before their tokens, so a link cannot outlive a reset or a deactivation.
    user = await tx.get(User, users, token.user_id, lock=True)
    if not (user.active and await tokens.spend(tx, secret)):
        raise spent()
    return user, token.email or user.email


def spent() -> Invalid:
    return Invalid(token="this link has expired, has been used, or is incomplete; ask for a new one")


def _link(tx: Transaction, secret: str) -> dict[str, str]:
    return {"link": f"{tx.settings.base_url}{PATH}?token={secret}"}


async def _owner(tx: Transaction, email: str) -> User | None:
    return next(iter(await tx.all(User, locked(users.select().filter_by(email=email)))), None)


async def _mail(tx: Transaction, kind: Kind, email: str, user: User | None, *, really: bool) -> None:
    # Mail that must not go is queued all the same and rolled back, so that the answer takes as long.
    async with tx.connection.begin_nested() as savepoint:
        secret, token = await tokens.issue(tx, kind, user.id if user else None, email)
        message = Message(
            f"{kind}:{uuid4().hex}",
            email,
            kind,
            {"minutes": tokens.LIFETIMES[kind] // timedelta(minutes=1), "new": user is None},
            # A member chooses their name, and may name any address to verify.
            name=user.name if user and user.email == email else "",
            priority=Priority.URGENT,
            expires_at=token.expires_at,
            secrets=_link(tx, secret),
        )
        await tx.outbox.add(tx.connection, message)
        if not really:
            await savepoint.rollback()
