import pytest

from tests.support.brokers import unique
from tests.support.server import running_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Shared. Tests keep apart by using threads of their own."""
    with running_server(tmp_path_factory.mktemp("server"), provider="off") as client:
        yield client


@pytest.fixture
def thread():
    return unique("thread")
