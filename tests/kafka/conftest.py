import threading

import pytest

from tests.kafka import clients
from tests.support.messages_api import MessagesApi, Say, restated
from tests.support.worker import Deployment


@pytest.fixture
def deployment(broker):
    """With a turns topic of one partition."""
    made = Deployment(broker.bootstrap_servers)
    clients.create(made)
    return made


@pytest.fixture
def api():
    with MessagesApi() as running:
        yield running


@pytest.fixture
def release(api):
    """Rewrites of a turn with "slow" in it wait until this is set."""
    event = threading.Event()
    api.rewrite = lambda call: Say(restated(call), until=event if "slow" in call.text else None)
    return event
