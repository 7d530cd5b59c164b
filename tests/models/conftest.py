import pytest

from turnout.models.client import connect
from turnout.settings import Settings


@pytest.fixture
async def claude_with(api):
    """Connects the real SDK to `api`. Deadlines are long unless a test is about them."""
    connected = []

    def build(**settings):
        connected.append(connect(Settings(**{"normalizer_timeout": 30, "clarifier_timeout": 30, **settings})))
        return connected[-1]

    yield build
    for claude in connected:
        await claude.aclose()


@pytest.fixture
def claude(claude_with):
    return claude_with()
