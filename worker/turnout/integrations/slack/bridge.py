"""Passes each Slack conversation's turns to the server in order, and posts the questions that come back."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

import stamina
import structlog
from aiohttp import ClientError
from cachetools import LRUCache
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from turnout.integrations.client import ServerClient, ServerUnavailable, TurnRefused
from turnout.integrations.slack.events import Conversation, Message, Press
from turnout.integrations.slack.questions import closed_question, open_question

log = structlog.get_logger(__name__)

stamina.instrumentation.set_on_retry_hooks(())  # the default hook would log users' text

Verdict = dict[str, Any]

_REMEMBERED_CONVERSATIONS = 10_000
_REMEMBERED_TURNS = 256


@dataclass(frozen=True, slots=True)
class _Question:
    ts: str
    verdict: Verdict


@dataclass(slots=True)
class _Memory:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """It is fair, so turns go in the order that they came."""
    handled: LRUCache[str, bool] = field(default_factory=lambda: LRUCache(_REMEMBERED_TURNS))
    last_edits: LRUCache[str, str] = field(default_factory=lambda: LRUCache(_REMEMBERED_TURNS))
    """The id of each edited message's latest turn, which is the one that its next edit replaces."""
    questions: dict[str, _Question] = field(default_factory=dict)
    """Those with live buttons, by the user who was asked."""
    stopped_at: float = 0


class Bridge:
    def __init__(self, slack: AsyncWebClient, server: ServerClient, emit: Callable[[Verdict], None]) -> None:
        self._slack, self._server, self._emit = slack, server, emit
        self._memories: LRUCache[Conversation, _Memory] = LRUCache(_REMEMBERED_CONVERSATIONS)

    async def on_message(self, message: Message) -> None:
        """Returns once the server has the turn, however long that takes."""
        memory = self._memories.setdefault(message.conversation, _Memory())
        async with memory.lock:
            if message.turn_id in memory.handled:
                return
            if message.role == "user" and message.sent_at < memory.stopped_at:
                # Slack delivers a retry out of order, and it must not restart what was stopped since.
                log.warning("A message arrived after a later stop, and was not sent.", **_ids(message))
                await self._tell(message, "A message of yours arrived after a later stop, so it was skipped.")
            else:
                if message.replaces is not None:
                    message = replace(message, replaces=memory.last_edits.get(message.ts, message.ts))
                    memory.last_edits[message.ts] = message.turn_id
                await self._pass_on(message, memory)
            memory.handled[message.turn_id] = True

    async def on_press(self, press: Press) -> None:
        answer = press.answer
        if answer.user != press.asked:
            await self._tell(answer, f"Only <@{press.asked}> can answer this question.")
            return
        memory = self._memories.setdefault(answer.conversation, _Memory())
        async with memory.lock:
            if answer.turn_id in memory.handled:
                return
            question = memory.questions.get(answer.user)
            if question is None or question.ts != answer.ts:
                # Sent now, the reply would answer a newer question, or accept a newer offer.
                await self._tell(answer, "These buttons no longer work. Type what you want instead.")
                return
            await self._pass_on(answer, memory, press.label)
            memory.handled[answer.turn_id] = True

    async def _pass_on(self, message: Message, memory: _Memory, chosen: str | None = None) -> None:
        try:
            verdict = await self._send(message)
        except TurnRefused as error:
            log.error(str(error), **_ids(message))
            if message.role == "user":
                await self._tell(message, "Turnout could not read your message, so nothing was done.")
            return
        if verdict is None:
            return
        self._emit(verdict)
        await self._close_question(message.conversation, memory, message.user, chosen)
        if verdict["route"] == "stop" or verdict["interrupts"]:
            memory.stopped_at = message.sent_at
            for user in list(memory.questions):
                await self._close_question(message.conversation, memory, user)
        if verdict["route"] == "clarify":
            await self._ask(message.conversation, memory, verdict)

    @stamina.retry(on=ServerUnavailable, attempts=None, timeout=None, wait_max=5, wait_jitter=0.1)
    async def _send(self, message: Message) -> Verdict | None:
        try:
            return await asyncio.to_thread(self._server.send, message.as_turn())
        except ServerUnavailable as error:
            log.warning(f"{error} Trying again.", **_ids(message))
            raise

    async def _ask(self, where: Conversation, memory: _Memory, verdict: Verdict) -> None:
        posting = self._slack.chat_postMessage(
            channel=where.channel, thread_ts=where.thread_ts, unfurl_links=False, **open_question(verdict)
        )
        if (posted := await _attempt("post a question", where, posting)) and verdict["options"]:
            memory.questions[verdict["requester"]] = _Question(posted["ts"], verdict)

    async def _close_question(
        self, where: Conversation, memory: _Memory, user: str, chosen: str | None = None
    ) -> None:
        if question := memory.questions.pop(user, None):
            closed = closed_question(question.verdict, chosen)
            updating = self._slack.chat_update(channel=where.channel, ts=question.ts, **closed)
            await _attempt("remove a question's buttons", where, updating)

    async def _tell(self, message: Message, text: str) -> None:
        """Only the message's author sees it."""
        where = message.conversation
        # Slack shows nothing in a thread that has no replies yet.
        thread_ts = None if where.thread_ts == message.ts else where.thread_ts
        posting = self._slack.chat_postEphemeral(
            channel=where.channel, thread_ts=thread_ts, user=message.user, text=text
        )
        await _attempt("post a notice", where, posting)


async def _attempt(
    what: str, where: Conversation, call: Awaitable[AsyncSlackResponse]
) -> AsyncSlackResponse | None:
    """A call that still fails after the SDK's retries must not hold up the turns behind it."""
    try:
        return await call
    except (SlackApiError, ClientError, TimeoutError) as error:
        log.error(f"Could not {what}: {slack_problem(error)}.", thread_id=where.thread_id)
        return None


def slack_problem(error: Exception) -> str:
    """Slack's own code for it, where there is one: the whole response may quote a message."""
    if not isinstance(error, SlackApiError):
        return str(error) or type(error).__name__
    body = getattr(error.response, "data", None)
    return str(body["error"]) if isinstance(body, dict) and "error" in body else "not a reply of Slack's API"


def _ids(message: Message) -> dict[str, str]:
    return {"thread_id": message.conversation.thread_id, "turn_id": message.turn_id}
