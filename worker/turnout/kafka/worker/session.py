"""One period in the group. Any failure ends it, and with it every producer and all that is in memory."""

import asyncio
from typing import NoReturn

import structlog
from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from turnout.engine.pipeline import Pipeline
from turnout.kafka.admin import Admin
from turnout.kafka.failures import RetryableError, describe, fatal_error
from turnout.kafka.interrupts.signals import Signals
from turnout.kafka.state.restore import Snapshot
from turnout.kafka.tasks import race
from turnout.kafka.topics import Topics, prepare_topics
from turnout.kafka.worker.intake import Scheduler
from turnout.kafka.worker.membership import Assignment, Membership
from turnout.kafka.worker.partition import Partition, Shared
from turnout.observability.metrics import Metrics
from turnout.observability.progress import Progress

log = structlog.get_logger()

_MONITOR_SECONDS = 1


class Session:
    def __init__(
        self, pipeline: Pipeline, metrics: Metrics, progress: Progress, admin: Admin, stopping: asyncio.Event
    ) -> None:
        self._pipeline = pipeline
        self._settings = pipeline.settings
        self._metrics = metrics
        self._progress = progress
        self._admin = admin
        self._stopping = stopping
        self._membership = Membership(pipeline.settings)
        self._snapshots: dict[int, Snapshot] = {}
        self._partitions_before: int | None = None

    async def run(self) -> None:
        """Returns only when the worker is stopping."""
        await race(self._membership.keep(), self._follow_assignments(), self._give_up_if_stalled())

    async def _follow_assignments(self) -> None:
        while not self._stopping.is_set():
            assignment = await race(self._membership.assignments.get(), self._stopping.wait())
            if isinstance(assignment, Assignment):
                try:
                    await race(self._hold(assignment), self._end_when_stopping(assignment))
                finally:
                    self._progress.released()
                if not self._stopping.is_set():  # a worker that is leaving must not join the next round
                    assignment.released.set()

    async def _hold(self, assignment: Assignment) -> None:
        log.info("Joined the group.", group=self._settings.group, partitions=assignment.partitions)
        self._snapshots = {
            number: it for number, it in self._snapshots.items() if number in assignment.partitions
        }
        if not assignment.partitions:  # it would hear of no erasure
            self._pipeline.clear_caches()
        topics = await race(
            prepare_topics(self._admin, self._settings, create=False), assignment.ending.wait()
        )
        if not isinstance(topics, Topics):
            return
        if any(number >= topics.turns.partitions for number in assignment.partitions):
            raise RetryableError(f"The brokers do not agree yet on the partitions of {topics.turns.name}.")
        if topics.turns.partitions > (self._partitions_before or topics.turns.partitions):
            log.warning("Partitions were added. Threads that move to another partition lose their context.")
        self._partitions_before = topics.turns.partitions
        self._progress.assigned(assignment.partitions)
        scheduler = Scheduler(self._settings.model_concurrency)
        signals = Signals(self._pipeline, self._metrics, assignment.partitions)
        shared = Shared(
            self._pipeline,
            self._metrics,
            self._progress,
            self._admin,
            topics,
            scheduler,
            signals,
            self._snapshots,
        )
        await race(
            self._run_partitions(assignment, shared),
            self._monitor(assignment, topics),
            signals.run(self._admin, is_cpu_bound=lambda: scheduler.has_capacity),
        )

    async def _run_partitions(self, assignment: Assignment, shared: Shared) -> None:
        try:
            async with asyncio.TaskGroup() as partitions:
                for number in assignment.partitions:
                    partitions.create_task(Partition(number, shared).run(assignment.ending))
        except* Exception as failures:
            raise max(failures.exceptions, key=lambda failure: fatal_error(failure) is not None) from None
        await assignment.ending.wait()  # a worker may hold no partition

    async def _end_when_stopping(self, assignment: Assignment) -> None:
        await self._stopping.wait()
        log.info("Stopping, once what is under way is committed.")
        assignment.ending.set()
        await assignment.released.wait()

    async def _monitor(self, assignment: Assignment, topics: Topics) -> NoReturn:
        """Measure lag, and notice a topic that is deleted or made again."""
        known = {topic.name: topic.id for topic in (topics.turns, topics.dispatch, topics.dead, topics.state)}
        sources = [TopicPartition(topics.turns.name, number) for number in assignment.partitions]
        while True:
            try:
                found = await self._admin.layouts(known)
                if gone := [name for name in known if name not in found or found[name].id != known[name]]:
                    raise RetryableError(f"Deleted while the worker ran: {', '.join(gone)}.")
                self._progress.ends_measured(
                    {source.partition: await self._admin.readable_end(source) for source in sources}
                )
            except KafkaError as error:
                self._progress.lost_contact()
                log.warning("Cannot measure the lag.", cause=describe(error))
            await asyncio.sleep(_MONITOR_SECONDS)

    async def _give_up_if_stalled(self) -> NoReturn:
        """The last resort, for a client that hangs without failing. Each session gets the full time."""
        await asyncio.sleep(self._settings.stall_timeout)
        while True:
            if self._progress.is_stalled:
                raise RetryableError(f"No progress for {self._progress.stuck_seconds:.0f} seconds.")
            await asyncio.sleep(_MONITOR_SECONDS)
