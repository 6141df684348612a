import psycopg
import pytest


@pytest.fixture
def database_url(database_url):
    name = database_url.rpartition("/")[2]
    with psycopg.connect(database_url, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    return database_url


@pytest.mark.stages("postgres")
async def test_racing_accepts_book_a_mentor_once_whatever_the_servers_default(club):
    rival = await club.user("mentee")
    requests = await club.request(), await club.request(mentee_id=rival["id"])
    answers = await club.race(*(club.api.post(f"/api/requests/{each['id']}/accept") for each in requests))
    assert [each.status_code for each in answers] == [201, 409]
