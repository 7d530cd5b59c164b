"""The worker on a good day."""

import json
import socket
import time
from dataclasses import replace

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition

from tests.kafka import clients
from tests.kafka.clients import assert_each_once_in_context, numbered, send, turn, verdicts
from tests.support.worker import Deployment, Worker
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Source
from turnout.engine.pipeline import Pipeline
from turnout.formats.state import POSITION_KEY, thread_key
from turnout.formats.turns import read_turn
from turnout.formats.verdicts import encode_verdict
from turnout.kafka.state.restore import Snapshot, is_current
from turnout.settings import Settings

TRACEPARENT = b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
CONVERSATION = [
    {**turn("fix the crash in zanzibar.py and add a test", "1"), "headers": [("traceparent", TRACEPARENT)]},
    turn("Fixed. Shall I run the tests?", "2", role="assistant"),
    turn("be brief", "3", role="system"),
    {"key": b"t", "value": None},
    turn("yes, go ahead", "4"),
    turn("yes, go ahead", "4"),
    {"key": b"t", "value": b"zanzibar is not JSON"},
    turn("stop", "5"),
]


@pytest.fixture(scope="module")
def conversed(broker):
    """A worker that made its own topics, and has decided the conversation."""
    with Worker(Deployment(broker.bootstrap_servers), partitions=2, log_level="debug") as worker:
        worker.wait_until_ready()
        send(worker.deployment, CONVERSATION)
        worker.wait_for_metric("turnout_verdicts_total", 3)
        yield worker


def test_verdicts_are_those_of_the_pipeline_with_no_broker(conversed):
    pipeline, thread, expected = Pipeline(Settings()), NEW_THREAD, []
    for record in clients.read(conversed.deployment, conversed.deployment.turns):
        if record.value and record.value.startswith(b"{"):
            source = Source(record.topic, record.partition, record.offset)
            outcome = pipeline.step(
                read_turn(record.value, source=source, timestamp_ms=record.timestamp), thread
            )
            thread = outcome.thread or thread
            expected += [json.loads(encode_verdict(outcome.verdict))] if outcome.verdict else []
    assert [verdict["turn_id"] for verdict in expected] == ["1", "4", "5"]
    assert verdicts(conversed) == expected


def test_a_verdict_is_keyed_by_thread_and_carries_its_route_and_trace(conversed):
    verdicts(conversed)
    first, *_, last = clients.read(conversed.deployment, conversed.deployment.dispatch)
    (sent, *_) = clients.read(conversed.deployment, conversed.deployment.turns)
    assert (first.key, first.partition) == (b"t", sent.partition)
    assert dict(first.headers)["traceparent"] == TRACEPARENT
    assert dict(last.headers)["ce_type"] == b"turnout.stop"


def test_metrics_count_what_was_committed(conversed):
    turns = {it.labels["role"]: it.value for it in conversed.samples() if it.name == "turnout_turns_total"}
    assert turns == {"user": 4, "assistant": 1, "system": 1, "tool": 0, "tombstone": 1}
    assert conversed.metric("turnout_duplicates_total") == 1
    assert conversed.metric("turnout_dead_letters_total", reason="not_json") == 1
    assert conversed.metric("turnout_verdicts_total", route="stop", work_type="none") == 1
    assert conversed.metric("turnout_guards_total", guard="stop_order") == 1
    assert conversed.metric("turnout_normalizations_total", outcome="off") == 3
    for histogram in ("confidence", "clauses", "verdict_latency_seconds"):
        assert conversed.metric(f"turnout_{histogram}_count") == 3
    assert conversed.metric("turnout_restore_seconds_count") == 2
    assert conversed.metric("turnout_live_threads") == 1
    assert conversed.metric("turnout_prolog_present") == 1
    assert (conversed.metric("turnout_lag"), conversed.metric("turnout_stalled")) == (0, 0)
    assert conversed.status("/healthz") == 200


def test_known_label_values_start_at_zero(conversed):
    assert conversed.metric("turnout_passthroughs_total", reason="timeout") == 0
    assert conversed.metric("turnout_dead_letters_total", reason="internal_error") == 0
    assert conversed.metric("turnout_transactions_total", outcome="failed") == 0


def test_no_text_reaches_the_logs_or_the_metrics(conversed):
    assert "zanzibar" not in conversed.log + str(conversed.samples())


def test_metrics_listen_on_loopback(conversed):
    assert [event["host"] for event in conversed.events if "port" in event] == ["127.0.0.1"]


def test_context_and_seen_ids_outlive_a_clean_stop(deployment):
    send(deployment, numbered(range(3)))
    with Worker(deployment) as worker:
        verdicts(worker)
        assert worker.stop() == 0
        send(deployment, numbered(range(1, 5)))
        assert_each_once_in_context(verdicts(worker.start()), 5)
    assert {event["level"] for event in worker.events} == {"info"}


def test_a_backlog_writes_one_state_for_each_thread_in_each_bounded_transaction(deployment):
    send(deployment, numbered(range(300)))
    with Worker(deployment, max_in_flight=100, commit_interval=1) as worker:
        assert_each_once_in_context(verdicts(worker), 300)
    records = clients.read(deployment, deployment.state)
    positions = [json.loads(record.value)["offset"] for record in records if record.key == POSITION_KEY]
    assert max(later - earlier for earlier, later in zip([0, *positions], positions, strict=False)) <= 100
    assert 3 <= sum(record.key == thread_key("t") for record in records) <= len(positions) < 10


def test_old_turns_are_asked_about_and_silent_threads_expire_by_record_time(deployment):
    now, hour = int(time.time() * 1_000), 3_600_000
    text = "fix the crash in login.py"
    clients.configure(deployment, deployment.turns, message_timestamp_after_max_ms=2_000 * hour)
    send(
        deployment,
        [
            {**turn(text, "0", "gone"), "timestamp_ms": now - 50 * hour},
            {**turn(text, "1", "back"), "timestamp_ms": now - 49 * hour},
            {**turn(text, "2", "back"), "timestamp_ms": now - 48 * hour},
            {**turn(text, "3", "back"), "timestamp_ms": now},
            {**turn(text, "4", "future"), "timestamp_ms": now + 1_000 * hour},
            {**turn(text, "5", "back"), "timestamp_ms": now},
        ],
    )
    with Worker(deployment, thread_ttl=24 * 3_600) as worker:
        found = verdicts(worker)
        worker.wait_for_metric("turnout_expired_threads_total", 2)
        assert worker.metric("turnout_live_threads") == 2
    assert [verdict["route"] for verdict in found] == ["clarify"] * 3 + ["dispatch"] * 3
    assert [clients.context_ids(verdict) for verdict in found] == [[], [], [1], [], [], [3]]
    last_values = {record.key: record.value for record in clients.read(deployment, deployment.state)}
    assert last_values[thread_key("gone")] is None
    assert last_values[thread_key("back")] is not None


def test_workers_that_join_and_leave_share_the_partitions(broker):
    deployment, threads = Deployment(broker.bootstrap_servers), "abcdefgh"

    def send_round(number):
        send(
            deployment,
            [it for thread in threads for it in numbered(range(number * 20, number * 20 + 20), thread)],
        )

    with Worker(deployment, partitions=2) as first:
        first.wait_until_ready()
        with Worker(deployment) as second:
            send_round(0)
            first.wait_for_metric("turnout_partitions", 1)
            second.wait_for_metric("turnout_partitions", 1)
            assert first.metric("turnout_restore_seconds_count") == 2  # none again for the one that stayed
            send_round(1)
            second.wait_until(lambda: second.metric("turnout_verdicts_total"))
            send_round(2)
            assert second.stop() == 0
        send_round(3)
        found = verdicts(first)
        assert first.metric("turnout_restore_seconds_count") == 3
    for thread in threads:
        assert_each_once_in_context([it for it in found if it["thread_id"] == thread], 80)


async def test_a_snapshot_is_stale_once_another_worker_has_committed_a_state(deployment):
    topic = deployment.turns  # any topic will do
    source, snapshot = TopicPartition(topic, 0), Snapshot(None, None, "id", 0)
    options = {"bootstrap_servers": deployment.servers, "isolation_level": "read_committed"}
    async with (
        AIOKafkaConsumer(**options, fetch_max_wait_ms=20) as reader,
        clients.producer(deployment, transactional_id=deployment.name) as other,
    ):
        for finish, end, expected in (
            (other.abort_transaction, 2, True),
            (other.commit_transaction, 4, False),
        ):
            await other.begin_transaction()
            await other.send_and_wait(topic, b"state")
            await finish()
            assert await is_current(snapshot, reader, source, 0, end) == expected


def test_a_port_in_use_is_named(deployment):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with Worker(deployment, metrics_port=port) as worker:
            assert worker.wait_for_exit() == 1
    assert f"Cannot serve metrics on 127.0.0.1:{port}: Address already in use" in worker.log


def test_with_no_broker_it_waits_then_fails_its_health_check_then_exits_with_the_cause(deployment):
    with socket.socket() as bound:  # and not listening
        bound.bind(("127.0.0.1", 0))
        nowhere = replace(deployment, servers=f"127.0.0.1:{bound.getsockname()[1]}")
        with Worker(nowhere, stall_timeout=0.5, recovery_timeout=3) as worker:
            worker.wait_until(lambda: worker.status("/healthz") == 503)
            assert worker.status("/readyz") == 503
            assert worker.wait_for_exit() == 1
    assert "Waiting for Kafka" in worker.log
    assert f"without progress. No broker answers: {nowhere.servers}" in worker.log
