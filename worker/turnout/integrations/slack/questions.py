"""A `clarify` verdict as a Slack message. Questions quote the user, so they are never read as markup."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from turnout.text.clip import shorten

_QUESTION_BLOCK = "turnout:question"
_BUTTONS_BLOCK = "turnout:buttons:"

# Slack refuses a whole message that is over one of these.
_MAX_SECTION_CHARS = 3_000
_MAX_LABEL_CHARS = 75
_MAX_VALUE_CHARS = 2_000


def open_question(verdict: Mapping[str, Any]) -> dict[str, Any]:
    """The `text` and `blocks` of the message."""
    user = verdict["requester"]
    buttons = [
        {
            "type": "button",
            "action_id": f"turnout:option:{number}",
            "text": _plain(shorten(option["label"], _MAX_LABEL_CHARS)),
            "value": option["label"],
        }
        for number, option in enumerate(verdict["options"], 1)
        if len(option["label"]) <= _MAX_VALUE_CHARS
    ]
    actions = [{"type": "actions", "block_id": _BUTTONS_BLOCK + user, "elements": buttons}] if buttons else []
    hint = "press a button, or type your answer." if buttons else "type your answer."
    return _message(verdict, *actions, _footer(f"<@{user}>: {hint}"))


def closed_question(verdict: Mapping[str, Any], chosen: str | None) -> dict[str, Any]:
    """The same message without its buttons. `chosen` is the label that was pressed, if one was."""
    footer = f"<@{verdict['requester']}> chose: {_escape(chosen)}" if chosen else "This question is closed."
    return _message(verdict, _footer(footer))


def is_question(message: Mapping[str, Any]) -> bool:
    return any(block.get("block_id") == _QUESTION_BLOCK for block in message.get("blocks") or ())


def asked_user(block_id: str) -> str | None:
    """Whom the buttons in this block are for; None if they are not Turnout's."""
    return block_id.removeprefix(_BUTTONS_BLOCK) if block_id.startswith(_BUTTONS_BLOCK) else None


def _message(verdict: Mapping[str, Any], *blocks: dict[str, Any]) -> dict[str, Any]:
    text = "\n".join(verdict["questions"])[:_MAX_SECTION_CHARS]
    question = {"type": "section", "block_id": _QUESTION_BLOCK, "text": _plain(text)}
    return {"text": _escape(text), "blocks": [question, *blocks]}


def _plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": text, "emoji": False}


def _footer(markup: str) -> dict[str, Any]:
    return {"type": "context", "elements": [{"type": "mrkdwn", "text": markup, "verbatim": True}]}


def _escape(text: str) -> str:
    """So that a quoted <!channel> notifies nobody."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
