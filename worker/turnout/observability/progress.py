"""The worker's lag, readiness and health. It outlives sessions, so that failing in a loop shows too."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

_CONTACT_SECONDS = 5


@dataclass(slots=True)
class _Partition:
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
        self._partitions: dict[int, _Partition] = {}
        self._in_group = False
        self._last_contact = clock()
        self._no_contact_since: float | None = clock()
        """Since when the worker has been unable to work, or to see whether there is work."""

    @property
    def is_ready(self) -> bool:
        return self._is_restored and self._clock() - self._last_contact < _CONTACT_SECONDS

    @property
    def _is_restored(self) -> bool:
        return self._in_group and all(held.offset is not None for held in self._partitions.values())

    @property
    def is_stalled(self) -> bool:
        return self.stuck_seconds > self._stall_timeout

    @property
    def stuck_seconds(self) -> float:
        times = (self._no_contact_since, *(held.waiting_since for held in self._partitions.values()))
        now = self._clock()
        return now - min((since for since in times if since is not None), default=now)

    @property
    def lags(self) -> dict[int, int]:
        """Of the partitions that are held and restored."""
        items = self._partitions.items()
        return {number: held.lag for number, held in items if held.offset is not None}

    @property
    def threads(self) -> int:
        return sum(held.threads for held in self._partitions.values())

    def assigned(self, partitions: Collection[int]) -> None:
        self._in_group, self._last_contact = True, self._clock()
        self._partitions = {number: self._partitions.get(number) or _Partition() for number in partitions}

    def released(self) -> None:
        self._in_group = False
        self.lost_contact()
        for held in self._partitions.values():
            held.offset, held.end, held.threads = None, 0, 0

    def lost_contact(self) -> None:
        if self._no_contact_since is None:
            self._no_contact_since = self._clock()

    def restore_advanced(self) -> None:
        """A long restore has moved on."""
        if self._no_contact_since is not None:
            self._no_contact_since = self._clock()

    def advanced(self, partition: int, offset: int, threads: int, *, by_commit: bool) -> None:
        held = self._partitions[partition]
        held.offset, held.threads = offset, threads
        if by_commit:
            held.waiting_since = self._clock() if held.lag else None

    def has_work(self, partition: int) -> None:
        held = self._partitions[partition]
        if held.waiting_since is None:
            held.waiting_since = self._clock()

    def ends_measured(self, ends: dict[int, int]) -> None:
        """Take the end of each held partition, as a committed reader sees it."""
        self._last_contact = self._clock()
        if self._is_restored:
            self._no_contact_since = None
        for number, end in ends.items():
            held = self._partitions[number]
            held.end = end
            if held.lag:
                self.has_work(number)
            elif held.offset is not None:
                held.waiting_since = None
