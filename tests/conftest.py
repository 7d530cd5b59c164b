import os

import pytest

from tests.support.messages_api import MessagesApi
from turnout.devtools.broker import Broker

CONFIGURING_PREFIXES = ("ANTHROPIC_", "INTENT_", "TURNOUT_")


def clear_configuration(patch):
    for name in list(os.environ):
        if name.startswith(CONFIGURING_PREFIXES) and name != "TURNOUT_CACHE_DIR":
            patch.delenv(name)


@pytest.fixture(scope="session", autouse=True)
def unconfigured_session():
    """Fixtures of a wider scope than one test must not see the developer's provider or settings either."""
    with pytest.MonkeyPatch.context() as patch:
        clear_configuration(patch)
        yield


@pytest.fixture(autouse=True)
def unconfigured(monkeypatch):
    """No test reaches a real provider, or depends on what an earlier one left in the environment."""
    clear_configuration(monkeypatch)


@pytest.fixture(scope="session")
def broker():
    """One real broker for the whole run. Tests keep apart by using topics and groups of their own."""
    with Broker() as running:
        yield running


@pytest.fixture
def api(monkeypatch):
    """A loopback Messages API, which the SDK's variables point to."""
    with MessagesApi() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
