"""Turns a partition's records into finished entries of its window."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial

import structlog
from aiokafka import ConsumerRecord

from turnout.domain.turn import Source, Turn
from turnout.engine.pipeline import Outcome, Pipeline
from turnout.engine.sequencer import Sequencer
from turnout.errors import BadTurn
from turnout.formats.dead_letters import INTERNAL_ERROR
from turnout.formats.turns import read_turn, sent_at_ms
from turnout.kafka.failures import locate
from turnout.kafka.state.threads import ThreadStore
from turnout.kafka.topics import Topics
from turnout.kafka.worker.records import dead_letter, verdict_record
from turnout.kafka.worker.window import Entry, Window

log = structlog.get_logger()

_SLICE_SECONDS = 0.004


class Scheduler:
    """Lets a worker's partitions decide one at a time, in turn, and only while a model call can start.

    Heartbeats and commits then get the event loop equally often however many partitions there are,
    and a backlog waits in Kafka, not in a queue that would use up its calls' timeouts.
    """

    def __init__(self, max_calls: int) -> None:
        self._free = max_calls
        self._freed = asyncio.Event()
        self._lock = asyncio.Lock()

    @property
    def has_capacity(self) -> bool:
        return self._free > 0

    def count_calls(self, change: int) -> None:
        self._free -= change
        self._freed.set()

    @asynccontextmanager
    async def time_slice(self) -> AsyncIterator[None]:
        async with self._lock:
            while not self.has_capacity:
                self._freed.clear()
                await self._freed.wait()
            yield
            await asyncio.sleep(0)


class Intake:
    def __init__(
        self,
        pipeline: Pipeline,
        topics: Topics,
        scheduler: Scheduler,
        threads: ThreadStore,
        window: Window,
        time_ms: int,
    ) -> None:
        self._topics = topics
        self._scheduler = scheduler
        self._threads = threads
        self._window = window
        self._time_ms = time_ms
        self._max_age_ms = pipeline.settings.max_turn_age * 1_000
        self._sequencer = Sequencer(pipeline, threads, stop_cancels=True, count_calls=scheduler.count_calls)

    async def admit(self, records: Iterable[ConsumerRecord]) -> None:
        """Waits while too much is in flight."""
        waiting, window, scheduler = deque(records), self._window, self._scheduler
        while waiting:
            await window.until(lambda window: not window.is_full)
            async with scheduler.time_slice():
                now_ms, until = int(time.time() * 1_000), time.monotonic() + _SLICE_SECONDS
                while waiting and scheduler.has_capacity and not window.is_full:
                    self._admit(waiting.popleft(), now_ms)
                    if time.monotonic() > until:
                        break

    def skip_to(self, offset: int, expired: Iterable[str] = ()) -> None:
        """Move on over offsets that hold no turn, such as transaction markers."""
        self._window.add(Entry(offset, self._time_ms, expired=tuple(expired), finished=True))

    def abandon(self) -> None:
        self._sequencer.cancel()

    def _admit(self, record: ConsumerRecord, now_ms: int) -> None:
        # Capped at the clock, so that one timestamp from the future cannot expire every thread.
        self._time_ms = max(self._time_ms, min(record.timestamp, now_ms))
        size = len(record.key or b"") + len(record.value or b"")
        size += sum(len(name) + len(value or b"") for name, value in record.headers)
        entry = Entry(record.offset + 1, self._time_ms, size, timestamp_ms=record.timestamp)
        self._window.add(entry)
        try:
            if record.value is None:
                entry.tombstone = True
            elif (outcome := self._submit(record, entry, now_ms)).done():
                self._keep(record, entry, outcome.result())
            else:
                outcome.add_done_callback(partial(self._collect, record, entry))
                return
        except Exception as error:
            self._reject(record, entry, error)
        self._window.finish(entry)

    def _submit(self, record: ConsumerRecord, entry: Entry, now_ms: int) -> asyncio.Future[Outcome]:
        source = Source(record.topic, record.partition, record.offset)
        turn = read_turn(
            record.value, key=record.key, headers=record.headers, source=source, timestamp_ms=record.timestamp
        )
        speaker = turn.thread_id if turn.role in ("user", "assistant") else None
        entry.expired = self._threads.touch(speaker, self._time_ms, self._sequencer.is_busy)
        return self._sequencer.submit(turn, overdue=self._is_overdue(turn, now_ms))

    def _is_overdue(self, turn: Turn, now_ms: int) -> bool:
        sent = sent_at_ms(turn) if self._max_age_ms and turn.role == "user" else None
        return sent is not None and now_ms - sent > self._max_age_ms

    def _collect(self, record: ConsumerRecord, entry: Entry, task: asyncio.Future[Outcome]) -> None:
        if task.cancelled():
            return
        try:
            self._keep(record, entry, task.result())
        except Exception as error:
            self._reject(record, entry, error)
        self._window.finish(entry)

    def _keep(self, record: ConsumerRecord, entry: Entry, outcome: Outcome) -> None:
        entry.outcome = outcome
        if outcome.verdict is not None:
            entry.output = verdict_record(outcome.verdict, record, self._topics.dispatch)

    def _reject(self, record: ConsumerRecord, entry: Entry, error: Exception) -> None:
        if isinstance(error, BadTurn):
            reason, message = error.reason, str(error)
        else:
            reason, cause = INTERNAL_ERROR, locate(error)
            message = f"Turnout failed on this turn; please report it. {cause}"
            log.error("Failed on a turn.", partition=record.partition, offset=record.offset, cause=cause)
        entry.dead_reason = reason
        entry.output = dead_letter(record, reason, message, self._topics.dead)
