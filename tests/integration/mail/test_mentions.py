import pytest

from mentoring.domain.accounts import users
from mentoring.domain.privacy import mentions
from mentoring.transactions import write

pytestmark = pytest.mark.stages("sqlite", "postgres")


async def test_a_name_leaves_other_peoples_mail_and_a_namesakes_stays(club):
    namesake = await club.user("mentee", name="Ben")
    for days, mentee, topic in ((1, club.mentee, "Benny's CV"), (2, namesake, "Ben's plans")):
        request = await club.request(club.at(days=days), mentee_id=mentee["id"], topic=topic)
        await club.call("POST", f"/requests/{request['id']}/accept")
    await club.run("weekly-reports")
    await club.call("PATCH", f"/users/{club.mentee['id']}", {"name": "Benjamin"})
    before = await club.mail()
    async with write(club.platform) as tx:
        await mentions.remove(tx, await users.get(tx, club.mentee["id"]), "Nobody")

    changed = [new for old, new in zip(before, await club.mail(), strict=True) if old.body != new.body]
    asked, confirmed, report = changed
    assert {mail.recipient for mail in changed} == {"ada@example.com"}
    assert asked.subject.startswith("Nobody asks") and "Ben" not in asked.body + confirmed.body
    assert confirmed.calendar.summary == "Mentoring: Ada and Nobody"
    listed = [(each["other"], each["topic"]) for each in report.data["upcoming"]]
    assert listed == [("Nobody", ""), ("Ben", "Ben's plans")]
