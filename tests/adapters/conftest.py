import pytest
from memory_console_client import Client


@pytest.fixture
def memory(app, live_server):
    with Client(live_server.url, app.secret) as client:
        yield client
