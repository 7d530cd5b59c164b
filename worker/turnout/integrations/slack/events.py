"""Reads Slack's message events and button presses as turns."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from turnout.domain.kinds import Role
from turnout.integrations.slack.questions import asked_user, is_question

# The other subtypes are notices: joins, topics, pins, deletions.
_SPOKEN_SUBTYPES = (None, "bot_message", "file_share", "me_message", "thread_broadcast")
_SLACKBOT = "USLACKBOT"


@dataclass(frozen=True, slots=True)
class Conversation:
    channel: str
    thread_ts: str | None
    """None for the top level of a direct message, which is one conversation."""

    @property
    def thread_id(self) -> str:
        return ":".join(filter(None, ("slack", self.channel, self.thread_ts)))


@dataclass(frozen=True, slots=True)
class Message:
    conversation: Conversation
    turn_id: str
    role: Role
    user: str
    text: str
    ts: str
    """Slack's id of the message."""
    sent_at: float
    replaces: str | None = None

    def as_turn(self) -> dict[str, Any]:
        where = {"channel": self.conversation.channel, "thread_ts": self.conversation.thread_ts}
        turn = {
            "thread_id": self.conversation.thread_id,
            "turn_id": self.turn_id,
            "role": self.role,
            "text": self.text,
            "requester": self.user if self.role == "user" else None,
            "sent_at": self.sent_at,
            "replaces": self.replaces,
            "metadata": {"slack": where | {"ts": self.ts}},
        }
        return {name: value for name, value in turn.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Press:
    answer: Message
    """Its `ts` is that of the question."""
    label: str
    asked: str


def read_message(event: Mapping[str, Any], agent_ids: Collection[str]) -> Message | None:
    """None for an event that is no turn. `agent_ids` are the user, bot and app ids of the agent."""
    if event.get("type") != "message":
        return None
    is_edit = event.get("subtype") == "message_changed"
    message = event["message"] if is_edit else event
    role = _role(message, agent_ids)
    sent_at = _edited_at(event) if is_edit else message["ts"]
    if not (role and sent_at and message.get("text", "").strip()):
        return None
    ts = message["ts"]
    return Message(
        conversation=_conversation(event, message),
        turn_id=f"{ts}:edit:{sent_at}" if is_edit else ts,
        role=role,
        user=message.get("user") or message["bot_id"],
        text=message["text"],
        ts=ts,
        sent_at=float(sent_at),
        replaces=ts if is_edit else None,
    )


def read_press(payload: Mapping[str, Any]) -> Press | None:
    """None for anything but a button of Turnout's."""
    if payload.get("type") != "block_actions":
        return None
    action = payload["actions"][0]
    asked = asked_user(action["block_id"])
    if asked is None:
        return None
    question = payload["message"]
    answer = Message(
        conversation=Conversation(payload["channel"]["id"], _parent_ts(question)),
        # One id for all the buttons, so that a question is answered once.
        turn_id=f"{question['ts']}:answer",
        role="user",
        user=payload["user"]["id"],
        text=action["value"],
        ts=question["ts"],
        sent_at=float(action["action_ts"]),
    )
    return Press(answer, action["text"]["text"], asked)


def _role(message: Mapping[str, Any], agent_ids: Collection[str]) -> Role | None:
    # Turnout remembers its own questions. As the agent's turn, one would displace the agent's offer.
    if message.get("subtype") not in _SPOKEN_SUBTYPES or is_question(message):
        return None
    if any(message.get(key) in agent_ids for key in ("user", "bot_id", "app_id")):
        return "assistant"
    return None if message.get("bot_id") or message.get("user") in (None, _SLACKBOT) else "user"


def _edited_at(event: Mapping[str, Any]) -> str | None:
    """None if the words are the same: a link's preview or a new reply also changes a message."""
    message, previous = event["message"], event.get("previous_message")
    if previous is None:
        edited_at: str | None = message.get("edited", {}).get("ts")
        return edited_at
    return None if previous.get("text") == message.get("text") else event["ts"]


def _conversation(event: Mapping[str, Any], message: Mapping[str, Any]) -> Conversation:
    starts_thread = None if event.get("channel_type") in ("im", "app_home") else message["ts"]
    return Conversation(event["channel"], _parent_ts(message) or starts_thread)


def _parent_ts(message: Mapping[str, Any]) -> str | None:
    """A message that has replies names itself as its thread."""
    return None if message.get("thread_ts") == message["ts"] else message.get("thread_ts")
