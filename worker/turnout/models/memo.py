"""Remembers good answers, and lets identical calls in flight share one."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cachetools import TTLCache

T = TypeVar("T")


@dataclass(slots=True)
class _Flight(Generic[T]):
    task: asyncio.Task[T]
    waiters: int = 0


class Memo(Generic[T]):
    def __init__(self, size: int, seconds: float, worth_keeping: Callable[[T], bool]) -> None:
        self._kept: TTLCache[str, T] = TTLCache(size, seconds)
        self._worth_keeping = worth_keeping
        self._flights: dict[str, _Flight[T]] = {}

    async def get(self, key: str, call: Callable[[], Awaitable[T]]) -> tuple[T, bool]:
        """The answer, and whether another caller paid for it. A call ends when nobody waits for it."""
        if (kept := self._kept.get(key)) is not None:
            return kept, True
        shared = key in self._flights
        if not shared:
            self._flights[key] = _Flight(asyncio.create_task(self._fetch(key, call)))
        flight = self._flights[key]
        flight.waiters += 1
        try:
            return await asyncio.shield(flight.task), shared
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                flight.task.cancel()
            if (flight.task.done() or not flight.waiters) and self._flights.get(key) is flight:
                del self._flights[key]

    async def _fetch(self, key: str, call: Callable[[], Awaitable[T]]) -> T:
        answer = await call()
        if self._worth_keeping(answer):
            self._kept[key] = answer
        return answer
