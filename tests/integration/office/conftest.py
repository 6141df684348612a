import pytest

from tests.support.dashboard import Operator


@pytest.fixture
async def operator(club):
    await (operator := Operator(club.api)).sign_in(club.platform.admin_token)
    return operator
