"""Why an action was not taken. Each message is fit to show to whoever asked."""

from typing import Self


class Refusal(Exception):
    """`fields` holds a message for each field at fault, and `status` is the HTTP status."""

    status: int
    plain: str | None = None
    """The same for the member page: whole sentences, with no id, status word or ISO time."""

    def __init__(self, message: str = "", /, **fields: str) -> None:
        super().__init__(message or "; ".join(f"{name}: {fault}" for name, fault in fields.items()))
        self.fields = fields

    def plainly(self, sentence: str) -> Self:
        self.plain = sentence
        return self


class Unauthenticated(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    """There is no such thing, or it is another member's: the answer does not tell which."""

    status = 404


class Conflict(Refusal):
    status = 409


class Invalid(Refusal):
    status = 422


class TooMany(Refusal):
    status = 429

    def __init__(self, message: str, retry_after: int, what: str = "") -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.what = what
