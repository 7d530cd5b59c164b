"""Caches good answers, and lets identical calls in flight share one request."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cachetools import TTLCache

T = TypeVar("T")


@dataclass(slots=True)
class _Call(Generic[T]):
    task: asyncio.Task[T]
    waiters: int = 0


class SingleFlightCache(Generic[T]):
    def __init__(self, size: int, ttl: float, cacheable: Callable[[T], bool]) -> None:
        self._cache: TTLCache[str, T] = TTLCache(size, ttl)
        self._cacheable = cacheable
        self._in_flight: dict[str, _Call[T]] = {}

    async def get(self, key: str, call: Callable[[], Awaitable[T]]) -> tuple[T, bool]:
        """The answer, and whether another caller paid for it. A call ends when nobody waits for it."""
        if (cached := self._cache.get(key)) is not None:
            return cached, True
        shared = key in self._in_flight
        if not shared:
            self._in_flight[key] = _Call(asyncio.create_task(self._fetch(key, call)))
        pending = self._in_flight[key]
        pending.waiters += 1
        try:
            return await asyncio.shield(pending.task), shared
        finally:
            pending.waiters -= 1
            if not pending.waiters:
                pending.task.cancel()
            if (pending.task.done() or not pending.waiters) and self._in_flight.get(key) is pending:
                del self._in_flight[key]

    def clear(self) -> None:
        self._cache.clear()

    async def _fetch(self, key: str, call: Callable[[], Awaitable[T]]) -> T:
        answer = await call()
        if self._cacheable(answer):
            self._cache[key] = answer
        return answer
