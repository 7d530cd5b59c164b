"""Turns a partition's records into finished entries of its window."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial

import structlog
from aiokafka import ConsumerRecord
from more_itertools import chunked

from turnout.domain.turn import Turn
from turnout.engine.pipeline import Outcome, Pipeline
from turnout.engine.sequencer import Sequencer
from turnout.errors import BadTurn
from turnout.formats.dead_letters import BATCH_TOO_LARGE, INTERNAL_ERROR
from turnout.formats.erasures import Erasure, read_erasure
from turnout.formats.turns import sent_at_ms
from turnout.kafka.compat.fetching import OversizedBatch
from turnout.kafka.failures import locate
from turnout.kafka.interrupts.signals import Signals
from turnout.kafka.state.threads import ThreadStore
from turnout.kafka.topics import Topics
from turnout.kafka.worker.records import dead_letter, receipt, record_size, turn_of, verdict_record
from turnout.kafka.worker.window import Entry, Window

log = structlog.get_logger()

_Content = Turn | Erasure | Exception | None
"""What a record holds, or why it cannot be read."""

_SLICE_SECONDS = 0.008
_READ_AT_ONCE = 64
_THREADS_AT_ONCE = 200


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
        signals: Signals,
    ) -> None:
        self._pipeline = pipeline
        self._signals = signals
        self._topics = topics
        self._scheduler = scheduler
        self._threads = threads
        self._window = window
        self._time_ms = window.time_ms
        self._max_age_ms = pipeline.settings.max_turn_age * 1_000
        self._sequencer = Sequencer(pipeline, threads, stop_cancels=True, count_calls=scheduler.count_calls)

    async def admit(self, records: Iterable[ConsumerRecord]) -> None:
        """Waits while too much is in flight.

        Reading, deciding and encoding each take many turns in a row, so their code stays in the CPU cache.
        """
        for some in chunked(records, _READ_AT_ONCE):
            await self._admit_all(deque([(record, _read(record)) for record in some]))

    def encode(self, entries: Iterable[Entry]) -> None:
        """Give each finished entry that has a verdict its output."""
        for entry in entries:
            if entry.record and entry.outcome and entry.outcome.verdict:
                try:
                    entry.output = verdict_record(entry.outcome.verdict, entry.record, self._topics.dispatch)
                except Exception as error:
                    self._reject(entry.record, entry, error)

    def skip_to(self, offset: int, expired: Iterable[str] = ()) -> None:
        """Move on over offsets that hold no turn, such as transaction markers."""
        self._window.add(Entry(offset, self._time_ms, expired=tuple(expired), finished=True))

    def abandon(self) -> None:
        self._sequencer.cancel()

    async def _admit_all(self, waiting: deque[tuple[ConsumerRecord, _Content]]) -> None:
        window, scheduler = self._window, self._scheduler
        while waiting:
            await window.until(lambda window: not window.is_full)
            content = waiting[0][1]
            if isinstance(content, Erasure):
                await self._erase(waiting.popleft()[0], content)
            elif self._pipeline.claude is not None and self._is_stop(content):
                self._admit(*waiting.popleft(), int(time.time() * 1_000))  # it needs no model call
                await asyncio.sleep(0)
            else:
                async with scheduler.time_slice():
                    now_ms, until = int(time.time() * 1_000), time.monotonic() + _SLICE_SECONDS
                    while waiting and scheduler.has_capacity and not window.is_full:
                        if isinstance(waiting[0][1], Erasure) or time.monotonic() > until:
                            break
                        self._admit(*waiting.popleft(), now_ms)

    async def _erase(self, order: ConsumerRecord, erasure: Erasure) -> None:
        """The order's offset commits last, so after a crash it is carried out again."""
        window, count = self._window, 0
        if window.was_committed(order.offset):
            return
        # An earlier turn that is still with a model would write its text back.
        await window.until(lambda window: not window.has_unfinished)
        for thread_ids in chunked(list(self._threads), _THREADS_AT_ONCE):
            states = ((each, self._threads.erase(each, erasure, order.offset)) for each in thread_ids)
            if erased := [(each, state) for each, state in states if state]:
                count += len(erased)
                window.add(Entry(order.offset, self._time_ms, erased=erased, finished=True))
            await asyncio.sleep(0)
        self._pipeline.clear_caches()
        output = receipt(order, count, self._topics.state)
        window.add(Entry(order.offset + 1, self._time_ms, output=output, finished=True))
        log.info("Erased threads.", partition=order.partition, offset=order.offset, threads=count)

    def _admit(self, record: ConsumerRecord, content: _Content, now_ms: int) -> None:
        # Capped at the clock, so that one timestamp from the future cannot expire every thread.
        self._time_ms = max(self._time_ms, min(record.timestamp, now_ms))
        self._signals.lookaheads[record.partition].reached = record.offset + 1
        if self._window.was_committed(record.offset):
            return
        entry = Entry(record.offset + 1, self._time_ms, record_size(record), timestamp_ms=record.timestamp)
        self._window.add(entry)
        try:
            if record.value is None:
                entry.tombstone = True
            elif not isinstance(content, Turn):
                self._reject(
                    record, entry, content if isinstance(content, Exception) else self._too_large(record)
                )
            elif (outcome := self._submit(content, entry, now_ms)).done():
                self._keep(record, entry, outcome.result())
            else:
                outcome.add_done_callback(partial(self._collect, record, entry))
                return
        except Exception as error:
            self._reject(record, entry, error)
        self._window.finish(entry)

    def _too_large(self, record: ConsumerRecord) -> BadTurn:
        return BadTurn(
            BATCH_TOO_LARGE,
            f"The batch at offsets {record.value.first_offset} to {record.offset} does not decompress "
            f"within max_batch_bytes ({self._pipeline.settings.max_batch_bytes:,}). Send smaller ones.",
        )

    def _submit(self, turn: Turn, entry: Entry, now_ms: int) -> asyncio.Future[Outcome]:
        speaker = turn.thread_id if turn.role in ("user", "assistant") else None
        if expired := self._threads.touch(speaker, self._time_ms, self._sequencer.is_busy):
            # Not with this turn: it may commit after a later one that starts one of those threads anew.
            self.skip_to(entry.next_offset, expired)
        return self._sequencer.submit(turn, overdue=self._is_overdue(turn, now_ms))

    def _is_stop(self, turn: _Content) -> bool:
        try:
            return isinstance(turn, Turn) and self._pipeline.is_stop(turn, self._sequencer.thread_of(turn))
        except Exception:  # `_admit` meets the same error, and reports it
            return False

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
        entry.record, entry.outcome = record, outcome
        if entry.is_stop:
            self._signals.announce(outcome.turn, record.timestamp)

    def _reject(self, record: ConsumerRecord, entry: Entry, error: Exception) -> None:
        if isinstance(error, BadTurn):
            reason, message = error.reason, str(error)
        else:
            reason, cause = INTERNAL_ERROR, locate(error)
            message = f"Turnout failed on this turn; please report it. {cause}"
            log.error("Failed on a turn.", partition=record.partition, offset=record.offset, cause=cause)
        entry.dead_reason = reason
        entry.output = dead_letter(record, reason, message, self._topics.dead)


def _read(record: ConsumerRecord) -> _Content:
    if record.headers and (erasure := read_erasure(record.headers)):
        return erasure
    try:
        return None if record.value is None or isinstance(record.value, OversizedBatch) else turn_of(record)
    except Exception as error:
        return error
