"""Servers in front of a real broker and worker."""

import socket
from contextlib import contextmanager

import pytest

from tests.kafka import clients
from tests.support.server import running_server
from tests.support.worker import Deployment, Worker, wait_for
from turnout.server.store import erase
from turnout.settings import Settings

FIX = "fix the login crash"


@contextmanager
def connected(folder, deployment, **settings):
    with running_server(folder, **deployment.settings, partitions=2, **settings) as server:
        wait_for(lambda: server.get("/readyz").status == 200, "the server to be ready")
        yield server


@pytest.fixture(scope="module")
def worker(broker):
    with Worker(Deployment(broker.bootstrap_servers), partitions=2, session_timeout=30) as running:
        yield running.wait_until_ready()


@pytest.fixture(scope="module")
def server(worker, tmp_path_factory):
    with connected(tmp_path_factory.mktemp("relay"), worker.deployment, server_max_body=2**21) as client:
        yield client


def committed(worker, thread):
    return [verdict for verdict in clients.verdicts(worker) if verdict["thread_id"] == thread]


def test_the_answer_is_the_committed_verdict_and_the_memory_is_the_workers(server, worker, thread):
    turns = [
        {"thread_id": thread, "role": "assistant", "text": "Shall I run the tests?"},
        {"thread_id": thread, "text": "yes, go ahead", "metadata": {"channel": 7}},
        {"thread_id": thread, "text": "stop"},
    ]
    offer, *results = server.post({"turns": turns}, "/v1/turns/batch").json["results"]
    verdicts = [result["verdict"] for result in results]
    assert (offer, [verdict["route"] for verdict in verdicts]) == ({"status": 204}, ["proceed", "stop"])
    assert verdicts == committed(worker, thread)
    assert server.verdict(FIX)["source"]["topic"] == worker.deployment.turns


def test_a_retry_may_go_to_another_server_and_an_erased_verdict_stays_erased(
    server, worker, thread, tmp_path
):
    turn = {"thread_id": thread, "turn_id": "1", "text": FIX}
    first = server.post(turn)
    with connected(tmp_path, worker.deployment) as other:
        assert other.post(turn).body == first.body
        assert other.post({**turn, "text": "stop"}).problem == (409, "id_reused", "turn_id")
        assert erase(Settings(data_dir=tmp_path), thread_id=thread).verdicts == 1
    with connected(tmp_path, worker.deployment):
        assert erase(Settings(data_dir=tmp_path), thread_id=thread).verdicts == 0
    assert committed(worker, thread) == [first.json]


def test_a_turn_that_brings_its_history_stays_off_the_topic(server):
    assert server.verdict(FIX, context=[])["source"] is None


def test_a_turn_too_large_for_the_topic_is_refused(server):
    assert server.post({"text": "x" * 1_500_000}).problem == (413, "too_large", "text")


def test_with_no_worker_a_call_times_out_and_its_retry_is_not_sent_again(broker, tmp_path):
    deployment = Deployment(broker.bootstrap_servers)
    with connected(tmp_path, deployment, server_timeout=0.5) as server:
        for _ in range(2):
            assert server.post({"turn_id": "1", "text": FIX}).problem == (504, "no_verdict", None)
    assert len(clients.read(deployment, deployment.turns)) == 1


def test_with_no_broker_the_server_is_alive_and_refuses_at_once(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with running_server(tmp_path, bootstrap_servers=f"127.0.0.1:{silent.getsockname()[1]}") as server:
            assert (server.get("/healthz").status, server.get("/readyz").status) == (200, 503)
            assert server.post({"text": FIX}).problem == (503, "no_broker", None)
