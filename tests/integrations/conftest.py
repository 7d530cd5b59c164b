import pytest

from tests.support.server import running_server

TOKEN = "test-token"


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """The real one, alone, which wants a token."""
    with running_server(tmp_path_factory.mktemp("store"), server_token=TOKEN, min_confidence=0.8) as running:
        running.token = TOKEN
        yield running
