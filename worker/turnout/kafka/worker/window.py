"""A partition's records between reading and committing. Each can be committed as soon as it is finished."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aiokafka import ConsumerRecord

from turnout.formats.state import Position, ThreadState
from turnout.kafka.worker.records import Outgoing
from turnout.observability.metrics import Handled

MAX_BYTES = 8 * 2**20


@dataclass(slots=True)
class Entry(Handled):
    """One record, or a stretch of offsets that holds none, and all that must commit with it."""

    next_offset: int
    time_ms: int
    """The partition's record time."""
    size: int = 0
    record: ConsumerRecord | None = None
    """Of a turn that was taken."""
    output: Outgoing | None = None
    erased: Sequence[tuple[str, ThreadState]] = ()
    """Threads' ids, and their states without text."""
    finished: bool = False


class Window:
    """A thread's entries must finish in their order. Those of different threads need not."""

    def __init__(self, start: Position, max_entries: int, max_bytes: int = MAX_BYTES) -> None:
        self.next_offset = start.offset
        self.time_ms = start.time_ms
        self._start = start
        self._inherited = frozenset(start.pending)
        self._max_entries = max_entries
        self._max_bytes = max_bytes
        self._unfinished: dict[int, Entry] = {}
        self._finished: list[Entry] = []
        self._bytes = 0
        self._closed = False
        self._is_behind = False
        self._changed = asyncio.Event()

    @property
    def is_full(self) -> bool:
        entries = len(self._unfinished) + len(self._finished)
        return entries >= self._max_entries or self._bytes >= self._max_bytes

    @property
    def has_finished(self) -> bool:
        return bool(self._finished)

    @property
    def has_unfinished(self) -> bool:
        return bool(self._unfinished)

    @property
    def is_drained(self) -> bool:
        return self._closed and not self._unfinished and not self._finished

    @property
    def is_filling(self) -> bool:
        """More records are there to be read, and have room."""
        return self._is_behind and not self._closed and not self.is_full

    def was_committed(self, offset: int) -> bool:
        """Whether the previous owner committed this record ahead of an earlier one."""
        return offset < self._start.read_to and offset not in self._inherited

    def set_behind(self, is_behind: bool) -> None:
        self._is_behind = is_behind
        self._changed.set()

    def add(self, entry: Entry) -> None:
        assert entry.next_offset >= self.next_offset
        if entry.finished:
            self._finished.append(entry)
        else:
            self._unfinished[entry.next_offset - 1] = entry
        self._bytes += entry.size
        self.next_offset, self.time_ms = entry.next_offset, entry.time_ms
        self._changed.set()

    def finish(self, entry: Entry) -> None:
        entry.finished = True
        self._finished.append(self._unfinished.pop(entry.next_offset - 1))
        self._changed.set()

    def close(self) -> None:
        """No more will be added."""
        self._closed = True
        self._changed.set()

    def take(self) -> tuple[list[Entry], Position]:
        """The finished entries, in the order in which they finished, and the position once they commit."""
        taken, self._finished = self._finished, []
        self._bytes -= sum(entry.size for entry in taken)
        self._changed.set()
        start = self._start
        pending = (*self._unfinished, *(offset for offset in start.pending if offset >= self.next_offset))
        read_to = max(self.next_offset, start.read_to)
        if not pending:
            return taken, Position(start.topic_id, read_to, self.time_ms)
        # The time of the oldest pending turn, so that its thread does not expire when it is read again.
        time_ms = next((entry.time_ms for entry in self._unfinished.values()), self.time_ms)
        return taken, Position(start.topic_id, pending[0], time_ms, read_to, pending)

    async def until(self, condition: Callable[[Window], bool]) -> None:
        while not condition(self):
            self._changed.clear()
            await self._changed.wait()
