"""Servers in front of a real broker and worker."""

import json
import socket
from contextlib import contextmanager

import pytest

from tests.kafka import clients
from tests.support.brokers import unique
from tests.support.commands import turnout
from tests.support.server import running_server
from tests.support.worker import Deployment, Worker, wait_for
from turnout.evaluation.labelled import read_examples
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


def test_corrections_by_every_door_reach_the_workers_metrics_and_one_review(server, worker, thread, tmp_path):
    deployment = worker.deployment
    texts = ["fix the cart crash", "why is the cart slow?", "stop the cart job"]
    by_http, by_command, by_topic = (server.verdict(text, thread_id=thread)["id"] for text in texts)
    assert server.get("/v1/review").status == 200  # with no feedback topic yet

    assert server.post({"verdict_id": by_http, "act": "note"}, "/v1/feedback").json["sent"]
    command = turnout(
        "feedback", by_command, "--act", "note", "--data-dir", tmp_path / "a", **deployment.settings
    )
    assert command.exit_code == 0, command.stderr
    raw = [b"not JSON", json.dumps({"verdict_id": by_topic, "act": "note"}).encode()]
    clients.send(deployment, [{"value": value} for value in raw], deployment.feedback)

    worker.wait_for_metric("turnout_feedback_total", 3, outcome="wrong_act")
    worker.wait_for_metric("turnout_bad_feedback_total", 1)
    assert worker.metric("turnout_feedback_total", route="dispatch") >= 1
    assert server.metric("turnout_feedback_total") == 0
    offered = server.get("/v1/review").json["items"]
    assert {item["verdict"]["text"] for item in offered if item["corrected"]} == set(texts)
    turnout("review", "-n", 0, "--data-dir", tmp_path, **deployment.settings)
    labelled = {each.turn.text: each.label.act for each in read_examples(tmp_path / "labels.jsonl")}
    assert labelled == dict.fromkeys(texts, "remark")
    assert server.post({"verdict_id": "0123", "act": "note"}, "/v1/feedback").status == 202


def test_a_feedback_topic_that_refuses_a_correction_loses_no_label(worker, tmp_path):
    settings = worker.deployment.settings | {"feedback_topic": unique("tiny")}
    clients.create(worker.deployment, settings["feedback_topic"], max_message_bytes=64)
    with running_server(tmp_path, **settings) as server:
        correction = {"verdict_id": server.verdict(FIX, context=[])["id"], "act": "note"}
        assert server.post(correction, "/v1/feedback").json == {"label": {"act": "remark"}, "sent": False}
        assert server.metric("turnout_feedback_total") == 1


def test_events_with_one_id_from_two_sources_each_get_a_verdict(server, worker, thread):
    event = {"specversion": "1.0", "id": "1", "data": {"thread_id": thread, "text": "stop"}}
    first, second, again = (server.post(event | {"source": name}).json for name in ("/a", "/b", "/a"))
    assert committed(worker, thread) == [first, second] and again == first
    assert [(it["turn_id"], it["event_source"]) for it in (first, second)] == [("1", "/a"), ("1", "/b")]
