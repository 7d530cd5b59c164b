"""Reads a partition of the state topic to its end."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from turnout.errors import TurnoutError
from turnout.formats import state
from turnout.kafka.failures import RetryableError
from turnout.kafka.state.threads import ThreadStore, pack

_BATCH = 500
_HELD_SECONDS = 30  # longer than a broker takes to abort a transaction that has timed out


class Stored(NamedTuple):
    time_ms: int
    offset: int
    packed: bytes


@dataclass(slots=True)
class Restored:
    position: state.Position | None = None
    threads: dict[str, Stored] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A partition's committed state in memory, kept through a rebalance in case the partition comes back."""

    threads: ThreadStore
    position: state.Position
    topic_id: str
    """The state topic's."""
    offset: int
    """In the state topic: the snapshot holds every record before it."""


async def restore(
    reader: AIOKafkaConsumer, source: TopicPartition, first: int, end: int, advanced: Callable[[], None]
) -> Restored:
    """`end` must be the high watermark, read after fencing: a committed reader's own end can be less."""
    latest: dict[bytes | None, tuple[int, bytes]] = {}
    async for record in _records(reader, source, first, end, advanced):
        if record.value is None:
            latest.pop(record.key, None)
        else:
            latest[record.key] = (record.offset, record.value)
    return await _decode(latest, source, advanced)


async def is_current(
    snapshot: Snapshot, reader: AIOKafkaConsumer, source: TopicPartition, first: int, end: int
) -> bool:
    """Whether nobody has committed a state since. `end` is as for `restore`."""
    if not first <= snapshot.offset <= end:
        return False
    async with aclosing(_records(reader, source, snapshot.offset, end, lambda: None)) as later:
        return await anext(later, None) is None


async def _records(
    reader: AIOKafkaConsumer, source: TopicPartition, first: int, end: int, advanced: Callable[[], None]
) -> AsyncGenerator[ConsumerRecord, None]:
    reader.assign([source])
    reader.seek(source, first)
    moved = time.monotonic()
    # Transaction markers take offsets, so the last record may be well before the end.
    while (before := await reader.position(source)) < end:
        try:
            fetched = await reader.getmany(timeout_ms=20, max_records=_BATCH)
        except OffsetOutOfRangeError:
            raise RetryableError(f"The state topic {source.topic} was cut short while it was read.") from None
        for record in fetched.get(source, ()):
            yield record
        if await reader.position(source) > before:
            advanced()
            moved = time.monotonic()
        elif time.monotonic() - moved > _HELD_SECONDS and reader.last_stable_offset(source) == before:
            raise RetryableError(
                f"A transaction that does not end holds back {source.topic}, partition {source.partition}, "
                f"at offset {before}. Look for it with `kafka-transactions.sh find-hanging`."
            )
        await asyncio.sleep(0)


async def _decode(
    latest: dict[bytes | None, tuple[int, bytes]], source: TopicPartition, advanced: Callable[[], None]
) -> Restored:
    """Empties `latest` as it goes, so that no state is held twice."""
    restored = Restored()
    while latest:
        key, (offset, value) = latest.popitem()
        try:
            if key == state.POSITION_KEY:
                restored.position = state.decode_position(value)
            else:
                found = state.decode_thread_state(value)
                restored.threads[state.thread_id_of(key)] = Stored(found.time_ms, found.offset, pack(value))
        except state.UnreadableState as error:
            raise TurnoutError(
                f"Cannot restore from {source.topic}, partition {source.partition}, offset {offset}: "
                f"{error}. Run the version that wrote it, or put a tombstone on its key, "
                "or delete the state topic and lose every thread's context."
            ) from None
        if len(latest) % _BATCH == 0:
            advanced()
            await asyncio.sleep(0)
    return restored
