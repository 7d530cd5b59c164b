"""Membership of the consumer group. It only learns which partitions to hold, and reads none."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NoReturn

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor

from turnout.kafka.compat.shutdown import running
from turnout.kafka.connection import client_options
from turnout.settings import Settings

_REBALANCE_MS = 30_000  # more than a partition takes to drain and close
_METADATA_MS = 2_000  # how soon added partitions are seen


@dataclass(frozen=True, slots=True)
class Assignment:
    partitions: tuple[int, ...]
    ending: asyncio.Event = field(default_factory=asyncio.Event)
    released: asyncio.Event = field(default_factory=asyncio.Event)


class Membership(ConsumerRebalanceListener):  # type: ignore[misc]
    """aiokafka swallows a listener's exceptions and stops heartbeats meanwhile, so this one only signals."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.assignments: asyncio.Queue[Assignment] = asyncio.Queue()
        self._current: Assignment | None = None
        self._rejoining: asyncio.Task[object] | None = None

    async def keep(self) -> NoReturn:
        """Stay in the group until cancelled, then leave it."""
        session_ms = int(self._settings.session_timeout * 1_000)
        # The assignor remembers its partitions in its class. Round-robin is for a group with older workers.
        sticky = type("Sticky", (StickyPartitionAssignor,), {})
        self._consumer = AIOKafkaConsumer(
            **client_options(self._settings),
            group_id=self._settings.group,
            partition_assignment_strategy=(sticky, RoundRobinPartitionAssignor),
            enable_auto_commit=False,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1_000, session_ms // 4),
            rebalance_timeout_ms=_REBALANCE_MS,
            metadata_max_age_ms=_METADATA_MS,
        )
        async with running(self._consumer):
            try:
                self._consumer.subscribe([self._settings.turns_topic], listener=self)
                while True:  # polling raises the group's errors, and shows that this member is alive
                    await self._consumer.getmany(timeout_ms=1_000)
            finally:
                await self._stop_rejoining()

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        for partition in assigned:
            self._consumer.seek(partition, 0)  # so that it looks for no offset
        self._current = Assignment(tuple(sorted(partition.partition for partition in assigned)))
        self.assignments.put_nowait(self._current)

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        if self._current is not None:
            self._current.ending.set()
            self._rejoining = asyncio.current_task()
            try:
                await self._current.released.wait()
            finally:
                self._rejoining = None

    async def _stop_rejoining(self) -> None:
        """Else it would join once more as it closes, and its share would wait out the session's timeout."""
        if (rejoining := self._rejoining) is not None:
            rejoining.cancel()
        if self._current is not None:
            self._current.released.set()
        if rejoining is not None:
            await asyncio.wait([rejoining])
