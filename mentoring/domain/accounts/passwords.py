"""Argon2id, off the event loop. Never call it inside a write transaction."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from pydantic import AfterValidator, Field

SHORTEST, LONGEST = 10, 200

# The same keystrokes give other code points on other systems.
_Normalized = AfterValidator(lambda text: unicodedata.normalize("NFKC", text))
Password = Annotated[str, Field(max_length=LONGEST), _Normalized]
NewPassword = Annotated[str, Field(min_length=SHORTEST, max_length=LONGEST), _Normalized]

# A hash takes 64 MB, so a crowd of guesses has to queue.
_thread = ThreadPoolExecutor(1, "passwords")


async def hashed(password: str) -> str:
    return await asyncio.get_running_loop().run_in_executor(_thread, _hash, password)


async def matches(stored: str | None, password: str) -> bool:
    """It takes as long when there is no stored hash."""
    return await asyncio.get_running_loop().run_in_executor(_thread, _verify, stored, password)


def _hash(password: str) -> str:
    from argon2 import PasswordHasher

    return PasswordHasher().hash(password)


def _verify(stored: str | None, password: str) -> bool:
    from argon2 import PasswordHasher
    from argon2.exceptions import VerifyMismatchError

    if stored is None:
        _hash(password)
        return False
    try:
        return PasswordHasher().verify(stored, password)
    except VerifyMismatchError:
        return False
