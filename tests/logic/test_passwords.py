"""Other tests hash cheaply, so the real cost is held here."""

from argon2 import extract_parameters

from mentoring.domain.accounts.passwords import hashed


async def test_a_hash_costs_at_least_what_rfc_9106_asks_of_a_small_machine():
    cost = extract_parameters(await hashed("correct horse battery"))
    assert cost.memory_cost >= 65_536 and cost.time_cost >= 3
