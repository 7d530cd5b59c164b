"""Tokens, other sites' pages, and limits."""

import gzip

import pytest

from tests.support.server import answer_on, running_server
from tests.support.worker import wait_for
from turnout.errors import ConfigError
from turnout.server.access import access_control
from turnout.settings import Settings

TURN = {"text": "stop"}
BEARER = {"Authorization": "Bearer s3cret"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    limits = {"server_max_body": 2_000, "server_max_calls": 1}
    with running_server(tmp_path_factory.mktemp("guarded"), server_token="s3cret", **limits) as client:
        yield client


def start_post(connection, length):
    """Sends the headers and no body."""
    connection.request("POST", "/v1/turns", headers={**BEARER, "Content-Length": str(length)})


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "turnout.example"])
@pytest.mark.parametrize("token", [None, " "])
def test_any_address_but_loopback_needs_a_token(host, token):
    with pytest.raises(ConfigError, match="TURNOUT_SERVER_TOKEN"):
        access_control(Settings(server_host=host, server_token=token))


@pytest.mark.parametrize("given", ["", "Bearer", "Bearer s3cre", "Bearer s3crét", "Basic s3cret", "s3cret"])
def test_a_wrong_token_is_refused(guarded, given):
    answer = guarded.post(TURN, headers={"Authorization": given})
    assert answer.problem == (401, "unauthorized", "Authorization")
    assert answer.headers["WWW-Authenticate"] == "Bearer"


def test_the_token_opens_the_api_under_any_name_and_probes_need_none(guarded):
    assert guarded.post(TURN, headers={**BEARER, "Host": "turnout.example"}).status == 200
    assert {guarded.get(path).status for path in ("/", "/healthz", "/readyz", "/metrics")} == {200}
    assert guarded.post(TURN, "/%761/turns").status == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_sites_page_is_refused(server, headers):
    assert server.post(TURN, headers=headers).problem == (403, "cross_site", "Origin")


@pytest.mark.parametrize(
    "host", ["other.example", "127.0.0.1.other.example", "localhost.example:8787", "[", ""]
)
def test_a_name_that_was_pointed_at_loopback_is_refused(server, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert server.post(TURN, headers=headers).problem == (403, "wrong_host", "Host")


@pytest.mark.parametrize("host", ["localhost:8787", "LOCALHOST", "127.0.0.1:8787", "[::1]:8787"])
def test_the_servers_own_page_is_let_in(server, host):
    assert server.post(TURN, headers={"Host": host, "Origin": f"http://{host}"}).status == 200


def test_a_large_body_is_refused_before_it_is_sent(guarded):
    with guarded.connect() as connection:
        start_post(connection, 10**9)
        assert answer_on(connection).problem == (413, "too_large", None)


def test_chunks_and_compression_do_not_get_round_the_limit(guarded):
    assert guarded.post(iter([b" " * 1_500] * 2), headers=BEARER).problem == (413, "too_large", None)
    packed = guarded.post(gzip.compress(b" " * 100_000), headers={**BEARER, "Content-Encoding": "gzip"})
    assert packed.problem == (415, "compressed", "Content-Encoding")


def test_a_call_beyond_the_limit_is_refused_until_one_ends(guarded):
    with guarded.connect() as connection:
        start_post(connection, 10)
        assert guarded.get("/healthz").status == 200
        refused = guarded.post(TURN, headers=BEARER)
    assert (refused.problem, refused.headers["Retry-After"]) == ((429, "too_many_calls", None), "1")
    wait_for(lambda: guarded.post(TURN, headers=BEARER).status == 200, "the call's place to be freed")


def test_a_body_that_never_comes_gives_up_its_place(tmp_path):
    with running_server(tmp_path, server_timeout=0.05) as server, server.connect() as connection:
        start_post(connection, 10)
        assert answer_on(connection).problem == (408, "slow_body", None)


def test_a_wrong_method_is_told_the_right_one(server):
    answer = server.get("/v1/turns")
    assert (answer.problem, answer.headers["Allow"]) == ((405, "wrong_method", None), "POST")
