"""A partition's records until they are committed. They finish in any order, and leave in offset order."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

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
    output: Outgoing | None = None
    finished: bool = False


class Window:
    def __init__(self, next_offset: int, max_entries: int, max_bytes: int = MAX_BYTES) -> None:
        self.next_offset = next_offset
        self._max_entries = max_entries
        self._max_bytes = max_bytes
        self._entries: deque[Entry] = deque()
        self._bytes = 0
        self._closed = False
        self._is_behind = False
        self._changed = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return len(self._entries) >= self._max_entries or self._bytes >= self._max_bytes

    @property
    def has_finished(self) -> bool:
        return bool(self._entries) and self._entries[0].finished

    @property
    def is_drained(self) -> bool:
        return self._closed and not self._entries

    @property
    def is_filling(self) -> bool:
        """More records are there to be read, and have room."""
        return self._is_behind and not self._closed and not self.is_full

    def set_behind(self, is_behind: bool) -> None:
        self._is_behind = is_behind
        self._changed.set()

    def add(self, entry: Entry) -> None:
        assert entry.next_offset >= self.next_offset
        self._entries.append(entry)
        self._bytes += entry.size
        self.next_offset = entry.next_offset
        self._changed.set()

    def finish(self, entry: Entry) -> None:
        entry.finished = True
        self._changed.set()

    def close(self) -> None:
        """No more will be added."""
        self._closed = True
        self._changed.set()

    def take(self) -> list[Entry]:
        """The finished entries that no unfinished one precedes."""
        taken = []
        while self.has_finished:
            taken.append(self._entries.popleft())
            self._bytes -= taken[-1].size
        self._changed.set()
        return taken

    async def until(self, condition: Callable[[Window], bool]) -> None:
        while not condition(self):
            self._changed.clear()
            await self._changed.wait()
