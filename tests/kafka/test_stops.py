"""A stop order waits for no other thread, no model and no backlog."""

import json
import os
import sys

import pytest
from jsonschema import validate

from tests.kafka import clients
from tests.kafka.clients import ids, send, turn, verdicts
from tests.support.commands import started, variables
from tests.support.worker import ROOT, Deployment
from turnout.resources import shipped_folder

WORDY_STOP = "please stop, I changed my mind about the slow migration and I have to talk to the team first"


def published(deployment, topic):
    return [json.loads(record.value) for record in clients.read(deployment, topic)]


def test_what_was_committed_past_a_slow_call_is_not_decided_again_after_a_crash(deployment, api, release):
    threadless = {"value": json.dumps({"text": "fix the cart", "turn_id": "3"}).encode()}
    slow = [turn("fix the slow crash", "0", "slow"), turn("run the tests", "1", "slow")]
    send(deployment, [*slow, {"value": b"?"}, threadless, turn(WORDY_STOP, "4")])
    with clients.worker_with_model(deployment, api, session_timeout=1.5) as worker:
        worker.wait_for_metric("turnout_verdicts_total", 2)
        assert sorted(ids(published(deployment, deployment.dispatch))) == [3, 4]
        assert WORDY_STOP not in [call.text for call in api.calls]
        position = json.loads(clients.read(deployment, deployment.state)[-1].value)
        validate(position, json.loads((shipped_folder("schemas") / "thread-state.schema.json").read_text()))
        assert (position["format"], position["offset"], position["pending"]) == (2, 0, [0, 1])
        worker.kill()
        release.set()
        found = verdicts(worker.start())
    assert (sorted(ids(found[:2])), ids(found[2:]), clients.context_ids(found[3])) == ([3, 4], [0, 1], [0])
    assert len(clients.read(deployment, deployment.dead)) == 1
    assert json.loads(clients.read(deployment, deployment.state)[-1].value)["format"] == 1


def test_behind_a_backlog_a_stop_is_signalled_and_the_example_consumer_skips_earlier_work(
    broker, api, release
):
    deployment = Deployment(broker.bootstrap_servers)
    clients.create(deployment, partitions=2)
    backlog = [turn(f"fix the slow crash {number}", str(number), f"other-{number}") for number in range(20)]
    mine = [turn("fix the login crash", "20"), turn("stop", "21"), turn("fix the cart crash", "22")]
    with clients.worker_with_model(deployment, api, model_concurrency=2) as worker:
        worker.wait_until_ready()
        send(deployment, [{**it, "partition": 0} for it in backlog + mine])
        (signal,) = worker.wait_until(lambda: published(deployment, deployment.interrupts))
        validate(signal, json.loads((shipped_folder("schemas") / "interrupt.schema.json").read_text()))
        assert (signal["thread_id"], signal["source"]["offset"]) == ("t", 21)
        assert published(deployment, deployment.dispatch) == []

        send(deployment, [{**turn("stop", "23", "elsewhere"), "partition": 1}])
        worker.wait_for_metric("turnout_verdicts_total", 1, route="stop")  # with every model call taken

        command, actions = [sys.executable, ROOT / "examples" / "consumer.py"], []
        with started(command, env=os.environ | variables(deployment.settings), text=True) as consumer:
            for line in filter(lambda line: line.startswith("'t' "), consumer.stdout):
                actions.append(line.split()[1])
                release.set()
                if "cart" in line:
                    break
        assert actions == ["pause", "skip", "pause", "run"]
        assert ids(it for it in verdicts(worker) if it["thread_id"] == "t") == [20, 21, 22]
        worker.wait_for_metric("turnout_interrupts_total", 2)
        assert worker.metric("turnout_stop_latency_seconds_count") == 2


@pytest.mark.parametrize("signal_first", [True, False])
def test_the_example_consumer_is_not_halted_by_a_signal_that_comes_again(signal_first, capsys):
    from examples.consumer import Agent

    def at(offset, turn_id):
        return {
            "thread_id": "t",
            "turn_id": turn_id,
            "source": {"topic": "x", "partition": 0, "offset": offset},
        }

    def verdict(offset, route):
        fields = {"interrupts": False, "constraints": [], "stages": [], "task": "fix it"}
        return at(offset, str(offset)) | fields | {"route": route}

    agent = Agent()
    if signal_first:
        agent.on_signal(at(1, "1"))
    agent.on_verdict(verdict(1, "stop"))
    agent.on_signal(at(5, "1"))  # the producer sent that turn again
    agent.on_verdict(verdict(2, "dispatch"))
    agent.on_signal(at(1, "1"))
    actions = [line.split()[1] for line in capsys.readouterr().out.splitlines()]
    assert actions == ["pause"] * (1 + signal_first) + ["run"]
