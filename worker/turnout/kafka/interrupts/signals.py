"""Reads the end of a worker's partitions, and publishes a signal for each stop order."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NoReturn

import structlog
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from turnout.domain.turn import Turn
from turnout.engine.pipeline import Pipeline
from turnout.formats.interrupts import encode_interrupt
from turnout.kafka.admin import Admin
from turnout.kafka.compat.admin import REQUEST_TIMEOUT_MS
from turnout.kafka.compat.shutdown import running
from turnout.kafka.connection import client_options
from turnout.kafka.failures import RetryableError, describe, locate
from turnout.kafka.interrupts.lookahead import Lookahead
from turnout.kafka.tasks import race
from turnout.observability.metrics import Handled, Metrics

log = structlog.get_logger()

_MAX_BYTES = 32 * 2**20  # of records to look at, for all of a worker's partitions
_MAX_OFFSETS = 50_000  # how far back from a partition's end a new owner starts
_POLL_RECORDS = 2_000
_PAUSE_SECONDS = 0.02  # lets a worker that is keeping up take a record first, so that it is parsed once
_SLICE_SECONDS = 0.004
_CPU_SHARE, _BURST_SECONDS = 0.03, 0.1  # what looking ahead may take from a worker that is short of CPU
_MIN_BACKOFF, _MAX_BACKOFF = 1, 30


@dataclass(slots=True)
class _Stop:
    turn: Turn
    timestamp_ms: int
    is_announced: bool = False
    """By its signal or its verdict."""


class Signals:
    def __init__(self, pipeline: Pipeline, metrics: Metrics, partitions: Sequence[int]) -> None:
        self._settings = pipeline.settings
        self._metrics = metrics
        self.lookaheads = {
            number: Lookahead(pipeline, _MAX_BYTES // len(partitions), self.announce) for number in partitions
        }
        self._stops: dict[int, dict[int, _Stop]] = {number: {} for number in partitions}
        """By partition and offset, until the partition's committed offset passes them."""
        self._outbox: list[_Stop] = []
        self._has_signals, self._has_records = asyncio.Event(), asyncio.Event()
        self._is_off = not self._settings.interrupts

    def announce(self, turn: Turn, timestamp_ms: int) -> None:
        """Signal a stop order, unless that has been done."""
        assert turn.source is not None
        stops = self._stops[turn.source.partition]
        if turn.source.offset not in stops:
            stops[turn.source.offset] = stop = _Stop(turn, timestamp_ms)
            if not self._is_off:
                self._outbox.append(stop)
                self._has_signals.set()

    def committed(self, partition: int, entries: Iterable[Handled], offset: int) -> None:
        stops = self._stops[partition]
        if stops:
            for entry in entries:
                if entry.is_stop and entry.outcome and (source := entry.outcome.turn.source):
                    self._measure(stops[source.offset])
            self._stops[partition] = {at: stop for at, stop in stops.items() if at >= offset}

    async def run(self, admin: Admin, is_cpu_bound: Callable[[], bool]) -> NoReturn:
        """Raises nothing: after a failure it warns, and starts again."""
        backoff, last_cause = _MIN_BACKOFF, None
        while self._settings.interrupts and self.lookaheads:
            started = time.monotonic()
            try:
                await race(self._publish(admin), self._read(admin), self._look(is_cpu_bound))
            except Exception as error:
                self._is_off = True
                if (cause := describe(error)) != last_cause:
                    log.warning("Stop orders get no early signal for now.", cause=cause)
                last_cause = cause
            backoff = _MIN_BACKOFF if time.monotonic() - started > _MAX_BACKOFF else backoff
            await asyncio.sleep(backoff)
            backoff = min(2 * backoff, _MAX_BACKOFF)
        while True:
            await asyncio.Event().wait()

    async def _publish(self, admin: Admin) -> NoReturn:
        topic = self._settings.interrupts_topic
        if not await admin.layouts([topic]):
            raise RetryableError(f"There is no topic {topic}. Create it, or set interrupts = false.")
        options = {**client_options(self._settings), "request_timeout_ms": REQUEST_TIMEOUT_MS}
        async with running(AIOKafkaProducer(**options, acks="all")) as producer:
            await producer.partitions_for(topic)
            if self._is_off:
                waiting = (stop for stops in self._stops.values() for stop in stops.values())
                self._outbox, self._is_off = [stop for stop in waiting if not stop.is_announced], False
            while True:
                self._has_signals.clear()
                stops, self._outbox = self._outbox, []
                acks = [
                    await producer.send(topic, encode_interrupt(stop.turn), _key(stop.turn)) for stop in stops
                ]
                await asyncio.gather(*acks)
                for stop in stops:
                    self._metrics.signalled()
                    self._measure(stop)
                await self._has_signals.wait()

    async def _read(self, admin: Admin) -> NoReturn:
        settings = self._settings
        starts = {}
        for number, lookahead in self.lookaheads.items():
            source = TopicPartition(settings.turns_topic, number)
            committed = await admin.group_offset(settings.group, source)
            first, end = await admin.bounds(source)
            done = max(lookahead.reached, committed.offset if committed else 0)
            starts[source] = min(end, max(first, done, end - _MAX_OFFSETS))
        reader = AIOKafkaConsumer(
            **client_options(settings),
            isolation_level="read_committed",
            request_timeout_ms=REQUEST_TIMEOUT_MS,
        )
        async with running(reader):
            reader.assign(list(starts))
            for source, start in starts.items():
                reader.seek(source, start)
            while True:
                fetched = await reader.getmany(timeout_ms=1_000, max_records=_POLL_RECORDS)
                is_at_end = all(
                    records[-1].offset + 1 >= (reader.last_stable_offset(source) or 0)
                    for source, records in fetched.items()
                )
                while fetched:
                    source, records = fetched.popitem()
                    self.lookaheads[source.partition].add(records)
                    del records  # else an idle reader would keep them
                await asyncio.sleep(_PAUSE_SECONDS if is_at_end else 0)
                self._has_records.set()

    async def _look(self, is_cpu_bound: Callable[[], bool]) -> NoReturn:
        allowance, last = _BURST_SECONDS, time.monotonic()
        while True:
            await self._has_records.wait()
            started = time.monotonic()
            while time.monotonic() - started < _SLICE_SECONDS:
                if not sum(map(_check_next, self.lookaheads.values())):
                    self._has_records.clear()
                    break
            now = time.monotonic()
            spent = now - started if is_cpu_bound() else 0
            allowance, last = min(_BURST_SECONDS, allowance + (now - last) * _CPU_SHARE) - spent, now
            await asyncio.sleep(max(0, -allowance / _CPU_SHARE))

    def _measure(self, stop: _Stop) -> None:
        if not stop.is_announced:
            stop.is_announced = True
            self._metrics.stop_announced(stop.timestamp_ms)


def _check_next(lookahead: Lookahead) -> bool:
    try:
        return lookahead.check_next()
    except Exception as error:  # the worker will dead-letter that turn, and say why
        log.debug("Failed on a turn while looking ahead.", cause=locate(error))
        return True


def _key(turn: Turn) -> bytes | None:
    return None if turn.thread_id is None else turn.thread_id.encode()
