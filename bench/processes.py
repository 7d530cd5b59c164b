"""Contenders' processes. Where the system allows, each has one core, which nothing else of ours uses."""

import asyncio
import os
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from bench import ROOT
from turnout.devtools.broker.process import ChildProcess
from turnout.errors import TurnoutError

_CORES = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
CAN_PIN = len(_CORES) > 1
_PATIENCE_SECONDS = 600
_STOP_SECONDS = 30


def prepare_environment() -> None:
    """Keep the user's settings and provider out, and this process and its broker off the last core."""
    for name in list(os.environ):
        if name.startswith(("TURNOUT_", "INTENT_", "ANTHROPIC_")) and name != "TURNOUT_CACHE_DIR":
            del os.environ[name]
    os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(ROOT / "worker")])
    _pin(_CORES[:-1])


@contextmanager
def on_own_core() -> Iterator[None]:
    """For the processes that are started inside."""
    _pin(_CORES[-1:])
    try:
        yield
    finally:
        _pin(_CORES[:-1])


class Child:
    def __init__(
        self, name: str, command: Sequence[str], folder: Path, variables: Mapping[str, object] | None = None
    ) -> None:
        self.name = name
        assignments = [f"{key}={value}" for key, value in (variables or {}).items()]
        self._process = ChildProcess(["env", *assignments, *command], folder, folder / "log")
        self._usage = psutil.Process(self._process.pid)

    @property
    def cpu_seconds(self) -> float:
        """Of all its threads, in user and system mode."""
        times = self._usage.cpu_times()
        return float(times.user + times.system)

    @property
    def megabytes(self) -> float:
        """Resident."""
        return float(self._usage.memory_info().rss / 1e6)

    async def wait_until(
        self, condition: Callable[[], Awaitable[bool]], every_seconds: float = 0.05
    ) -> float:
        """Returns the most megabytes that it was seen to hold meanwhile."""
        deadline, most = time.monotonic() + _PATIENCE_SECONDS, 0.0
        while True:
            if self._process.exit_status() is not None or time.monotonic() > deadline:
                raise TurnoutError(f"{self.name} ended or got stuck.{self._process.last_errors()}")
            most = max(most, self.megabytes)
            if await condition():
                return most
            await asyncio.sleep(every_seconds)

    def end(self, *, gently: bool = False) -> None:
        self._process.stop(_STOP_SECONDS if gently else 0)


def _pin(cores: Sequence[int]) -> None:
    if sys.platform == "linux" and CAN_PIN:
        os.sched_setaffinity(0, cores)
