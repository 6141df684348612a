"""The signed link in a report's mail. It names one report of one member, and never expires."""

from itsdangerous import BadData, URLSafeSerializer

from mentoring.domain.refusals import NotFound
from mentoring.settings import Settings

PATH = "/unsubscribe"


def link(settings: Settings, user_id: int, schedule_id: int | None) -> str:
    """Without a schedule, it is the weekly report."""
    return f"{settings.base_url}{PATH}?token={_serializer(settings).dumps([user_id, schedule_id])}"


def verify(settings: Settings, token: str) -> tuple[int, int | None]:
    """The user id and the schedule id that `link` signed."""
    try:
        user_id, schedule_id = _serializer(settings).loads(token)
    except BadData:
        raise NotFound("this link is damaged or incomplete") from None
    return user_id, schedule_id


def _serializer(settings: Settings) -> URLSafeSerializer:
    return URLSafeSerializer(settings.secret_key, salt="unsubscribe")
