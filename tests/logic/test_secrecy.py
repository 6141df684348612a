import traceback

import pytest

from scheduler.errors import describe_error
from scheduler.secrecy import hide, keep_address_secret, without_secrets

KEY = "hunter2" + "Ab" * 10


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("for url 'https://me:pw@host/?token=a&api_key=b'", "for url 'https://…@host/?token=…&api_key=…'"),
        ("postgresql://me:p@ss/w:rd@host/db", "postgresql://…@host/db"),
        ("redis://:p/w@host and https://key@host", "redis://…@host and https://…@host"),
        (
            "url: /v1?page=2&X-Amz-Signature=ab&k=9f8e7d6c (Caused",
            "url: /v1?page=2&X-Amz-Signature=…&k=… (Caused",
        ),
        ("https://hooks.slack.com/services/T01/B02/xyz", "https://hooks.slack.com/services/…"),
        ("https://api.telegram.org/bot12:abc/send", "https://api.telegram.org/bot…"),
        (f"https://host/account/sign-in/{KEY} failed", "https://host/account/sign-in/… failed"),
        ("password: hunter, then [parameters: ('ada', 'x')]", "password: …, then [parameters: …]"),
        ("host=db password=hunter dbname=shop", "host=db password=… dbname=shop"),
        ("{'client_secret': 'a b', \"apiKey\":\"c\"}", "{'client_secret': '…', \"apiKey\":\"…\"}"),
        ("Authorization: Token abc\nX-Api-Key: 12abcdef", "Authorization: …\nX-Api-Key: …"),
        (f"Illegal header value b'Bearer {KEY}'", "Illegal header value b'Bearer …'"),
        (f"Invalid key sk_live_{KEY}, eyJhbGciOiJI.eyJzdWIiOiIx.c2ln", "Invalid key …, …"),
    ],
)
def test_a_secret_is_hidden_and_the_rest_stays(text, told):
    assert hide(text) == hide(told) == told


@pytest.mark.parametrize(
    "text",
    [
        "password: too short; invalid token: expired. Basic authentication failed for ada@example.com",
        "https://host:8443/users/ada@example.com?since=2026-01-05&format=json",
        "https://host/orders/6f1c0a52-7b1e-4c55-9a43-0d2f6f1c0a52",
        'File "/srv/MyApplicationServer2026/tasks.py", line 3: key=c7, if token == other',
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert hide(text) == text


def test_what_is_known_to_be_secret_is_hidden_in_any_shape(monkeypatch):
    monkeypatch.setenv("CRM_API_KEY", "plainwordsonly")
    keep_address_secret("https://chat.example.com/hooks/k3y-of-the-room")
    keep_address_secret("ntfy://scheduler")
    assert hide("scheduler: plainwordsonly, k3y-of-the-room") == "scheduler: …, …"


@pytest.mark.parametrize("filler", ["x", "://a:", "?a", "token='", "/Aa", "eyJ-", "://@"])
def test_a_long_error_is_cut_after_its_secret_is_hidden(filler):
    message = f"{' ' * 970}https://me:hunter2hunter2@host {filler * 500_000}"
    assert "hunter" not in describe_error(ValueError(message))


def test_a_logged_error_keeps_its_kind_and_places_but_no_secret():
    def fail():
        try:
            raise KeyError("https://me:hunter2@host")
        except KeyError as cause:
            cause.add_note("token=hunter3")
            raise ExceptionGroup("several", [OSError("password=hunter4")]) from cause

    with pytest.raises(ExceptionGroup) as caught:
        fail()
    told = traceback.TracebackException.from_exception(without_secrets(caught.value), capture_locals=True)
    text = "".join(told.format())
    assert "hunter" not in text
    assert all(part in text for part in ("KeyError: 'https://…@host'", "OSError: password=…", "in fail"))
    assert "hunter2" in str(caught.value.__cause__)
    assert without_secrets(plain := ValueError("no room")) is plain
