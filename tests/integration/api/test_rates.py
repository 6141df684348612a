"""No rate is not a rate of 0, and a rate is never carried into another currency."""


async def listed(club):
    return [mentor["id"] for mentor in await club.call("GET", "/mentors", by=club.mentee)]


async def test_a_mentor_is_not_listed_or_booked_until_they_have_a_rate(club, visitor):
    cy = await club.call("POST", "/users", {"email": "cy@example.com", "name": "Cy", "role": "mentor"})
    assert cy["hourly_rate"] is None and await listed(club) == [1]
    for path in ("/requests", "/sessions"):
        refusal = await club.call("POST", path, club.booking(mentor_id=cy["id"]), expect=409)
        assert "this mentor has no hourly rate yet" in refusal["fields"]["mentor_id"]

    browser = await visitor(cy)
    assert "set your hourly rate" in (await browser.post("profile", hourly_rate="", currency="EUR")).text
    assert "set your hourly rate" not in (await browser.post("profile", hourly_rate="0", currency="EUR")).text
    assert await listed(club) == [1, cy["id"]]
    assert (await club.request(mentor_id=cy["id"]))["hourly_rate"] == 0


async def test_a_mentee_who_becomes_a_mentor_is_not_free(club):
    cy = await club.user("mentee", hourly_rate=0)
    assert (await club.call("PATCH", f"/users/{cy['id']}", {"role": "mentor"}))["hourly_rate"] is None


async def test_a_new_currency_needs_its_rate(club):
    refusal = await club.call("PATCH", "/users/1", {"currency": "JPY"}, expect=422)
    assert "give the rate in JPY too" in refusal["fields"]["hourly_rate"]
    changed = await club.call("PATCH", "/users/1", {"currency": "JPY", "hourly_rate": 9000})
    assert (changed["hourly_rate"], changed["currency"]) == (9000, "JPY")
