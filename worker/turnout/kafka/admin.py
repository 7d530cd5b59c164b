"""Questions to the cluster, asked so that no error in an answer goes unseen."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from aiokafka import TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.offset import OffsetRequest

from turnout.errors import TurnoutError
from turnout.kafka.compat.topic_ids import TopicsRequest
from turnout.kafka.connection import check_connection, client_options
from turnout.kafka.failures import Setback
from turnout.settings import Settings

T = TypeVar("T")

REQUEST_TIMEOUT_MS = 10_000
_EARLIEST, _LATEST = -2, -1
_UNCOMMITTED, _COMMITTED = 0, 1


@dataclass(frozen=True, slots=True)
class Layout:
    id: str
    partitions: int
    replicas: int


@dataclass(frozen=True, slots=True)
class GroupOffset:
    offset: int
    metadata: str


class Admin(AIOKafkaAdminClient):  # type: ignore[misc]
    @property
    def broker_count(self) -> int:
        return len(self._client.cluster.brokers())

    async def layouts(self, names: Iterable[str]) -> dict[str, Layout]:
        """Those of the topics that exist."""
        try:
            response = await self._patiently(partial(self._send_request, TopicsRequest(names)))
        except NotImplementedError:
            raise TurnoutError("The broker gives no topic ids. Turnout needs Kafka 2.8 or later.") from None
        found = {}
        for code, name, high, low, _, partitions, _ in response.topics:
            if code != errors.UnknownTopicOrPartitionError.errno:
                _raise_for(code, name)
                replicas = min(len(partition[4]) for partition in partitions)
                found[name] = Layout(f"{high % 2**64:016x}{low % 2**64:016x}", len(partitions), replicas)
        return found

    async def configs(self, names: Iterable[str]) -> dict[str, dict[str, str]]:
        resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for response in await self._patiently(partial(self.describe_configs, resources)):
            for code, _, _, name, entries in response.resources:
                if code == errors.TopicAuthorizationFailedError.errno:
                    raise TurnoutError(
                        f"Cannot check the topic {name}: this user needs DescribeConfigs on it."
                    )
                _raise_for(code, name)
                found[name] = {entry[0]: entry[1] for entry in entries}
        return found

    async def create(self, name: str, partitions: int, replicas: int, config: Mapping[str, str]) -> None:
        """Another worker may have been first, which is as good."""
        response = await self.create_topics([NewTopic(name, partitions, replicas, topic_configs=config)])
        ((_, code, message),) = response.topic_errors
        refusal = errors.for_code(code)
        if refusal in (errors.NoError, errors.TopicAlreadyExistsError):
            return
        # Too few brokers for the replicas may mean that the others are still starting.
        may_pass = refusal.retriable or refusal is errors.InvalidReplicationFactorError
        wanted = "".join(f", {key}={value}" for key, value in config.items())
        raise (Setback if may_pass else TurnoutError)(
            f"The topic {name} is missing and could not be created: {message or refusal.__name__} "
            f"Create it with {partitions} partitions{wanted}."
        )

    async def grow(self, name: str, partitions: int) -> None:
        try:
            await self.create_partitions({name: NewPartitions(partitions)})
        except errors.InvalidPartitionsError:
            pass  # another worker was first
        except (errors.TopicAuthorizationFailedError, errors.PolicyViolationError):
            raise TurnoutError(
                f"The topic {name} needs {partitions} partitions, as the turns topic has, "
                "and this user may not add them. Add them, and start again."
            ) from None

    async def group_offset(self, group: str, source: TopicPartition) -> GroupOffset | None:
        """None only if the coordinator says that there is none, and not while it is loading."""

        async def ask() -> GroupOffset | None:
            request = OffsetFetchRequest(group, [(source.topic, [source.partition])])
            return read_group_offset(
                await self._send_request(request, await self.find_coordinator(group)), group
            )

        return await self._patiently(ask)

    async def bounds(self, source: TopicPartition) -> tuple[int, int]:
        """A partition's first offset and its high watermark, which is past any open transaction."""
        first = await self._patiently(partial(self._offset_at, source, _EARLIEST, _UNCOMMITTED))
        return first, await self._patiently(partial(self._offset_at, source, _LATEST, _UNCOMMITTED))

    async def readable_end(self, source: TopicPartition) -> int:
        """Where a committed reader must stop for now."""
        return await self._patiently(partial(self._offset_at, source, _LATEST, _COMMITTED))

    async def _offset_at(self, source: TopicPartition, when: int, isolation: int) -> int:
        self._client.add_topic(source.topic)
        leader = self._client.cluster.leader_for_partition(source)
        if leader in (None, -1):
            raise errors.LeaderNotAvailableError(f"{source.topic}, partition {source.partition}")
        request = OffsetRequest(-1, isolation, [(source.topic, [(source.partition, when)])])
        ((_, ((_, code, _, offset, *_),)),) = (await self._send_request(request, leader)).topics
        _raise_for(code, source.topic)
        return int(offset)

    async def _patiently(self, ask: Callable[[], Awaitable[T]]) -> T:
        """Ask again while leaders and coordinators move."""
        deadline = time.monotonic() + REQUEST_TIMEOUT_MS / 1_000
        pause = 0.0
        while True:
            try:
                return await ask()
            except errors.KafkaError as error:
                if not error.retriable or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(pause)
            await self._client.force_metadata_update()
            pause = 0.1


def read_group_offset(response: Any, group: str) -> GroupOffset | None:
    _raise_for(response.error_code, group)
    ((topic, ((_, offset, metadata, code),)),) = response.topics
    _raise_for(code, topic)
    return None if offset < 0 else GroupOffset(offset, metadata or "")


@asynccontextmanager
async def open_admin(settings: Settings) -> AsyncIterator[Admin]:
    await check_connection(settings)
    admin = Admin(**client_options(settings), request_timeout_ms=REQUEST_TIMEOUT_MS)
    try:
        await admin.start()
        yield admin
    finally:
        await admin.close()


def _raise_for(code: int, subject: str) -> None:
    if code:
        raise errors.for_code(code)(subject)
