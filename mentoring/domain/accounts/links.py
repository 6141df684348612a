"""Mailed links: who is sent which, and spending one."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from mentoring.domain.accounts import tokens
from mentoring.domain.accounts.tokens import Kind, Token
from mentoring.domain.accounts.users import User
from mentoring.domain.refusals import Conflict, Invalid
from mentoring.domain.tables import users
from mentoring.domain.transaction import Transaction, locked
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


async def offer_verification(tx: Transaction, kind: Kind, user_id: int, email: str) -> None:
    """For a member's present or next address. Another user's address is sent nothing."""
    user = await tx.get(User, users, user_id, lock=True)
    owner = await tx.connection.scalar(users.select().with_only_columns(users.c.id).filter_by(email=email))
    await _mail(tx, kind, email, user, really=user.active and owner in (None, user_id))


async def invite(tx: Transaction, user_id: int) -> None:
    """Mail a member an invitation, whose link signs them in."""
    user = await tx.get(User, users, user_id, lock=True)
    if not user.active:
        raise Conflict(f"member {user_id} is deactivated, and cannot sign in; activate them first").plainly(
            "This member is deactivated, and cannot sign in. Activate them first."
        )
    secret, token = await tokens.issue(tx, "magic_link", user.id, user.email, lasts=INVITATION_LASTS)
    # An import invites thousands at once, and they must hold up no reminder.
    message = _message(tx, secret, token, "invitation", {"role": user.role}, user, Priority.BULK)
    await tx.outbox.add(tx.connection, message)


async def offer_undoing(tx: Transaction, user: User, new_email: str) -> None:
    """Tell the address that a member is about to leave, with a link that brings the account back to it."""
    secret, token = await tokens.issue(tx, "address_undo", user.id, user.email)
    await tx.outbox.add(
        tx.connection, _message(tx, secret, token, "email_changed", {"email": new_email}, user)
    )


async def peek(tx: Transaction, secret: str, *kinds: Kind) -> Token:
    token = await tokens.find(tx, secret)
    if token is None or token.kind not in kinds:
        raise spent()
    return token


async def spend(tx: Transaction, secret: str, *kinds: Kind) -> tuple[User, Token]:
    """The link's member, locked, and what the link was."""
    token = await peek(tx, secret, *kinds)
    if token.user_id is None:
        raise Invalid(token="this link is for signing up; send it with a name and a role")
    # Everyone locks the user before their tokens, so a link cannot outlive a reset or a deactivation.
    user = await tx.get(User, users, token.user_id, lock=True)
    if not (user.active and await tokens.spend(tx, secret)):
        raise spent()
    return user, token


def spent() -> Invalid:
    return Invalid(token="this link has expired, has been used, or is incomplete; ask for a new one").plainly(
        "This link has expired, has been used, or is incomplete. Ask for a new one."
    )


async def _owner(tx: Transaction, email: str) -> User | None:
    return next(iter(await tx.all(User, locked(users.select().filter_by(email=email)))), None)


async def _mail(tx: Transaction, kind: Kind, email: str, user: User | None, *, really: bool) -> None:
    # Mail that must not go is queued all the same and rolled back, so that the answer takes as long.
    async with tx.connection.begin_nested() as savepoint:
        secret, token = await tokens.issue(tx, kind, user.id if user else None, email)
        bound = kind == "address_change"
        template, data = "email_verification" if bound else kind, {"new": user is None, "bound": bound}
        await tx.outbox.add(tx.connection, _message(tx, secret, token, template, data, user))
        if not really:
            await savepoint.rollback()


def _message(
    tx: Transaction,
    secret: str,
    token: Token,
    template: str,
    data: dict[str, Any],
    user: User | None,
    priority: Priority = Priority.URGENT,
) -> Message:
    lasts = token.expires_at - tx.now
    return Message(
        f"{template}:{uuid4().hex}",
        token.address,
        template,
        data | {"minutes": lasts // timedelta(minutes=1), "days": lasts.days},
        # A member chooses their name, and may name any address to verify.
        name=user.name if user and user.email == token.email else "",
        priority=priority,
        pinned=token.kind == "address_undo",
        expires_at=token.expires_at,
        secrets={"link": f"{tx.settings.base_url}{PATH}?token={secret}"},
    )
