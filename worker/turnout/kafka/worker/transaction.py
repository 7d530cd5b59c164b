"""The transaction: outputs, state and the input's offset become visible together, or not at all."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.structs import OffsetAndMetadata

from turnout.formats.verdicts import MIN_RECORD_BYTES
from turnout.kafka.compat.admin import REQUEST_TIMEOUT_MS
from turnout.kafka.compat.batches import BatchBuilder, batch_of_one
from turnout.kafka.connection import client_options
from turnout.kafka.state.resume import OWN_COMMIT
from turnout.kafka.topics import state_topic
from turnout.kafka.worker.records import Outgoing
from turnout.settings import Settings

TIMEOUT_SECONDS = 10


class Writer:
    """One input partition's producer. Starting it fences whoever had the partition before."""

    def __init__(self, settings: Settings, partition: int) -> None:
        self.written_to: dict[tuple[str, int], int] = {}
        """For each topic and partition, the offset after the last record that a broker has confirmed."""
        self._group = settings.group
        self._source = TopicPartition(settings.turns_topic, partition)
        self.producer = AIOKafkaProducer(
            **client_options(settings),
            transactional_id=f"{state_topic(settings)}.{partition}",
            transaction_timeout_ms=TIMEOUT_SECONDS * 1_000,
            request_timeout_ms=REQUEST_TIMEOUT_MS,
            max_batch_size=MIN_RECORD_BYTES,
        )

    async def commit(self, records: Iterable[Outgoing], next_offset: int) -> None:
        """After any exception the outcome is unknown, and this writer must not be used again."""
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await self.begin()
            acks = await self.send(records)
            await self.add_offset(next_offset)
            await self.confirm(acks)
            await self.end()

    async def begin(self) -> None:
        await self.producer.begin_transaction()

    async def send(self, records: Iterable[Outgoing]) -> list[asyncio.Future[Any]]:
        acks = []
        for (topic, partition), batch in self._batches(records):
            acks.append(await self.producer.send_batch(batch, topic, partition=partition))
            acks[-1].add_done_callback(partial(self._note_ack, batch.record_count()))
        return acks

    async def add_offset(self, next_offset: int) -> None:
        offsets = {self._source: OffsetAndMetadata(next_offset, OWN_COMMIT)}
        await self.producer.send_offsets_to_transaction(offsets, self._group)

    async def confirm(self, acks: list[asyncio.Future[Any]]) -> None:
        """aiokafka would commit the offset even if a send had failed."""
        for ack in acks:
            await ack

    async def end(self) -> None:
        await self.producer.commit_transaction()

    async def learn_topics(self, names: Iterable[str]) -> None:
        """Done ahead, so that no transaction waits for metadata."""
        await self.producer.client.set_topics(list(names))

    def _note_ack(self, records: int, ack: asyncio.Future[Any]) -> None:
        if not ack.cancelled() and ack.exception() is None:
            first = ack.result()
            self.written_to[first.topic, first.partition] = first.offset + records

    def _batches(self, records: Iterable[Outgoing]) -> Iterator[tuple[tuple[str, int], BatchBuilder]]:
        """Every partition's first batch comes first, so that one request adds them all to the transaction."""
        batches: dict[tuple[str, int], list[BatchBuilder]] = defaultdict(list)
        for record in records:
            queue = batches[record.topic, record.partition]
            if record.compress:
                queue.append(batch_of_one(record.key, record.value, record.headers, compress=True))
            elif not (queue and _append(queue[-1], record)):
                queue.append(self.producer.create_batch())
                _append(queue[-1], record)  # an empty batch takes a record of any size
        rounds = zip_longest(*([(place, batch) for batch in queue] for place, queue in batches.items()))
        return filter(None, chain.from_iterable(rounds))


def _append(batch: BatchBuilder, record: Outgoing) -> bool:
    added = batch.append(timestamp=None, key=record.key, value=record.value, headers=list(record.headers))
    return added is not None
