"""Turns in Turnout's own format, and conversations as model APIs take them: a list of messages."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import groupby
from typing import Any

from turnout.errors import BadTurn
from turnout.formats.content import read_role_and_text
from turnout.formats.decoding import kind_of
from turnout.formats.logs.keys import letters, with_standard_keys
from turnout.formats.splitting import Found, Placed

_SHARED_FIELDS = ("requester", "repo", "metadata", "origin")
_CONVERSATION_IDS = ("threadid", "conversationid", "sessionid")


def content_id(value: object) -> str:
    """The same for the same content, so that a file that is sent twice gets its verdicts once."""
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def standard_fields(record: object) -> dict[str, Any] | BadTurn:
    if isinstance(record, BadTurn):
        return record
    if not isinstance(record, dict):
        return BadTurn("not_object", f"A message must be an object, not {kind_of(record)}.")
    try:
        return with_standard_keys(record)
    except BadTurn as error:
        return error


def conversation_turns(
    records: Iterable[Placed], thread_id: str | None, *, one_conversation: bool
) -> Iterator[Found]:
    """`{"messages": [...]}` is a thread. So is an array of messages with roles, unless they name threads.

    With `one_conversation`, so are messages that are in no array.
    """
    seen: Counter[str] = Counter()
    for array, group in groupby(records, key=lambda record: record.array):
        found = ((each.line, standard_fields(each.record)) for each in group)
        for line, record in found:
            if isinstance(record, BadTurn):
                yield line, record
            elif isinstance(record.get("messages"), list) and not record.keys() & {"text", "content"}:
                messages = [(line, standard_fields(each)) for each in record["messages"]]
                yield from _thread(messages, record, thread_id, seen)
            elif (array or one_conversation) and "role" in record and "thread_id" not in record:
                yield from _thread([(line, record), *found], {}, thread_id, seen)
            else:
                yield line, record


def _thread(
    messages: Sequence[Found], about: Mapping[str, Any], thread_id: str | None, seen: Counter[str]
) -> Iterator[Found]:
    """What is said `about` the conversation holds for each turn, and its label for the person's last."""
    name = content_id([message for _, message in messages])
    seen[name] += 1
    name += f".{seen[name]}" if seen[name] > 1 else ""
    given = (value for key, value in about.items() if letters(key) in _CONVERSATION_IDS and value)
    thread_id = next(given, thread_id or f"chat-{name}")
    shared = {key: about[key] for key in _SHARED_FIELDS if key in about}
    labelled = next((message for _, message in reversed(messages) if _is_from_user(message)), None)
    for number, (line, message) in enumerate(messages, 1):
        if isinstance(message, BadTurn):
            yield line, message
        elif about and not message.keys() & {"role", "thread_id"}:
            yield line, BadTurn("unknown_role", f"Message {number} has no `role`. Give user or assistant.")
        else:
            label = {key: about[key] for key in ("label", "rewrite") if key in about and message is labelled}
            yield line, {"thread_id": thread_id, "turn_id": f"{name}-{number}", **shared, **label, **message}


def _is_from_user(message: dict[str, Any] | BadTurn) -> bool:
    try:
        return isinstance(message, dict) and read_role_and_text(message)[0] == "user"
    except BadTurn:
        return False
