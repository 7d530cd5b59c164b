"""Whether the worker is getting anywhere. It outlives sessions, so that failing in a loop shows too."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass


@dataclass(slots=True)
class _Standing:
    offset: int | None = None
    """Committed. None until the partition is restored."""
    end: int = 0
    threads: int = 0
    waiting_since: float | None = None

    @property
    def lag(self) -> int:
        return 0 if self.offset is None else max(0, self.end - self.offset)


class Progress:
    def __init__(self, stall_timeout: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._stall_timeout = stall_timeout
        self._clock = clock
        self._partitions: dict[int, _Standing] = {}
        self._in_group = False
        self._blind_since: float | None = clock()
        """Since when the worker has been unable to work, or to see whether there is work."""

    @property
    def is_ready(self) -> bool:
        return self._in_group and all(standing.offset is not None for standing in self._partitions.values())

    @property
    def is_stalled(self) -> bool:
        return self.stuck_seconds > self._stall_timeout

    @property
    def stuck_seconds(self) -> float:
        times = (self._blind_since, *(standing.waiting_since for standing in self._partitions.values()))
        now = self._clock()
        return now - min((since for since in times if since is not None), default=now)

    @property
    def lags(self) -> dict[int, int]:
        """Of the partitions that are held and restored."""
        held = self._partitions.items()
        return {number: standing.lag for number, standing in held if standing.offset is not None}

    @property
    def threads(self) -> int:
        return sum(standing.threads for standing in self._partitions.values())

    def assigned(self, partitions: Collection[int]) -> None:
        self._in_group = True
        self._partitions = {number: self._partitions.get(number) or _Standing() for number in partitions}

    def released(self) -> None:
        self._in_group = False
        self.blinded()
        for standing in self._partitions.values():
            standing.offset, standing.end, standing.threads = None, 0, 0

    def blinded(self) -> None:
        if self._blind_since is None:
            self._blind_since = self._clock()

    def stirred(self) -> None:
        """A long restore has moved on."""
        if self._blind_since is not None:
            self._blind_since = self._clock()

    def advanced(self, partition: int, offset: int, threads: int, *, by_commit: bool) -> None:
        standing = self._partitions[partition]
        standing.offset, standing.threads = offset, threads
        if by_commit:
            standing.waiting_since = self._clock() if standing.lag else None

    def has_work(self, partition: int) -> None:
        standing = self._partitions[partition]
        if standing.waiting_since is None:
            standing.waiting_since = self._clock()

    def surveyed(self, ends: dict[int, int]) -> None:
        """Take the end of each held partition, as a committed reader sees it."""
        if self.is_ready:
            self._blind_since = None
        for number, end in ends.items():
            standing = self._partitions[number]
            standing.end = end
            if standing.lag:
                self.has_work(number)
            elif standing.offset is not None:
                standing.waiting_since = None
