"""What operators do works, or stops the worker with the cause. Nothing drops turns silently."""

import asyncio
import json
from dataclasses import replace

import pytest

from tests.kafka import clients
from tests.kafka.clients import assert_each_once_in_context, context_ids, ids, numbered, send, verdicts
from tests.support.worker import Worker
from turnout.errors import ConfigError
from turnout.formats.state import thread_key
from turnout.kafka.topics import check_topics, state_topic, topic_names
from turnout.settings import Settings


def warnings(worker):
    return " ".join(event["event"] for event in worker.events if event["level"] == "warning")


def test_added_partitions_grow_the_state_topic_with_a_warning(deployment):
    with Worker(deployment) as worker:
        verdicts(worker)
        clients.grow(deployment, 3)
        worker.wait_for_metric("turnout_partitions", 3)
        send(deployment, [{**record, "partition": 2} for record in numbered(range(3))])
        assert_each_once_in_context(verdicts(worker), 3)
    assert clients.layout(deployment, deployment.state).partitions == 3
    assert "move to another partition lose their context" in warnings(worker)


def test_offsets_that_age_out_or_are_reset_are_followed_with_a_warning(deployment):
    send(deployment, numbered(range(3)))
    with Worker(deployment) as worker:
        verdicts(worker)

        worker.stop()
        send(deployment, numbered(range(3, 7)))
        clients.age_out(deployment, before=5)
        assert ids(verdicts(worker.start())) == [0, 1, 2, 5, 6]
        assert "Offsets 3 to 4 aged out unread" in warnings(worker)
        assert worker.metric("turnout_lost_offsets_total") == 2

        worker.stop()
        send(deployment, numbered(range(7, 10)))
        clients.reset_offset(deployment, 9)
        assert ids(verdicts(worker.start()))[5:] == [9]
        assert "reset from 7 to 9. The turns between get no verdict" in warnings(worker)

        worker.stop()
        clients.reset_offset(deployment, 8)
        *_, first_time, skipped_before, again = verdicts(worker.start())
        assert "reset from 10 to 8. Turns from there are decided again" in warnings(worker)
    assert again["id"] == first_time["id"]
    assert (context_ids(skipped_before), context_ids(again)) == ([], [8])


def test_a_turns_topic_made_again_while_the_worker_runs_is_read_from_its_start(deployment):
    send(deployment, numbered(range(2)))
    with Worker(deployment) as worker:
        verdicts(worker)
        clients.delete(deployment, deployment.turns)
        worker.wait_for_log("Waiting for it to return")
        assert clients.layout(deployment, deployment.turns) is None
        clients.create(deployment)
        send(deployment, numbered(range(2, 8)))  # more than the old one held, so the old offset is in range
        assert_each_once_in_context(verdicts(worker), 8)
    assert "deleted and made again" in warnings(worker)


def test_a_deleted_state_topic_ends_the_worker_and_the_next_goes_on_without_context(deployment):
    send(deployment, numbered(range(2)))
    with Worker(deployment, recovery_timeout=2) as worker:
        verdicts(worker)
        clients.delete(deployment, deployment.state)
        assert worker.wait_for_exit() == 1
    assert f"without progress. Deleted while the worker ran: {deployment.state}" in worker.log
    send(deployment, numbered([2]))
    with Worker(deployment) as worker:
        assert [context_ids(verdict) for verdict in verdicts(worker)] == [[], [0], []]
    assert "threads start with no context" in warnings(worker)


def test_a_broker_without_topic_ids_or_settings_gets_warnings_and_the_same_state(deployment):
    send(deployment, numbered(range(2)))
    with Worker(deployment) as worker:
        verdicts(worker)
    send(deployment, numbered(range(2, 4)))
    with Worker(deployment, sabotage=["--old-broker"]) as worker:
        assert_each_once_in_context(verdicts(worker), 4)
    assert "does not show these topics' settings" in warnings(worker)
    assert "gives no topic ids" in warnings(worker)


def test_a_state_topic_that_is_not_compacted_stops_the_worker(deployment):
    clients.create(deployment, deployment.state)
    with Worker(deployment) as worker:
        assert worker.wait_for_exit() == 1
    assert f"The state topic {deployment.state} is not compacted" in worker.log


def test_state_from_a_newer_version_stops_the_worker_until_it_has_a_tombstone(deployment):
    clients.create(deployment, deployment.state, cleanup_policy="compact")
    newer = {"key": thread_key("t"), "value": json.dumps({"format": 2, "text": "zanzibar"}).encode()}
    send(deployment, [newer], deployment.state)
    send(deployment, numbered([0]))
    with Worker(deployment) as worker:
        assert worker.wait_for_exit() == 1
        assert "offset 0: a newer version wrote it, in format 2" in worker.log
        send(deployment, [{**newer, "value": None}], deployment.state)
        assert ids(verdicts(worker.start())) == [0]
    assert "zanzibar" not in worker.log


def test_two_groups_on_one_topic_each_decide_every_turn_and_the_second_is_warned(deployment):
    send(deployment, numbered(range(3)))
    with Worker(deployment) as first:
        verdicts(first)
        with Worker(replace(deployment, group_suffix="other")) as second:
            assert ids(verdicts(second)) == [0, 1, 2, 0, 1, 2]
        assert first.metric("turnout_recoveries_total") == 0
    assert "need dispatch topics of their own" in warnings(second)


@pytest.mark.parametrize(
    ("topic", "config", "complaint"),
    [
        ("state", {"cleanup_policy": "compact,delete"}, "also deleted by age"),
        ("dispatch", {"cleanup_policy": "compact"}, "keeps only the last record of each thread"),
        ("dead", {"max_message_bytes": 10_000}, "takes records of only 10,000 bytes"),
    ],
)
def test_checking_names_missing_and_unfit_topics_and_creates_none(deployment, topic, config, complaint):
    clients.create(deployment, getattr(deployment, topic), **config)
    missing, (problem,) = asyncio.run(check_topics(Settings(**deployment.settings)))
    assert complaint in problem
    assert [clients.layout(deployment, name) for name in missing] == [None, None]


def test_any_group_gets_a_legal_state_topic_of_its_own():
    names = {state_topic(Settings(group=group)) for group in ("a b", "a/b", "a-b", "é" * 250, "é" * 251)}
    assert len(names) == 5
    for name in names:
        Settings(turns_topic=name)


def test_verdicts_cannot_be_sent_to_the_turns_topic():
    with pytest.raises(ConfigError, match="three different topics"):
        topic_names(Settings(dispatch_topic="chat.turns"))
