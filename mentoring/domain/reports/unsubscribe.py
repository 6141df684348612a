"""The signed link in a report's mail. It names one report of one member, and never expires."""

from typing import Final, Literal

from itsdangerous import BadData, URLSafeSerializer

from mentoring.domain.refusals import NotFound
from mentoring.settings import Settings

PATH = "/unsubscribe"
MONDAY: Final = "monday"

Report = int | Literal["monday"] | None
"""A schedule's id, the Monday mail, or None for the weekly report."""


def link(settings: Settings, user_id: int, report: Report) -> str:
    return f"{settings.base_url}{PATH}?token={_serializer(settings).dumps([user_id, report])}"


def verify(settings: Settings, token: str) -> tuple[int, Report]:
    """The user id and the report that `link` signed."""
    try:
        user_id, report = _serializer(settings).loads(token)
    except BadData:
        raise NotFound("this link is damaged or incomplete") from None
    return user_id, report


def _serializer(settings: Settings) -> URLSafeSerializer:
    return URLSafeSerializer(settings.secret_key, salt="unsubscribe")
