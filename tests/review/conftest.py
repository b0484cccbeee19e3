import pytest

from tests.review.desk import Desk


@pytest.fixture
def desk(tenant):
    return Desk.at(tenant)


@pytest.fixture
def other_desk(tenant):
    return Desk.at(tenant)
