"""The digests that identify a verdict and show whether it was altered."""

from __future__ import annotations

from hashlib import sha256
from typing import Any

import orjson

from turnout.domain.turn import Turn
from turnout.text.clip import clip

# `versions` may differ between two runs that decide alike, and `text` may be cut to fit a broker.
_UNHASHED = ("trace_hash", "versions", "text_truncated")
# Left out where they are empty, so that a verdict from before they were added keeps its hash.
_ADDED = ("event_source", "replaces", "options")


def digest(value: object, length: int = 16) -> str:
    return sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:length]


def verdict_id(turn: Turn) -> str:
    """Known before the turn is decided, and the same each time that it is."""
    return digest([turn.thread_id, full_id(turn.turn_id, turn.event_source), clip(turn.text)], 32)


def full_id(turn_id: str | None, event_source: str | None) -> str | None:
    """What makes a turn unique in its thread."""
    return turn_id if event_source is None else f"{turn_id}@{digest(event_source)}"


def trace_hash(verdict: object) -> str:
    """The hash of a verdict's JSON fields, whatever their order. It covers the text as it was read."""
    record: dict[str, Any] = orjson.loads(orjson.dumps(verdict))
    record["text"] = clip(record["text"])
    for name in (*_UNHASHED, *(name for name in _ADDED if not record.get(name))):
        record.pop(name, None)
    return digest(record, 64)
