"""A Slack export: a folder for each channel, with an array of messages for each day."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from turnout.errors import BadTurn
from turnout.formats.splitting import Found

# Every other subtype is an event, such as a join, a pin or the record of an edit.
_SPOKEN = (None, "bot_message", "file_share", "me_message", "thread_broadcast")
_TS = re.compile(r"\d{10}\.\d{1,6}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DIRECT_MESSAGES = re.compile(r"D[A-Z0-9]{8,}")
_MARKUP = re.compile(r"<((?:[@#!]|[a-z]+:)[^<>|]+)(?:\|([^<>]*))?>")


def is_message(record: Mapping[str, Any]) -> bool:
    return "type" in record and bool(_TS.fullmatch(str(record.get("ts"))))


def slack_turns(records: Iterable[Found], path: Path) -> Iterator[Found]:
    """A bot's message is the assistant's, and so only context."""
    channel = path.absolute().parent.name if _DAY.fullmatch(path.stem) else ""
    for line, record in records:
        if isinstance(record, BadTurn):
            yield line, record
            continue
        page = record.get("messages")  # The Web API's answer, which has a channel's newest first.
        messages = [each for each in page if isinstance(each, dict)] if isinstance(page, list) else [record]
        for message in sorted(messages, key=lambda each: str(each.get("ts"))):
            if turn := _turn(message, channel):
                yield line, turn


def _turn(message: Mapping[str, Any], channel: str) -> dict[str, Any] | None:
    text, subtype, user = message.get("text"), message.get("subtype"), message.get("user")
    if not (is_message(message) and subtype in _SPOKEN and isinstance(text, str) and text.strip()):
        return None
    is_bot = message.get("bot_id") or subtype == "bot_message" or user == "USLACKBOT"
    channel = str(message.get("channel") or channel)
    # A message outside a thread may start one, except between two people, whose talk is one conversation.
    root = message.get("thread_ts") or (None if _DIRECT_MESSAGES.fullmatch(channel) else message["ts"])
    return {
        "thread_id": ":".join(str(part) for part in ("slack", channel, root) if part),
        "turn_id": str(message["ts"]),
        "role": "assistant" if is_bot else "user",
        "text": _MARKUP.sub(_as_shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        "requester": None if is_bot else user,
        "sent_at": message["ts"],
    }


def _as_shown(markup: re.Match[str]) -> str:
    target, label = markup.groups()
    if target[0] in "@#!":
        return ("#" if target[0] == "#" else "@") + (label or target[1:]).removeprefix("@")
    return str(label or target)
