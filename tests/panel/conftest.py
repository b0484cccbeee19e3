import pytest

from tests.panel.visitor import Visitor


@pytest.fixture
def ada(app):
    return Visitor(app)
