"""Several workers as child processes of one, which answers for them all.

Each child is an ordinary member of the group. It is spawned, since Prolog does not survive a fork.
"""

import asyncio
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

import structlog

from turnout.errors import TurnoutError
from turnout.kafka.tasks import race
from turnout.kafka.worker.worker import Worker
from turnout.observability.logs import configure_logging
from turnout.observability.report import Report, combine
from turnout.settings import Settings

_REPLY_SECONDS = 5
_STOP_SECONDS = 25


class Supervisor:
    """If one child ends, all do: whatever restarts `turnout run` then sees the failure and its cause."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._children: list[_Child] = []

    async def report(self) -> Report:
        reports = await asyncio.gather(*(child.report() for child in self._children))
        return combine(reports) if reports else Report(ready=False, healthy=True)

    async def run(self, stopping: asyncio.Event) -> None:
        try:
            for _ in range(self._settings.processes):
                self._children.append(_Child(self._settings))
            await race(stopping.wait(), *(child.ended.wait() for child in self._children))
            first = [child for child in self._children if child.ended.is_set()]
        finally:
            await asyncio.gather(*(child.stop() for child in self._children))
        for child in (*first, *self._children):
            child.raise_failure()


class _Child:
    def __init__(self, settings: Settings) -> None:
        context = multiprocessing.get_context("spawn")
        self._reports, their_reports = context.Pipe()
        self._failure, their_failure = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(settings, their_reports, their_failure))
        self._process.start()
        their_reports.close()
        their_failure.close()
        self._asking = ThreadPoolExecutor(1)
        self._answer: asyncio.Future[Report] | None = None
        self._last = Report(ready=False, healthy=True)
        self.ended = asyncio.Event()
        asyncio.get_running_loop().add_reader(self._process.sentinel, self._note_end)

    async def report(self) -> Report:
        """A silent child keeps its last counts, which would otherwise seem to have been reset."""
        if self._answer is None or self._answer.done():
            self._answer = asyncio.get_running_loop().run_in_executor(self._asking, self._ask)
        has_answered = bool(self._last.metrics)
        try:
            timeout = _REPLY_SECONDS if has_answered else 0.2  # it may still be starting
            self._last = await asyncio.wait_for(asyncio.shield(self._answer), timeout)
        except (TimeoutError, EOFError, OSError):
            return Report(ready=False, healthy=not has_answered, metrics=self._last.metrics)
        return self._last

    async def stop(self) -> None:
        self._process.terminate()
        try:
            await asyncio.wait_for(self.ended.wait(), _STOP_SECONDS)
        except TimeoutError:
            self._process.kill()
        self._process.join()
        self._asking.shutdown()

    def raise_failure(self) -> None:
        with suppress(EOFError):
            raise self._failure.recv()
        # SIGTERM ends a child outright only while it is starting, with nothing under way.
        if (status := self._process.exitcode or 0) not in (0, -signal.SIGTERM, -signal.SIGINT):
            how = f"by signal {-status}" if status < 0 else f"with status {status}"
            raise TurnoutError(f"Worker process {self._process.pid} ended {how}.")

    def _ask(self) -> Report:
        self._reports.send(None)
        report: Report = self._reports.recv()
        return report

    def _note_end(self) -> None:
        asyncio.get_running_loop().remove_reader(self._process.sentinel)
        self.ended.set()


def _work(settings: Settings, reports: Connection, failure: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which passes it on
    configure_logging(settings.log_level)
    structlog.contextvars.bind_contextvars(process=os.getpid())
    try:
        asyncio.run(_work_and_report(settings, reports))
    except TurnoutError as error:
        failure.send(error)
        raise SystemExit(1) from None


async def _work_and_report(settings: Settings, reports: Connection) -> None:
    loop, stopping, worker = asyncio.get_running_loop(), asyncio.Event(), Worker(settings)

    def answer() -> None:
        try:
            reports.recv()
            reports.send(worker.snapshot())
        except (EOFError, OSError):  # the parent is gone
            loop.remove_reader(reports.fileno())
            stopping.set()

    loop.add_signal_handler(signal.SIGTERM, stopping.set)
    loop.add_reader(reports.fileno(), answer)
    await worker.run(stopping)
