"""Upstream faults: offset fetches drop a group's error, so a loading coordinator reads as "no offset", and
the admin client cannot ask for a partition's offsets or a topic's id.
"""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import stamina
from aiokafka import TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.protocol.offset import OffsetRequest

from turnout.kafka.compat.metadata import TopicsRequest

T = TypeVar("T")

REQUEST_TIMEOUT_MS = 10_000
UNSUPPORTED = (NotImplementedError, errors.IncompatibleBrokerVersion, errors.UnsupportedVersionError)
"""What a request raises where the broker lacks it."""
NO_TOPIC_ID = "0" * 32
_EARLIEST, _LATEST = -2, -1

stamina.instrumentation.set_on_retry_hooks(())  # the default hook logs each retry, with its arguments


class Layout(NamedTuple):
    id: str
    partitions: int
    replicas: int


class GroupOffset(NamedTuple):
    offset: int
    metadata: str


class ProtocolAdmin(AIOKafkaAdminClient):  # type: ignore[misc]
    @property
    def broker_count(self) -> int:
        return len(self._client.cluster.brokers())

    async def layouts(self, names: Iterable[str]) -> dict[str, Layout]:
        """Those of the topics that exist."""
        names = list(names)
        try:
            topics = (await self.retrying(self._send_request, TopicsRequest(names))).topics
        except UNSUPPORTED:
            older = await self.retrying(self._send_request, MetadataRequest(names, False))
            topics = [
                (code, name, 0, 0, None, partitions, None) for code, name, _, partitions in older.topics
            ]
        found = {}
        for code, name, high, low, _, partitions, _ in topics:
            if code != errors.UnknownTopicOrPartitionError.errno:
                raise_for(code, name)
                replicas = min((len(partition[-3]) for partition in partitions), default=1)
                found[name] = Layout(f"{high % 2**64:016x}{low % 2**64:016x}", len(partitions), replicas)
        return found

    async def leaderless(self, names: Iterable[str]) -> list[str]:
        """Those of the topics that have a partition with no leader."""
        response = await self.retrying(self._send_request, MetadataRequest(list(names), False))
        return [name for _, name, _, partitions, *_ in response.topics if any(it[2] < 0 for it in partitions)]

    async def group_offset(self, group: str, source: TopicPartition) -> GroupOffset | None:
        """None only if the coordinator says that there is none, and not while it is loading."""

        async def ask() -> GroupOffset | None:
            request = OffsetFetchRequest(group, [(source.topic, [source.partition])])
            coordinator = await self.find_coordinator(group)
            return read_group_offset(await self._send_request(request, coordinator), group)

        return await self.retrying(ask)

    async def bounds(self, source: TopicPartition) -> tuple[int, int]:
        """A partition's first offset and its high watermark, which is past any open transaction."""
        first = await self.retrying(self._offset_at, source, _EARLIEST, False)
        return first, await self.retrying(self._offset_at, source, _LATEST, False)

    async def readable_end(self, source: TopicPartition) -> int:
        """Where a committed reader must stop for now."""
        return await self.retrying(self._offset_at, source, _LATEST, True)

    async def retrying(self, ask: Callable[..., Awaitable[T]], *arguments: object) -> T:
        """Ask again while leaders and coordinators move."""
        async for attempt in stamina.retry_context(
            on=lambda error: isinstance(error, errors.KafkaError) and error.retriable,
            attempts=None,
            timeout=REQUEST_TIMEOUT_MS / 1_000,
            wait_initial=0.01,
            wait_max=0.1,
            wait_jitter=0,
        ):
            with attempt:
                if attempt.num > 1:
                    await self._client.force_metadata_update()
                answer = await ask(*arguments)
        return answer

    async def _offset_at(self, source: TopicPartition, when: int, committed: bool) -> int:
        self._client.add_topic(source.topic)
        leader = self._client.cluster.leader_for_partition(source)
        if leader in (None, -1):
            raise errors.LeaderNotAvailableError(f"{source.topic}, partition {source.partition}")
        request = OffsetRequest(-1, int(committed), [(source.topic, [(source.partition, when)])])
        ((_, ((_, code, _, offset, *_),)),) = (await self._send_request(request, leader)).topics
        raise_for(code, source.topic)
        return int(offset)


def read_group_offset(response: Any, group: str) -> GroupOffset | None:
    raise_for(response.error_code, group)
    ((topic, ((_, offset, metadata, code),)),) = response.topics
    raise_for(code, topic)
    return None if offset < 0 else GroupOffset(offset, metadata or "")


def raise_for(code: int, subject: str) -> None:
    if code:
        raise errors.for_code(code)(subject)
