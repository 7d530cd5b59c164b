import asyncio
import json
from pathlib import Path

import pytest
from aiokafka import AIOKafkaProducer

from tests.support.brokers import create_topic, read_committed, unique
from tests.support.commands import json_lines, turnout
from tests.support.messages_api import MessagesApi
from turnout.domain.digest import trace_hash
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Source, Turn
from turnout.engine.pipeline import Pipeline
from turnout.formats.verdicts import encode_verdict
from turnout.settings import Settings

CONVERSATION = ["fix the login crash", "the other one", "add a test for it", "yes", "stop", "thanks"]


def classify(texts, *flags, **settings):
    turns = [each if isinstance(each, dict) else {"thread_id": "t", "text": each} for each in texts]
    result = turnout("classify", *flags, stdin=json_lines(turns), **settings)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout_bytes.splitlines()]


def replay(records, **settings):
    result = turnout("replay", "--json", "-", stdin=json_lines(records), **settings)
    return result.exit_code, json.loads(result.stdout)


def reproduces(records, **settings):
    code, found = replay(records, **settings)
    assert (found["fields"], found["altered"]) == ({}, [])
    return (code, found["reproduced"]) == (0, len(records))


@pytest.mark.parametrize("flags", [(), ("--recorded-rewrites",)])
def test_unchanged_rules_reproduce_every_trace_hash(flags):
    files = sorted((Path(__file__).parents[2] / "training").glob("*.jsonl"))
    turns = [json.loads(line) for file in files for line in file.read_bytes().splitlines()[:40]]
    settings = {"compound_dispatch": "true"}
    assert reproduces(classify([*turns, *CONVERSATION], *flags, **settings), **settings)


def test_a_clarified_conversation_is_reproduced_with_no_model_call(monkeypatch):
    with MessagesApi() as api:
        for name, value in api.environment.items():
            monkeypatch.setenv(name, value)
        settings = {"clarifier": "gate", "normalizer_timeout": "30"}
        api.clarify = lambda call: "clear" if "<answered>" in call.message else "good"
        verdicts = classify(["fix the crash", "the one on the login page"], **settings)
        calls = len(api.calls)
        assert [each["route"] for each in verdicts] == ["clarify", "dispatch"]
        assert reproduces(verdicts, **settings)
        assert len(api.calls) == calls


def test_a_verdict_made_without_the_grammar_is_replayed_without_it():
    assert reproduces([*classify(CONVERSATION, prolog="off"), *classify(CONVERSATION)])


def test_a_missing_grammar_is_named_as_the_cause():
    code, found = replay(classify(["fix the crash"]), prolog="off")
    assert (code, found["causes"]) == (4, {"grammar": 1})


@pytest.mark.parametrize(
    "text",
    ["fix the crash " + "word " * 9_000, "\n" * 9_000 + "fix it" + " " * 9_000 + "?"],
    ids=["long", "padded"],
)
@pytest.mark.parametrize("overdue", [False, True])
def test_a_workers_verdict_is_reproduced_even_late_and_cut_to_fit(text, overdue):
    turn = Turn(text, thread_id="t", metadata={"n": [1.0, 2**63]}, source=Source("turns", 2, 7))
    verdict = Pipeline(Settings()).decide(turn, NEW_THREAD, overdue=overdue).verdict
    record = json.loads(encode_verdict(verdict, max_bytes=1_000))
    assert record["text_truncated"]
    assert reproduces([record])


def test_a_label_or_another_key_order_alters_nothing():
    (verdict,) = classify(["fix the crash"])
    assert reproduces([dict(sorted(verdict.items())) | {"label": {"act": "remark"}}])


@pytest.mark.parametrize(
    "edit",
    [
        {"route": "note"},
        {"route": "launch"},
        {"text": "fix it"},
        {"task": "drop it"},
        {"text": None},
        {"trace_hash": ""},
    ],
)
def test_an_edited_verdict_is_reported_as_altered(edit):
    (verdict,) = classify(["fix the crash"])
    code, found = replay([verdict, verdict | edit])
    assert (code, found["reproduced"], found["altered"]) == (5, 1, ["standard input, line 2"])


def test_an_edit_with_a_fresh_hash_does_not_follow_from_its_inputs():
    forged = classify(["thanks"])[0] | {"route": "dispatch"}
    code, found = replay([forged | {"trace_hash": trace_hash(forged)}])
    assert (code, found["causes"], found["fields"]) == (4, {"unexplained": 1}, {"route": 1})


def test_a_new_threshold_shows_which_routes_change_and_why():
    verdicts = classify(["stop", "change the crash page \x1b[2J"], min_confidence="0")
    settings = {"min_confidence": "1"}
    code, found = replay(verdicts, **settings)
    (change,) = found["rerouted"]
    assert (code, found["reproduced"], change["id"], change["causes"]) == (
        4,
        1,
        verdicts[1]["id"],
        ["settings"],
    )
    assert (change["before"]["routing"]["route"], change["after"]["routing"]["route"]) == (
        "dispatch",
        "clarify",
    )
    shown = turnout("replay", "-", stdin=json_lines(verdicts), **settings).stdout
    assert shown.startswith("2 replayed: 1 reproduced, 1 rerouted")
    assert r"change the crash page \x1b[2J" in shown
    assert f"now: {change['after']['reasons'][-1]}" in shown


def test_new_stages_count_as_rerouting():
    verdicts = classify(["fix the crash"])
    code, found = replay(verdicts, stages=json.dumps({verdicts[0]["workflow"]: ["patch"]}))
    (change,) = found["rerouted"]
    assert (code, change["causes"], change["after"]["routing"]["stages"]) == (4, ["rules"], ["patch"])


def test_a_record_that_is_no_verdict_is_named_and_the_rest_are_replayed():
    result = turnout("replay", "-", stdin=json_lines([{"text": "a turn"}, *classify(["stop"])]))
    assert result.exit_code == 3
    assert "standard input, line 1: Not a verdict" in result.stderr
    assert result.stdout.startswith("1 replayed: 1 reproduced")


def test_nothing_to_replay_is_no_success():
    result = turnout("replay", "-", stdin="")
    assert (result.exit_code, result.stderr) == (1, "Error: There are no verdicts in standard input.\n")


def test_the_topics_committed_verdicts_are_replayed(broker):
    servers, verdicts = broker.bootstrap_servers, classify(CONVERSATION)

    async def fill():
        topic = await create_topic(servers, partitions=3)
        async with AIOKafkaProducer(bootstrap_servers=servers, transactional_id=unique("replay")) as producer:
            await producer.begin_transaction()
            await producer.send_and_wait(topic, b"aborted", partition=0)
            await producer.abort_transaction()
            async with producer.transaction():
                for verdict in verdicts:
                    await producer.send_and_wait(topic, json.dumps(verdict).encode(), partition=0)
        await read_committed(servers, topic, len(verdicts))
        return topic

    result = turnout("replay", "--json", "-b", servers, "--dispatch-topic", asyncio.run(fill()))
    assert (result.exit_code, json.loads(result.stdout)["reproduced"]) == (0, len(verdicts))
