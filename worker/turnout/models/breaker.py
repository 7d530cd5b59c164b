"""A circuit breaker: calls to a failing provider stop, so that turns do not each wait out a timeout."""

import time
from collections.abc import Callable


class Breaker:
    def __init__(self, failures: int, pause: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit = failures
        self._pause = pause
        self._clock = clock
        self._failures = 0
        self._next_trial = 0.0

    @property
    def is_open(self) -> bool:
        return self._failures >= self._limit and self._clock() < self._next_trial

    def admit(self) -> bool:
        """Whether to call now. After each pause one call is let through, even if it never reports back."""
        if self.is_open:
            return False
        self._next_trial = self._clock() + self._pause
        return True

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self) -> None:
        self._failures += 1
        self._next_trial = self._clock() + self._pause
