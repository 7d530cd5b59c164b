"""`send`, a real worker and `tail`, and the examples, which take the same path."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from aiokafka import AIOKafkaProducer

from tests.support.brokers import unique, write
from tests.support.commands import TURNOUT, json_lines, parsed, started, turnout, variables
from tests.support.worker import Deployment, Worker, wait_for
from turnout.devtools.broker import free_port
from turnout.formats.turns import read_turn, sent_at_ms
from turnout.kafka.following import follow
from turnout.kafka.topics import ensure_topic
from turnout.resources import DATA
from turnout.settings import Settings

ROOT = Path(__file__).parents[2]
FIX = "fix the login crash"


@pytest.fixture(scope="module")
def live(broker):
    """The settings of a deployment that has a worker."""
    deployment = Deployment(broker.bootstrap_servers)
    with Worker(deployment, partitions=2) as worker:
        worker.wait_until_ready()
        yield deployment.settings


@pytest.fixture
def idle(broker):
    """The settings of one that has none."""
    return {**Deployment(broker.bootstrap_servers).settings, "partitions": 1}


def tail(settings, thread, count, *flags):
    command = [*TURNOUT, "tail", "--thread", thread, "--count", str(count), *flags]
    return subprocess.check_output(command, env=environment(settings), text=True, timeout=90)


def environment(settings):
    return {**os.environ, **variables(settings)}


def records_on(settings, topic):
    async def read():
        return [record async for record in follow(Settings(**settings), settings[topic], to_end=True)]

    return asyncio.run(read())


def test_a_log_goes_to_the_topic_as_plain_turns_keyed_by_thread(idle):
    logs = ROOT / "tests" / "fixtures" / "logs"
    chat = json.dumps([{"Role": "assistant", "Content": "Shall I?"}])
    sent = turnout("send", logs / "codex.jsonl", "-", "--thread", "t-1", stdin=chat, **idle)
    assert sent.stderr.startswith("Sent 5 turns")
    assert [(each.key, read_turn(each.value).role) for each in records_on(idle, "turns_topic")] == [
        *[(b"c-1", role) for role in ("user", "assistant", "user", "user")],
        (b"t-1", "assistant"),
    ]


def test_the_worker_and_classify_agree(live):
    turns = parsed((ROOT / "training" / "acts.jsonl").read_text())[:400]
    turns += [
        {**turn, "turn_id": at}
        for at, turn in enumerate(parsed((DATA / "demo-conversation.jsonl").read_text()))
    ]
    expected = parsed(turnout("classify", "-", stdin=json_lines(turns)).stdout)
    assert len(expected) == sum(turn.get("role", "user") == "user" for turn in turns)
    assert turnout("send", "-", stdin=json_lines(turns), **live).stderr.startswith(f"Sent {len(turns)} turns")

    def by_id(verdicts):
        fields = ("route", "intent", "context", "reasons", "task", "confidence")
        return {(it["thread_id"], it["turn_id"]): [it[name] for name in fields] for it in verdicts}

    def decided():
        verdicts = parsed(turnout("tail", "--json", "--no-follow", **live).stdout)
        return [it for it in verdicts if it["thread_id"] in {turn["thread_id"] for turn in turns}]

    wait_for(lambda: len(decided()) >= len(expected), "every verdict")
    assert len(decided()) == len(expected)
    assert by_id(decided()) == by_id(expected)


def test_typed_turns_share_a_thread_and_tail_shows_them_to_a_person(live):
    thread = unique("typed")
    assert turnout("send", "--thread", thread, stdin=f"{FIX}\n/agent On it.\n", **live).exit_code == 0
    assert turnout("send", "--thread", thread, "--text", "stop \x1b[2J", **live).exit_code == 0
    shown = tail(live, thread, 2)
    assert f"[{thread}] user: {FIX}\n  -> dispatch fix" in shown
    assert "stop \\x1b[2J\n" in shown
    flags = ("--json", "--no-follow", "--thread", thread, "--route", "dispatch")
    assert [verdict["text"] for verdict in parsed(turnout("tail", *flags, **live).stdout)] == [FIX]


def test_a_mended_dead_letter_goes_back_once_with_its_key_and_headers(live):
    thread, headers = unique("dead"), [("traceparent", b"00-abc"), ("binary", b"\xff")]

    async def produce():
        async with AIOKafkaProducer(bootstrap_servers=live["bootstrap_servers"]) as producer:
            for value in (json.dumps({"message": FIX}).encode(), b"\xff\xfe\xfd"):
                await producer.send_and_wait(live["turns_topic"], value, thread.encode(), headers=headers)

    asyncio.run(produce())
    fixable, binary = parsed(tail(live, thread, 2, "--dead", "--json"))
    assert (fixable["dead_letter"]["reason"], binary["value_base64"]) == ("no_text", "//79")
    assert "dead letter no_text" in turnout("tail", "--dead", "--no-follow", **live).stdout
    fixable["value"] = {"text": fixable["value"]["message"]}
    result = turnout(
        "send",
        "-",
        stdin=json_lines([fixable, fixable, binary, {"thread_id": thread, "text": "stop"}]),
        **live,
    )
    assert result.exit_code == 3
    assert "line 3: Not JSON" in result.stderr
    assert [verdict["route"] for verdict in parsed(tail(live, thread, 2, "--json"))] == ["dispatch", "stop"]
    revived = [record for record in records_on(live, "turns_topic") if record.key == thread.encode()][2]
    assert list(revived.headers) == headers
    assert sent_at_ms(read_turn(revived.value)) == fixable["dead_letter"]["timestamp"]


def test_send_keys_by_thread_keeps_unknown_fields_and_names_what_it_leaves_out(idle):
    turns = [
        {"thread_id": 7, "text": "a", "mood": "grim"},
        {"role": "user"},
        {"text": "x" * 2**21},
        {"text": "\ud800"},
    ]
    result = turnout("send", "-", stdin=json_lines(turns), **idle)
    assert result.exit_code == 3
    assert "line 2: The turn has no" in result.stderr
    assert "line 3: The record is 2,097," in result.stderr
    sent = [(record.key, json.loads(record.value)) for record in records_on(idle, "turns_topic")]
    assert sent == [(b"7", turns[0]), (None, turns[3])]


def test_tail_shows_only_what_was_committed_and_names_what_is_no_verdict(idle):
    aborted, committed = turnout(
        "classify", stdin=json_lines([{"text": FIX}, {"text": "stop"}])
    ).stdout.splitlines()
    servers, topic = idle["bootstrap_servers"], idle["dispatch_topic"]

    async def produce():
        await ensure_topic(Settings(**idle), topic)
        await write(servers, topic, b'{"text": "no verdict"}')
        async with AIOKafkaProducer(bootstrap_servers=servers, transactional_id=topic) as producer:
            for value, end in (
                (aborted, producer.abort_transaction),
                (committed, producer.commit_transaction),
            ):
                await producer.begin_transaction()
                await producer.send_and_wait(topic, value.encode())
                await end()

    asyncio.run(produce())
    result = turnout("tail", "--json", "--count", 1, **idle)
    assert result.stdout == committed + "\n"
    assert "offset 0: Not a verdict" in result.stderr
    assert result.exit_code == 3


def test_tail_can_skip_what_is_already_there(live):
    thread = unique("new")
    turnout("send", "--thread", thread, "--text", FIX, **live)
    tail(live, thread, 1)
    with started(
        [*TURNOUT, "tail", "--new", "--json", "-n", "1", "--thread", thread], env=environment(live)
    ) as process:
        assert b"Waiting for new records" in process.stderr.readline()
        turnout("send", "--thread", thread, "--text", "stop", **live)
        assert json.loads(process.communicate(timeout=90)[0])["route"] == "stop"


def test_tail_does_not_create_a_missing_topic(idle):
    for _ in range(2):
        result = turnout("tail", "--no-follow", **idle)
        assert result.exit_code == 1
        assert f"There is no topic {idle['dispatch_topic']}" in result.stderr


@pytest.mark.parametrize("command", [["send", "--text", "stop"], ["tail"]])
def test_a_broker_that_is_down_is_named(command):
    address = f"127.0.0.1:{free_port()}"
    result = turnout(*command, "--bootstrap-servers", address)
    assert result.exit_code == 1
    assert address in result.stderr


def example(name, *arguments):
    return [sys.executable, ROOT / "examples" / f"{name}.py", *arguments]


def test_the_example_consumer_acts_on_each_route_that_the_example_producer_starts(live):
    thread = unique("example")
    subprocess.run(example("producer", thread, FIX), env=environment(live), check=True)
    conversation = [
        {**turn, "thread_id": thread} for turn in parsed((DATA / "demo-conversation.jsonl").read_text())
    ]
    turnout("send", "-", stdin=json_lines([*conversation, {"thread_id": thread, "text": "stop"}]), **live)
    actions, verdicts_only = [], {**live, "interrupts_topic": unique("absent")}
    with started(example("consumer"), env=environment(verdicts_only), text=True) as consumer:
        for line in consumer.stdout:
            if line.startswith(repr(thread)):
                actions.append(line.split()[1])
            if actions.count("pause") == 2:
                break
    assert actions[0] == "run"
    assert set(actions) == {"run", "reply", "ask", "pause", "carry", "tell", "obey"}


def test_the_example_hook_sends_a_prompt_silently_and_never_blocks_one(live):
    session = unique("session")
    event = {
        "session_id": session,
        "cwd": "/home/dev/shop",
        "hook_event_name": "UserPromptSubmit",
        "prompt": FIX,
    }

    def hook(settings):
        command, variables = example("claude_code_hook"), environment(settings)
        return subprocess.run(command, input=json.dumps(event), env=variables, capture_output=True, text=True)

    sent, unsent = hook(live), hook({"bootstrap_servers": f"127.0.0.1:{free_port()}"})
    assert (sent.returncode, sent.stdout, unsent.returncode, unsent.stdout) == (0, "", 1, "")
    (verdict,) = parsed(tail(live, session, 1, "--json"))
    assert (verdict["route"], verdict["repo"]) == ("dispatch", "shop")


def test_the_example_hook_finds_the_projects_settings_and_sends_no_sub_agents_report(live, tmp_path):
    session = unique("session")
    (tmp_path / "turnout.toml").write_text("".join(f'{key} = "{value}"\n' for key, value in live.items()))
    variables = environment({}) | {"CLAUDE_PROJECT_DIR": str(tmp_path)}
    for prompt in ("<task-notification>Now deploy it.</task-notification>", FIX):
        event = json.dumps({"session_id": session, "cwd": "/", "prompt": prompt})
        subprocess.run(example("claude_code_hook"), input=event, env=variables, text=True, check=True)
    (verdict,) = parsed(tail(live, session, 1, "--json"))
    assert (verdict["text"], verdict["repo"]) == (FIX, tmp_path.name)
