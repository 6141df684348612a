"""Signing up, in and out, for the API and the member page alike.

Each takes several transactions: a failed attempt must still count, and no hash is computed under a lock.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import Field

from mentoring.domain.accounts import links, passwords, throttle, tokens
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts.passwords import NewPassword, Password
from mentoring.domain.accounts.sign_ins import Newcomer, Proof, SignIn
from mentoring.domain.accounts.tokens import Kind
from mentoring.domain.accounts.users import User
from mentoring.domain.fields import Email, Input
from mentoring.domain.refusals import Invalid, Refusal, TooMany, Unauthenticated
from mentoring.domain.tables import users
from mentoring.domain.transaction import Transaction, locked
from mentoring.transactions import read, write
from mentoring.web.api.authentication import Caller


class Address(Input):
    email: Email


class Credentials(Address):
    password: Password


class Reset(Proof):
    password: NewPassword


class PasswordChange(Input):
    password: NewPassword | None = Field(description="Null removes the password.")
    current_password: Password = Field("", description="Required if there is one.")


async def sign_up(caller: Caller, address: Address) -> None:
    """Mail a link that makes an account. An address that has one gets a magic link, and the same answer."""
    async with _mailing(caller, address.email) as tx:
        accounts.check_sign_up(tx)
        await links.offer_sign_up(tx, address.email)


async def confirm_sign_up(caller: Caller, new: Newcomer) -> SignIn:
    """Spend a sign-up link: make the account and sign in."""
    await _count_attempt(caller)
    async with caller.acting() as tx:
        return await caller.admit(tx, await accounts.join(tx, new))


async def magic_link(caller: Caller, address: Address) -> None:
    """Mail a link that signs in. The answer is the same whether or not the address has an account."""
    async with _mailing(caller, address.email) as tx:
        await links.offer(tx, "magic_link", address.email)


async def confirm_magic_link(caller: Caller, proof: Proof) -> SignIn:
    """Spend a magic link, and sign in."""
    await _count_attempt(caller)
    async with caller.acting() as tx:
        return await caller.admit(tx, await accounts.follow_magic_link(tx, proof))


async def email_verification(caller: Caller, address: Address) -> None:
    """Mail a link to the member's present or next address. Nothing changes until it is spent."""
    async with _mailing(caller, address.email) as tx:
        kind: Kind = "address_change" if caller.form else "email_verification"
        await links.offer_verification(tx, kind, caller.member.member_id, address.email)


async def confirm_email_verification(caller: Caller, proof: Proof) -> SignIn:
    """Spend a link that confirms an address or undoes its change, and sign in.

    A new address ends all other sign-ins. A link asked for on the member page needs that member's token.
    """
    await _count_attempt(caller)
    async with caller.acting() as tx:
        return await caller.admit(tx, await accounts.verify_address(tx, proof, caller.token))


async def password_reset(caller: Caller, address: Address) -> None:
    """Mail a link that sets a password. The answer is the same whether or not the address has an account."""
    async with _mailing(caller, address.email) as tx:
        await links.offer(tx, "password_reset", address.email)


async def confirm_password_reset(caller: Caller, reset: Reset) -> SignIn:
    """Spend a reset link: set the password, end all other sign-ins, and sign in."""
    await _count_attempt(caller)
    async with read(caller.platform) as tx:
        await links.peek(tx, reset.token, "password_reset")
    hashed = await passwords.hashed(reset.password)
    async with caller.acting() as tx:
        user = await accounts.reset_password(tx, reset.token, hashed)
        await throttle.GUESSES_AT_ADDRESS.forget(tx, user.email)
        return await caller.admit(tx, user)


async def sign_in(caller: Caller, credentials: Credentials) -> SignIn:
    """Sign in with a password."""
    stored = await _count_guess(caller, credentials.email)
    wrong = Unauthenticated("the address or the password is wrong; try again, or ask for a sign-in link")
    wrong.plainly("The address or the password is wrong. Try again, or ask for a sign-in link.")
    if not await passwords.matches(stored, credentials.password):
        raise wrong
    async with caller.acting() as tx:
        return await caller.admit(tx, await _unchanged(tx, credentials.email, stored, wrong))


async def password(caller: Caller, change: PasswordChange) -> None:
    """Set, change or remove the member's password. It ends their other sign-ins."""
    async with read(caller.platform, caller.member) as tx:
        email = (await accounts.me(tx)).email
    stored = await _count_guess(caller, email)
    wrong = Invalid(current_password="that is not your password; try again, or ask for a reset link")
    if stored is not None and not await passwords.matches(stored, change.current_password):
        raise wrong
    hashed = change.password and await passwords.hashed(change.password)
    async with caller.acting() as tx:
        user = await _unchanged(tx, email, stored, wrong)
        await accounts.set_password(tx, user.id, hashed, sparing=caller.token)


async def sign_out(caller: Caller) -> None:
    """End this sign-in."""
    async with caller.acting(caller.member) as tx:
        await tokens.spend(tx, caller.token)


@asynccontextmanager
async def _mailing(caller: Caller, email: str) -> AsyncIterator[Transaction]:
    try:
        async with caller.acting() as tx:
            await throttle.LINKS_FROM_CLIENT.count(tx, caller.network)
            await throttle.LINKS_TO_ADDRESS.count(tx, email)
            yield tx
    except TooMany as refusal:
        async with write(caller.platform) as tx:
            await throttle.note_refused_link(tx, email, caller.network, refusal)
        raise


async def _count_attempt(caller: Caller) -> None:
    async with write(caller.platform) as tx:
        await throttle.ATTEMPTS_FROM_CLIENT.count(tx, caller.network)


async def _count_guess(caller: Caller, email: str) -> str | None:
    """Counted before it is tried, so that guesses sent together gain nothing. Returns the stored hash."""
    async with write(caller.platform) as tx:
        await throttle.ATTEMPTS_FROM_CLIENT.count(tx, caller.network)
        await throttle.GUESSES_AT_ADDRESS.count(tx, email)
        return await accounts.password_hash(tx, email)


async def _unchanged(tx: Transaction, email: str, stored: str | None, otherwise: Refusal) -> User:
    """After a right guess: the user, locked, unless a reset or a deactivation came while it was hashed."""
    query = users.select().filter_by(email=email, password_hash=stored, active=True)
    for user in await tx.all(User, locked(query)):
        await throttle.GUESSES_AT_ADDRESS.forget(tx, email)
        return user
    raise otherwise
