from datetime import UTC, datetime, timedelta

import pytest

from tests.support.server import eventually, faketime

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data"),
]

PASSWORD = "ab%56$cd#'e\"f"


def test_a_providers_refusal_is_critical_until_it_is_mended_and_loses_nothing(site, open_mailbox):
    mailbox = open_mailbox(login=("me@example.com", PASSWORD))
    mailbox.always["RCPT"] = "550 relay not permitted"
    (site.folder / ".env").write_text(
        f"MENTORING_SMTP_HOST=127.0.0.1\nMENTORING_SMTP_PORT={mailbox.port}\n"
        f"MENTORING_SMTP_USER=me@example.com\nMENTORING_SMTP_PASSWORD={PASSWORD}\n"
        "MENTORING_BASE_URL=https://club.example.com\n"
    )
    server = site.serve()
    for name in ("ada", "ben"):
        server.api.post("/api/auth/sign-up", json={"email": f"{name}@example.com"})
    server.wait_for("mail.blocked", 2)
    eventually(lambda: "mail-held" in server.api.get("/health").text, explain=server.log)
    problems = {each["key"]: each for each in server.api.get("/health").json()["problems"]}
    assert problems["mail-held"]["critical"] and "relay not permitted" in problems["mail-held"]["summary"]
    assert PASSWORD[:8] not in server.log()
    server.stop()

    mailbox.always.clear()
    mailbox.always["kept"] = "250 Ok 0100018b-000000"
    after_the_hold = datetime.now(UTC) + timedelta(minutes=2)
    site.serve(env=faketime(f"{after_the_hold:%F %T}")).wait_for("mail.sent", 2)
    assert sorted(mail.recipient for mail in mailbox.messages) == ["ada@example.com", "ben@example.com"]
    assert {mail["provider_id"] for mail in site.listing("mail")} == {"0100018b-000000"}
    assert set(mailbox.greetings) == {"club.example.com"}
    eventually(lambda: mailbox.quits == mailbox.connections)
