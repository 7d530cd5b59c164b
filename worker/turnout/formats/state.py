"""The records of the state topic: one for each thread, and one for the partition's position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import orjson
from pydantic import TypeAdapter, ValidationError

from turnout.domain.thread import Thread
from turnout.errors import TurnoutError

FORMAT = 1
POSITION_KEY = b"position"
_THREAD_PREFIX = b"thread:"
# Every record starts so, which spares a second parse to learn its format.
_OPENING = b'{"format":%d,' % FORMAT

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class ThreadState:
    offset: int
    """Of the last turn that it includes."""
    time_ms: int
    """The partition's record time at that turn."""
    thread: Thread


@dataclass(frozen=True, slots=True)
class Position:
    """How far the partition's state has read."""

    topic_id: str
    offset: int
    """Of the next turn to read."""
    time_ms: int


class UnreadableState(TurnoutError):
    """A state record is damaged, or from a later version."""


_THREAD_STATE = TypeAdapter(ThreadState)
_POSITION = TypeAdapter(Position)


def thread_key(thread_id: str) -> bytes:
    return _THREAD_PREFIX + thread_id.encode()


def thread_id_of(key: bytes | None) -> str:
    if key is None or not key.startswith(_THREAD_PREFIX):
        raise UnreadableState("its key is not one that this version writes")
    return key.removeprefix(_THREAD_PREFIX).decode(errors="replace")


def encode_state(state: ThreadState | Position) -> bytes:
    return _OPENING + orjson.dumps(state)[1:]


def decode_thread_state(value: bytes) -> ThreadState:
    return _decode(_THREAD_STATE, value)


def decode_position(value: bytes) -> Position:
    return _decode(_POSITION, value)


def _decode(adapter: TypeAdapter[T], value: bytes) -> T:
    try:
        if not value.startswith(_OPENING):
            _require_format(orjson.loads(value))
        return adapter.validate_json(value)
    except (orjson.JSONDecodeError, ValidationError):
        # Their messages quote the record, and so a user's text.
        raise UnreadableState(f"it is not a state of format {FORMAT}") from None


def _require_format(record: object) -> None:
    found = record.get("format") if isinstance(record, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise UnreadableState(f"a newer version wrote it, in format {found}, and this one reads {FORMAT}")
    if found != FORMAT:
        raise UnreadableState("it names no format")
