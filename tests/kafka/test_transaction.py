"""Exactly once, whichever step of the commit goes wrong."""

import asyncio
import signal
from pathlib import Path

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition

from tests.kafka import clients
from tests.kafka.clients import assert_each_once_in_context, ids, numbered, send, turn, verdicts
from tests.support.sabotage import STEPS
from tests.support.worker import Worker, wait_for
from turnout.kafka.failures import RetryableError
from turnout.kafka.state import restore
from turnout.kafka.worker.transaction import Writer
from turnout.settings import Settings

TURNS = 30
# Small transactions, so that the second has one before it and one after.
SMALL = {"max_in_flight": 10, "session_timeout": 1.5}


async def test_every_call_that_a_commit_makes_is_in_a_step_that_is_tested(monkeypatch):
    writer, performed = Writer(Settings(), 0), []
    await writer.producer.stop()
    writer.producer = None  # any use of it outside the steps raises
    for step in STEPS:
        monkeypatch.setattr(writer, step, lambda *_, step=step: asyncio.sleep(0, performed.append(step)))
    await writer.commit([], 1)
    assert tuple(performed) == STEPS


def test_a_kill_after_each_step_loses_and_doubles_nothing(deployment):
    send(deployment, numbered(range(100)))
    for step in STEPS:
        with Worker(deployment, sabotage=["--after", step, "--nth", "2"], **SMALL) as doomed:
            assert doomed.wait_for_exit() == -signal.SIGKILL, step
    with Worker(deployment) as successor:
        assert_each_once_in_context(verdicts(successor), 100)
    assert len(clients.read(deployment, deployment.dispatch, "read_uncommitted")) > 100


def test_without_transactions_a_kill_doubles_verdicts(deployment):
    send(deployment, numbered(range(TURNS)))
    with Worker(deployment, sabotage=["--no-transactions", "--after", "confirm"], **SMALL) as doomed:
        assert doomed.wait_for_exit() == -signal.SIGKILL
    with Worker(deployment) as successor:
        assert ids(verdicts(successor)).count(0) == 2


@pytest.mark.parametrize("step", ["confirm", "end"], ids=["not committed", "committed"])
def test_after_a_commit_of_unknown_outcome_the_worker_starts_again_from_what_is_committed(deployment, step):
    send(deployment, numbered(range(TURNS)))
    with Worker(deployment, sabotage=["--after", step, "--fault", "fail", "--nth", "2"], **SMALL) as worker:
        assert_each_once_in_context(verdicts(worker), TURNS)
        assert worker.metric("turnout_transactions_total", outcome="failed") == 1
        assert worker.metric("turnout_recoveries_total") >= 1


def test_a_worker_frozen_in_a_transaction_is_fenced_and_then_rejoins(deployment):
    send(deployment, numbered(range(TURNS)))
    with Worker(deployment, sabotage=["--after", "confirm", "--fault", "freeze"], **SMALL) as frozen:
        wait_for(lambda: "State:\tT" in Path(f"/proc/{frozen.process.pid}/status").read_text())
        with Worker(deployment) as successor:
            assert_each_once_in_context(verdicts(successor), TURNS)
            frozen.signal(signal.SIGCONT)
            frozen.wait_for_metric("turnout_transactions_total", 1, outcome="failed")
        send(deployment, numbered(range(TURNS, TURNS + 5)))
        assert_each_once_in_context(verdicts(frozen), TURNS + 5)


async def test_a_restore_names_a_transaction_that_does_not_end(deployment, monkeypatch):
    monkeypatch.setattr(restore, "_HELD_SECONDS", 0.1)
    source = TopicPartition(deployment.turns, 0)
    reader = AIOKafkaConsumer(bootstrap_servers=deployment.servers, isolation_level="read_committed")
    producing = clients.producer(deployment, transactional_id=deployment.name)
    async with reader, producing as producer, producer.transaction():
        await producer.send_and_wait(source.topic, b"{}")
        with pytest.raises(RetryableError, match=r"at offset 0\..*find-hanging"):
            await restore.restore(reader, source, 0, 1, lambda: None)


def test_a_verdict_that_the_broker_refuses_commits_no_offset_and_ends_the_worker(deployment):
    with Worker(deployment) as worker:
        worker.wait_until_ready()
        clients.configure(deployment, deployment.dispatch, max_message_bytes=1_000)
        send(deployment, [turn("fix the crash", "0")])
        assert worker.wait_for_exit() == 1
        assert "MessageSizeTooLarge" in worker.log
        assert f"{deployment.dispatch} takes records of only 1,000 bytes" in worker.log
        clients.configure(deployment, deployment.dispatch, max_message_bytes=2**20)
        assert ids(verdicts(worker.start())) == [0]
