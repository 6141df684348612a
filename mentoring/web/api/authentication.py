"""Who is calling."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network
from secrets import compare_digest

from starlette.requests import Request

from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts.forms import Form
from mentoring.domain.accounts.sign_ins import SignIn
from mentoring.domain.accounts.users import User
from mentoring.domain.refusals import Unauthenticated
from mentoring.domain.transaction import ADMIN, Actor, Transaction
from mentoring.transactions import read, write
from mentoring.wiring import Platform


@dataclass(frozen=True)
class Caller:
    """For an action that opens its own transactions. A stranger has no actor."""

    platform: Platform
    network: str
    actor: Actor | None = None
    token: str = ""
    """With no actor, it is only what they offered."""
    form: Form | None = None
    """On the member page, what they have sent."""

    @property
    def member(self) -> Actor:
        if self.actor is None:
            raise Unauthenticated("sign in first")
        return Actor(self.actor.member_id)

    @asynccontextmanager
    async def acting(self, actor: Actor = ADMIN) -> AsyncIterator[Transaction]:
        """The transaction that does what was asked. For one form, only one ever commits."""
        async with write(self.platform, actor) as tx:
            if self.form:
                await self.form.claim(tx)
            yield tx

    async def admit(self, tx: Transaction, user: User) -> SignIn:
        return await accounts.admit(tx, user, self.form.sign_in if self.form else None)


async def authenticate(platform: Platform, request: Request) -> Caller:
    if token := _bearer(request):
        if compare_digest(token.encode(), platform.admin_token.encode()):
            return Caller(platform, network_of(request), ADMIN)
        if (caller := await recognize(platform, request, token)).actor:
            return caller
    raise Unauthenticated("send a valid token, as in 'Authorization: Bearer <token>'")


async def recognize(platform: Platform, request: Request, token: str) -> Caller:
    """The member whose sign-in this is, or a stranger."""
    async with read(platform) as tx:
        id = await accounts.signed_in(tx, token)
    return Caller(platform, network_of(request), Actor(id), token) if id else stranger(platform, request)


def stranger(platform: Platform, request: Request) -> Caller:
    return Caller(platform, network_of(request), token=_bearer(request))


def network_of(request: Request) -> str:
    """What rate limits count by. One IPv6 subscriber has a whole /64 to pick addresses from."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        address = IPv6Address(host)
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return host


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
