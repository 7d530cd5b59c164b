"""The real SDK between a loopback Slack and the real server."""

import asyncio
import json
import os
import signal
import uuid
from contextlib import asynccontextmanager

import pytest
from aiohttp import ClientSession, web
from aiohttp.test_utils import TestServer

from tests.integrations.slack_api import APP_TOKEN, BOT, BOT_TOKEN, PATIENCE, SlackApi, refusal
from tests.support.commands import TURNOUT, started, turnout, variables
from turnout.devtools.broker import free_port
from turnout.errors import ConfigError, TurnoutError
from turnout.integrations.slack import connection
from turnout.integrations.slack.questions import open_question
from turnout.settings import Settings

FIX, UNCLEAR = "fix the login crash", "the export totals need some attention"
OFFER = "The crash comes from a null session. Shall I fix it?"


class Proxy:
    """Stands before the server, to record each turn and to fail on demand."""

    def __init__(self, server):
        self.turns, self.status, self.failed = [], None, asyncio.Event()
        self._server = server

    async def forward(self, request):
        if self.status:
            self.failed.set()
            return web.Response(status=self.status)
        self.turns.append(await request.json())
        headers = {"Authorization": request.headers["Authorization"]}
        async with (
            ClientSession(self._server.url, headers=headers) as session,
            session.post(request.path, data=await request.read()) as answer,
        ):
            return web.Response(status=answer.status, body=await answer.read())


@pytest.fixture
async def slack(monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)  # the SDK would use it even for loopback
    monkeypatch.setenv("SLACK_BOT_TOKEN", BOT_TOKEN)
    monkeypatch.setenv("SLACK_APP_TOKEN", APP_TOKEN)
    async with SlackApi(channel=f"C{uuid.uuid4().hex[:8].upper()}") as api:
        yield api


@pytest.fixture
async def proxy(server):
    proxy, app = Proxy(server), web.Application()
    app.router.add_post("/v1/turns", proxy.forward)
    async with TestServer(app, host="127.0.0.1") as listening:
        proxy.url = str(listening.make_url(""))
        yield proxy


@pytest.fixture
def settings(slack, proxy, server):
    return {"slack_api_url": slack.url, "server_url": proxy.url, "server_token": server.token}


@asynccontextmanager
async def bridge(slack, settings):
    verdicts, stopping = [], asyncio.Event()
    slack.sockets.clear()
    running = asyncio.create_task(connection.run_until(stopping, Settings(**settings), verdicts.append))
    try:
        yield verdicts
    finally:
        stopping.set()
        await running


@pytest.fixture
async def verdicts(slack, settings):
    async with bridge(slack, settings | {"slack_agent_ids": ["A0AGENT"]}) as emitted:
        yield emitted


async def say(slack, text, **fields):
    return await slack.deliver(slack.message(text, **fields))


async def ask(slack, **fields):
    """The question that an unclear message gets."""
    await say(slack, UNCLEAR, **fields)
    return slack.calls["chat.postMessage"][-1]


async def notice(slack):
    await slack.until(lambda: slack.calls["chat.postEphemeral"])
    return slack.calls["chat.postEphemeral"].pop()


def routes(verdicts):
    return [verdict["route"] for verdict in verdicts]


def buttons(message):
    return [each for block in message["blocks"] if block["type"] == "actions" for each in block["elements"]]


async def test_a_message_is_a_turn_whose_verdict_says_where_to_reply(slack, verdicts):
    text = f"<@U0BOT> {FIX} in <https://shop.example/a?b=1&amp;c=2|the shop>"
    ts = (await say(slack, text))["ts"]
    (verdict,) = verdicts
    assert (verdict["route"], verdict["text"], verdict["requester"]) == ("dispatch", text, "U0A")
    assert (verdict["thread_id"], verdict["turn_id"]) == (f"slack:{slack.channel}:{ts}", ts)
    assert verdict["metadata"] == {"slack": {"channel": slack.channel, "thread_ts": ts, "ts": ts}}
    assert not slack.calls["chat.postMessage"]


@pytest.mark.parametrize("agent", [BOT, {"user": "U0X", "bot_id": "B0X", "app_id": "A0AGENT"}])
async def test_the_agents_reply_is_context_in_its_thread_alone(slack, verdicts, agent):
    root = await say(slack, "why does login crash?")
    await say(slack, OFFER, thread_ts=root["ts"], **agent)
    await say(slack, "yes", thread_ts=root["ts"], subtype="thread_broadcast")
    await say(slack, "stop")
    assert routes(verdicts) == ["answer", "proceed", "stop"]
    assert OFFER in verdicts[1]["task"]
    assert verdicts[2]["context"] == []


async def test_a_direct_message_is_one_conversation_and_is_asked_in_place(slack, verdicts):
    await say(slack, "why does login crash?", channel_type="im")
    await say(slack, "stop", channel_type="im")
    assert "thread_ts" not in await ask(slack, channel_type="im")
    assert {verdict["thread_id"] for verdict in verdicts} == {f"slack:{slack.channel}"}


async def test_what_nobody_said_to_the_agent_is_no_turn(slack, proxy, verdicts):
    question = await ask(slack)
    said = slack.message(FIX)
    for event in [
        slack.message(FIX, user="U0CI", bot_id="B0CI"),
        slack.message(FIX, user="USLACKBOT"),
        slack.message("<@U0A> has joined the channel", subtype="channel_join"),
        slack.message("", subtype="file_share"),
        slack.message(FIX, type="app_mention"),
        slack.change(said, attachments=[{"text": "a link's preview"}]),
        slack.change(said, subtype="tombstone", text="This message was deleted."),
        {"type": "message", "subtype": "message_deleted", "channel": slack.channel, "ts": slack.next_ts()},
        slack.message(**BOT, **question),
    ]:
        await slack.deliver(event)
    assert [turn["text"] for turn in proxy.turns] == [UNCLEAR]


async def test_each_edit_is_a_turn_that_replaces_the_one_before(slack, proxy, verdicts):
    said = await say(slack, FIX)
    await slack.deliver(slack.change(said, text="add tests for the parser"))
    edit = await slack.deliver(slack.change(said, text="stop", thread_ts=said["ts"]))
    await slack.deliver(edit, retry_attempt=1)
    assert routes(verdicts) == ["dispatch", "dispatch", "stop"]
    assert [turn.get("replaces") for turn in proxy.turns] == [None, said["ts"], proxy.turns[1]["turn_id"]]
    await say(slack, "why did it crash?", thread_ts=said["ts"])
    assert [turn["text"] for turn in verdicts[-1]["context"]] == ["stop"]
    assert len({verdict["thread_id"] for verdict in verdicts}) == 1


async def test_without_the_previous_text_only_a_change_marked_as_edited_is_an_edit(slack, verdicts):
    said, edited = await say(slack, FIX), {"text": "stop", "edited": {"user": "U0A", "ts": slack.next_ts()}}
    for fields in ({}, edited, edited):
        await slack.deliver(slack.change(said, **fields) | {"previous_message": None})
    assert routes(verdicts) == ["dispatch", "stop"]


async def test_the_agents_edit_is_what_a_yes_accepts(slack, verdicts):
    root = await say(slack, "why does login crash?")
    reply = await say(slack, "Thinking…", thread_ts=root["ts"], **BOT)
    await slack.deliver(slack.change(reply, text=OFFER))
    await say(slack, "yes", thread_ts=root["ts"])
    assert OFFER in verdicts[-1]["task"]


async def test_retries_make_no_second_turn_or_question(slack, proxy, verdicts):
    event = slack.message(UNCLEAR)
    await asyncio.gather(*(slack.deliver(event, retry_attempt=number) for number in range(3)))
    await slack.deliver(event, retry_attempt=3)
    assert (len(proxy.turns), len(verdicts), len(slack.calls["chat.postMessage"])) == (1, 1, 1)


async def test_a_retry_that_comes_after_a_later_stop_starts_nothing(slack, verdicts):
    root = await say(slack, "why does login crash?")
    late = slack.message(FIX, thread_ts=root["ts"])
    await say(slack, "stop", thread_ts=root["ts"], user="U0B")
    await slack.deliver(late, retry_attempt=1)
    assert routes(verdicts) == ["answer", "stop"]
    assert (await notice(slack))["user"] == "U0A"
    await say(slack, FIX, thread_ts=root["ts"])
    assert routes(verdicts)[-1] == "dispatch"


@pytest.mark.parametrize("channel_type", ["channel", "im"])
async def test_a_press_by_the_person_asked_answers_the_question_once(slack, proxy, verdicts, channel_type):
    question = await ask(slack, channel_type=channel_type)
    options = verdicts[0]["options"]
    assert [button["text"]["text"] for button in buttons(question)] == [each["label"] for each in options]

    await slack.press(question, user="U0B")
    refused = await notice(slack)
    assert (refused["user"], refused["text"]) == ("U0B", "Only <@U0A> can answer this question.")

    await asyncio.gather(slack.press(question, 0), slack.press(question, -1))
    await slack.until(lambda: slack.calls["chat.update"])
    await say(slack, "stop", thread_ts=question.get("thread_ts"), channel_type=channel_type)
    assert [turn["text"] for turn in proxy.turns] == [UNCLEAR, options[0]["label"], "stop"]
    assert verdicts[1]["clarification"]["request"] == UNCLEAR
    assert verdicts[1]["act"] == options[0]["act"]
    closed = slack.calls["chat.update"][0]
    assert (closed["ts"], buttons(closed)) == (question["ts"], [])
    assert f"chose: {options[0]['label']}" in closed["blocks"][-1]["elements"][0]["text"]


@pytest.mark.parametrize(("user", "text"), [("U0A", FIX), ("U0A", UNCLEAR), ("U0B", "stop")])
async def test_buttons_stop_working_once_the_conversation_moves_on(slack, proxy, verdicts, user, text):
    question = await ask(slack)
    await say(slack, text, user=user, thread_ts=question["thread_ts"])
    assert [(each["ts"], buttons(each)) for each in slack.calls["chat.update"]] == [(question["ts"], [])]
    await slack.press(question)
    assert "no longer work" in (await notice(slack))["text"]
    assert len(proxy.turns) == 2


async def test_after_a_restart_a_retry_has_the_same_verdict_and_a_typed_answer_still_works(slack, settings):
    request = slack.message(FIX)
    async with bridge(slack, settings) as before:
        await slack.deliver(request)
        question = await ask(slack)
    async with bridge(slack, settings) as after:
        await slack.deliver(request, retry_attempt=1)
        await slack.press(question)
        assert "no longer work" in (await notice(slack))["text"]
        await say(slack, before[1]["options"][0]["label"], thread_ts=question["thread_ts"])
    assert after[0] == before[0]
    assert after[1]["clarification"]["request"] == UNCLEAR


def test_a_question_cannot_notify_a_channel_or_break_slacks_limits():
    options = [{"label": "a" * 200}, {"label": "b" * 2_001}]
    message = open_question({"requester": "U0A", "questions": ["<!channel> " * 400], "options": options})
    shown = message["blocks"][0]["text"]
    assert "<" not in message["text"]
    assert (shown["type"], len(shown["text"])) == ("plain_text", 3_000)
    assert [len(button["text"]["text"]) for button in buttons(message)] == [75]
    assert not buttons(open_question({"requester": "U0A", "questions": ["What?"], "options": []}))


async def test_while_the_server_is_down_turns_wait_in_order_unacknowledged(
    slack, proxy, verdicts, monkeypatch
):
    monkeypatch.setattr(connection, "MAX_WAITING", 2)
    proxy.status, root = 503, slack.message(FIX)
    events = [root, *(slack.message(text, thread_ts=root["ts"]) for text in ("stop", "why did it crash?"))]
    *waiting, over_the_limit = [await slack.push(event) for event in events]
    for _ in range(2):
        await proxy.failed.wait()
        proxy.failed.clear()
    assert not slack.acknowledged
    proxy.status = None
    await slack.until(lambda: slack.acknowledged >= set(waiting))
    await slack.deliver(events[-1], retry_attempt=1)
    assert routes(verdicts) == ["dispatch", "stop", "answer"]
    assert over_the_limit not in slack.acknowledged


async def test_a_turn_that_the_server_refuses_is_reported_and_holds_up_no_other(slack, proxy, verdicts):
    proxy.status = 400
    root = await say(slack, FIX)
    assert "nothing was done" in (await notice(slack))["text"]
    proxy.status = None
    await say(slack, "stop", thread_ts=root["ts"])
    assert routes(verdicts) == ["stop"]


async def test_a_rate_limit_is_waited_out_and_a_failed_post_holds_up_nothing(slack, verdicts):
    limited = refusal("ratelimited", status=429, headers={"Retry-After": "0"})
    slack.failures["chat.postMessage"] = [refusal("not_in_channel"), limited]
    await say(slack, UNCLEAR)
    await say(slack, UNCLEAR)
    assert [each["thread_ts"] for each in slack.calls["chat.postMessage"]] == [verdicts[1]["turn_id"]]


async def test_it_carries_on_when_slack_replaces_the_socket(slack, verdicts):
    await say(slack, FIX)
    await slack.sockets[0].send_json({"type": "disconnect", "reason": "refresh_requested"})
    await slack.until(lambda: len(slack.sockets) > 1)
    await say(slack, "stop")
    assert routes(verdicts) == ["dispatch", "stop"]


async def run_to_failure(settings):
    async with asyncio.timeout(PATIENCE):
        await connection.run_until(asyncio.Event(), Settings(**settings), print)


@pytest.mark.parametrize(
    ("variable", "token", "message"),
    [
        ("SLACK_BOT_TOKEN", "", "Set SLACK_BOT_TOKEN"),
        ("SLACK_APP_TOKEN", BOT_TOKEN, "Set SLACK_APP_TOKEN .* xapp-"),
        ("SLACK_BOT_TOKEN", "xoxb-revoked", "SLACK_BOT_TOKEN: invalid_auth"),
        ("SLACK_APP_TOKEN", "xapp-revoked", "SLACK_APP_TOKEN: invalid_auth"),
    ],
)
async def test_a_wrong_slack_token_is_named(settings, monkeypatch, variable, token, message):
    monkeypatch.setenv(variable, token)
    with pytest.raises(ConfigError, match=message):
        await run_to_failure(settings)


async def test_a_slack_that_cannot_be_reached_is_named(settings, monkeypatch):
    monkeypatch.setattr(connection, "_SLACK_RETRIES", 0)
    with pytest.raises(TurnoutError, match="Cannot reach Slack"):
        await run_to_failure(settings | {"slack_api_url": f"http://127.0.0.1:{free_port()}/api/"})


async def test_a_wrong_server_token_ends_it_and_leaves_the_message_with_slack(slack, settings):
    with pytest.raises(ConfigError, match="server_token"):
        await asyncio.gather(run_to_failure(settings | {"server_token": "x"}), slack.push(slack.message(FIX)))
    assert not slack.acknowledged


async def test_the_command_prints_verdicts_logs_no_text_or_token_and_stops_on_sigterm(slack, proxy, settings):
    environment = os.environ | variables(settings | {"log_level": "debug"})
    with started([*TURNOUT, "bridge", "slack"], env=environment, text=True) as process:
        proxy.status = 503
        envelope = await slack.push(slack.message(FIX))
        await proxy.failed.wait()
        proxy.status = None
        await slack.until(lambda: envelope in slack.acknowledged)
        process.send_signal(signal.SIGTERM)
        output, logs = await asyncio.to_thread(process.communicate, timeout=PATIENCE)
    assert (json.loads(output)["route"], process.returncode) == ("dispatch", 0)
    assert "Trying again" in logs
    assert not any(secret in logs for secret in (FIX, BOT_TOKEN, APP_TOKEN, settings["server_token"]))


def test_without_the_extra_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setattr("turnout.cli.integrations.bridge.find_spec", lambda name: None)
    monkeypatch.delenv("SLACK_BOT_TOKEN", raising=False)
    assert "turnout[slack]" in turnout("bridge", "slack").stderr
