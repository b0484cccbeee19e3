from ipaddress import ip_network

import pytest

from tests.audit.receiver import Receiver


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with Receiver() as receiver:
        yield receiver
