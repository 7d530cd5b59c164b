"""One partition, for as long as this worker holds it: fence, restore, then read and commit."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

import structlog
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from turnout.engine.pipeline import Pipeline
from turnout.errors import TurnoutError
from turnout.formats.state import Position
from turnout.kafka.admin import Admin
from turnout.kafka.compat.admin import REQUEST_TIMEOUT_MS
from turnout.kafka.compat.shutdown import running
from turnout.kafka.connection import client_options
from turnout.kafka.failures import RetryableError
from turnout.kafka.interrupts.signals import Signals
from turnout.kafka.state.restore import Restored, Snapshot, is_current, restore
from turnout.kafka.state.resume import Resumption, resume
from turnout.kafka.state.threads import ThreadStore
from turnout.kafka.tasks import race
from turnout.kafka.topics import Topics
from turnout.kafka.worker.changes import changes
from turnout.kafka.worker.intake import Intake, Scheduler
from turnout.kafka.worker.transaction import Writer
from turnout.kafka.worker.window import Window
from turnout.observability.metrics import Metrics
from turnout.observability.progress import Progress
from turnout.settings import Settings

log = structlog.get_logger()

DRAIN_SECONDS = 12
# A transaction costs far more than a turn, so a partition that is behind waits this long to fill one.
_FILL_SECONDS = 0.5
_POLL_MS = 500
_POLL_RECORDS = 500


@dataclass(frozen=True, slots=True)
class Shared:
    """What the partitions of one assignment have in common."""

    pipeline: Pipeline
    metrics: Metrics
    progress: Progress
    admin: Admin
    topics: Topics
    scheduler: Scheduler
    signals: Signals
    snapshots: dict[int, Snapshot]
    """Left by the previous assignment, and for the next."""


class Partition:
    """Has a reader of its own, so that it can stop reading without holding up the others or the group."""

    _writer: Writer
    _reader: AIOKafkaConsumer
    _position: Position
    _restored_to: int
    _threads: ThreadStore

    def __init__(self, number: int, shared: Shared) -> None:
        self.number = number
        self._shared = shared
        self._settings = settings = shared.pipeline.settings
        self._source = TopicPartition(settings.turns_topic, number)
        self._state = TopicPartition(shared.topics.state.name, number)

    async def run(self, ending: asyncio.Event) -> None:
        """Work until `ending`, then commit what is under way. After an exception, nothing here is reused."""
        async with AsyncExitStack() as clients:
            opened = await race(self._open(clients), _wait_for(ending))
            if opened is not None:
                intake, window = opened
                clients.callback(intake.abandon)
                if await race(self._commit_all(intake, window), self._feed(intake, window, ending)):
                    self._leave_snapshot()

    async def _open(self, clients: AsyncExitStack) -> tuple[Intake, Window]:
        shared, topics, started = self._shared, self._shared.topics, time.monotonic()
        # Fence first: that settles a predecessor's open transaction, so what is read next is final.
        self._writer = Writer(self._settings, self.number)
        await clients.enter_async_context(running(self._writer.producer))
        self._reader = await clients.enter_async_context(running(_reader(self._settings)))
        await self._writer.learn_topics((topics.dispatch.name, topics.dead.name, topics.state.name))
        first, self._restored_to = await shared.admin.bounds(self._state)
        position = await self._reuse_snapshot(first)
        is_kept, forgotten = position is not None, []
        if is_kept:
            resumption = await self._resumption(position)
        if not is_kept or resumption.rewound:
            advanced = shared.progress.restore_advanced
            restored = await restore(self._reader, self._state, first, self._restored_to, advanced)
            position, is_kept = restored.position, False
            resumption = await self._resumption(position)
            forgotten = self._load(restored, resumption)
        for warning in resumption.warnings:
            log.warning(warning, topic=topics.turns.name, partition=self.number)

        offset, time_ms = resumption.offset, position.time_ms if position else 0
        self._position = Position(topics.turns.id, offset, time_ms, resumption.read_to, resumption.pending)
        window = Window(self._position, self._settings.max_in_flight)
        intake = Intake(shared.pipeline, topics, shared.scheduler, self._threads, window, shared.signals)
        shared.signals.lookaheads[self.number].threads = self._threads
        if resumption.warnings or position is None:
            intake.skip_to(offset, forgotten)
        self._reader.assign([self._source])
        self._reader.seek(self._source, offset)

        seconds, threads = time.monotonic() - started, len(self._threads)
        shared.metrics.took_over(None if is_kept else seconds, resumption.lost)
        shared.progress.advanced(self.number, offset, threads, by_commit=False)
        event = "Kept a partition's state." if is_kept else "Restored a partition."
        place = {"partition": self.number, "offset": offset, "pending": len(resumption.pending)}
        log.info(event, **place, threads=threads, seconds=round(seconds, 3))
        return intake, window

    async def _reuse_snapshot(self, first: int) -> Position | None:
        """Only the state topic can say whether another worker has held the partition meanwhile."""
        snapshot = self._shared.snapshots.pop(self.number, None)
        if snapshot is None or snapshot.topic_id != self._shared.topics.state.id:
            return None
        if not await is_current(snapshot, self._reader, self._state, first, self._restored_to):
            return None
        self._threads = snapshot.threads
        return snapshot.position

    def _leave_snapshot(self) -> None:
        offset = self._writer.written_to.get(self._state, self._restored_to)
        topic_id = self._shared.topics.state.id
        self._shared.snapshots[self.number] = Snapshot(self._threads, self._position, topic_id, offset)

    async def _resumption(self, position: Position | None) -> Resumption:
        admin, turns = self._shared.admin, self._shared.topics.turns
        committed = await admin.group_offset(self._settings.group, self._source)
        first, end = await admin.bounds(self._source)
        try:
            return resume(position, committed, turns.id, first, end)
        except TurnoutError as error:
            raise TurnoutError(f"Cannot resume {turns.name}, partition {self.number}. {error}") from None

    def _load(self, restored: Restored, resumption: Resumption) -> list[str]:
        """Returns the threads that were left out, because they include turns that are to be read again."""
        self._threads, forgotten = ThreadStore(int(self._settings.thread_ttl * 1_000)), []
        for thread_id, stored in sorted(restored.threads.items(), key=lambda item: item[1].time_ms):
            if resumption.rewound and stored.offset >= resumption.offset:
                forgotten.append(thread_id)
            else:
                self._threads.load(thread_id, stored.time_ms, stored.packed)
        return forgotten

    async def _feed(self, intake: Intake, window: Window, ending: asyncio.Event) -> bool:
        await race(self._read(intake, window), _wait_for(ending))
        window.close()
        await asyncio.sleep(DRAIN_SECONDS)  # what is left then is for the next owner to decide
        return False

    async def _read(self, intake: Intake, window: Window) -> None:
        while True:
            try:
                fetched = await self._reader.getmany(timeout_ms=_POLL_MS, max_records=_POLL_RECORDS)
            except OffsetOutOfRangeError:
                raise RetryableError(
                    f"Partition {self.number} no longer holds offset {window.next_offset}."
                ) from None
            window.set_behind(bool(fetched))
            await intake.admit(fetched.pop(self._source, ()))
            if (position := await self._reader.position(self._source)) > window.next_offset:
                intake.skip_to(position)
            window.set_behind(position < (self._reader.last_stable_offset(self._source) or 0))

    async def _commit_all(self, intake: Intake, window: Window) -> bool:
        """Returns True once all that was read is committed."""
        shared = self._shared
        while True:
            await window.until(lambda window: window.has_finished or window.is_drained)
            if window.is_drained:
                return True
            await _wait(window, lambda window: not window.is_filling, _FILL_SECONDS)
            (entries, position), started = window.take(), time.monotonic()
            intake.encode(entries)
            records = changes(entries, position, self._threads, shared.topics, self.number)
            try:
                await self._writer.commit(records, position.offset)
            except Exception:
                shared.metrics.transaction_failed()
                shared.progress.has_work(self.number)
                raise
            shared.metrics.committed(entries, time.monotonic() - started)
            shared.signals.committed(self.number, entries, position.offset)
            moved, self._position = position.offset > self._position.offset, position
            shared.progress.advanced(self.number, position.offset, len(self._threads), by_commit=moved)
            del entries, records  # else an idle partition would keep them
            rest = started + self._settings.commit_interval - time.monotonic()
            await _wait(window, lambda window: window.is_full or window.is_drained, rest)


def _reader(settings: Settings) -> AIOKafkaConsumer:
    return AIOKafkaConsumer(
        **client_options(settings),
        isolation_level="read_committed",
        auto_offset_reset="none",
        request_timeout_ms=REQUEST_TIMEOUT_MS,
    )


async def _wait(window: Window, condition: Callable[[Window], bool], at_most: float) -> None:
    if at_most > 0 and not condition(window):
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                await window.until(condition)


async def _wait_for(event: asyncio.Event) -> None:
    await event.wait()
