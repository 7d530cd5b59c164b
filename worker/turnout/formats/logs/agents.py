"""Coding agents' sessions and prompt histories, as turns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from turnout.errors import BadTurn
from turnout.formats.logs.conversations import content_id
from turnout.formats.splitting import Found

Convert = Callable[[Mapping[str, Any]], dict[str, Any] | None]

# "/model opus" and "!git status" are for the program. "/login gives a 500" is for the agent.
_COMMAND = re.compile(r"/[\w:-]+(?: \S+)?\s*$|![a-z./]")


def session_turns(entries: Iterable[Found], convert: Convert) -> Iterator[Found]:
    """Of the agent's messages in a row only the last is kept, or they would crowd out the person's turn."""
    reply: list[Found] = []
    for line, entry in entries:
        turn = entry if isinstance(entry, BadTurn) else convert(entry)
        if isinstance(turn, dict) and turn["role"] == "assistant":
            reply = [(line, turn)]
        elif turn is not None:
            yield from reply
            yield line, turn
            reply = []
    yield from reply


def history_turns(entries: Iterable[Found], convert: Convert) -> Iterator[Found]:
    """A history has no ids, so each turn gets one that stays the same as the file grows or is trimmed."""
    for line, entry in entries:
        if isinstance(entry, BadTurn):
            yield line, entry
        elif (turn := convert(entry)) and not _COMMAND.match(str(turn["text"])):
            yield line, turn | {"turn_id": content_id(turn)}
