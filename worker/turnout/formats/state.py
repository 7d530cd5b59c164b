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
# A version that knows only format 1 would decide again what was committed ahead, so it must refuse these.
_PENDING_FORMAT = 2
_PENDING_OPENING = b'{"format":%d,' % _PENDING_FORMAT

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
    """Of the first record that is not committed."""
    time_ms: int
    read_to: int = 0
    """Every record before this offset is committed too, except those in `pending`."""
    pending: tuple[int, ...] = ()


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
    if isinstance(state, ThreadState):
        return _OPENING + orjson.dumps(state)[1:]
    if state.pending:
        return _PENDING_OPENING + orjson.dumps(state)[1:]
    fields = {"topic_id": state.topic_id, "offset": state.offset, "time_ms": state.time_ms}
    return _OPENING + orjson.dumps(fields)[1:]


def decode_thread_state(value: bytes) -> ThreadState:
    return _decode(_THREAD_STATE, value, FORMAT)


def decode_position(value: bytes) -> Position:
    return _decode(_POSITION, value, _PENDING_FORMAT)


def _decode(adapter: TypeAdapter[T], value: bytes, newest: int) -> T:
    try:
        if not value.startswith(_OPENING):
            _require_format(orjson.loads(value), newest)
        return adapter.validate_json(value)
    except (orjson.JSONDecodeError, ValidationError):
        # Their messages quote the record, and so a user's text.
        raise UnreadableState(f"it is not a state of format {FORMAT}") from None


def _require_format(record: object, newest: int) -> None:
    found = record.get("format") if isinstance(record, dict) else None
    if isinstance(found, int) and found > newest:
        raise UnreadableState(f"a newer version wrote it, in format {found}, and this one reads {newest}")
    if found not in (FORMAT, newest):
        raise UnreadableState("it names no format")
