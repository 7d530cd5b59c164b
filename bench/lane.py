"""One contender's topics and group, and the clients that feed and watch them."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from zlib import crc32

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, for_code
from aiokafka.structs import RecordMetadata

from bench.load import Line
from bench.plan import PARTITIONS


class Lane:
    def __init__(self, servers: str) -> None:
        self.servers = servers
        self.group = f"bench-{uuid.uuid4().hex[:8]}"
        self.turns, self.verdicts = f"{self.group}.turns", f"{self.group}.verdicts"
        self.interrupts = f"{self.group}.interrupts"
        self._admin = AIOKafkaAdminClient(bootstrap_servers=servers)
        self._producer = AIOKafkaProducer(
            bootstrap_servers=servers, transactional_id=f"{self.group}-feed", max_batch_size=2**19
        )
        self._reader = AIOKafkaConsumer(
            bootstrap_servers=servers, isolation_level="read_committed", auto_offset_reset="earliest"
        )
        self._ends: dict[int, int] = {}

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as clients:
            clients.push_async_callback(self._admin.close)
            await clients.enter_async_context(self._producer)
            await clients.enter_async_context(self._reader)
            await self._admin.start()
            await self._create_topics()
            self._reader.assign([TopicPartition(self.verdicts, number) for number in range(PARTITIONS)])
            yield

    async def stage(self, lines: Iterable[Line]) -> None:
        """Write in an open transaction, so that `release` shows the contender its whole backlog at once."""
        await self._producer.begin_transaction()
        receipts = [await send(self._producer, self.turns, line) for line in lines]
        for receipt in receipts:
            written = await receipt
            self._ends[written.partition] = written.offset + 1

    async def release(self) -> float:
        """Returns the time at which it did."""
        released = time.time()
        await self._producer.commit_transaction()
        return released

    async def is_consumed(self) -> bool:
        try:
            committed = await self._admin.list_consumer_group_offsets(self.group)
        except KafkaError as error:
            if error.retriable:  # a new broker is still making its coordinator
                return False
            raise
        reached = {place.partition: found.offset for place, found in committed.items()}
        return all(reached.get(partition, 0) >= end for partition, end in self._ends.items())

    async def poll(self) -> list[ConsumerRecord]:
        """The next committed verdicts, as soon as there are any."""
        fetched = await self._reader.getmany(timeout_ms=100)
        return [record for records in fetched.values() for record in records]

    async def read_rest(self) -> AsyncIterator[ConsumerRecord]:
        """Every committed verdict not read yet."""
        await asyncio.sleep(0.1)  # the last transaction's markers follow its commit
        for place, end in (await self._reader.end_offsets(list(self._reader.assignment()))).items():
            while await self._reader.position(place) < end:
                for record in (await self._reader.getmany(place, timeout_ms=20)).get(place, ()):
                    yield record

    async def _create_topics(self) -> None:
        # The broker stamps each verdict, so that nothing has to read them while the clock runs.
        stamped = {"message.timestamp.type": "LogAppendTime"}
        topics = [
            NewTopic(self.turns, PARTITIONS, 1),
            NewTopic(self.verdicts, PARTITIONS, 1, topic_configs=stamped),
            NewTopic(self.interrupts, 1, 1),
        ]
        for name, code, *_ in (await self._admin.create_topics(topics)).topic_errors:
            if code:
                raise for_code(code)(name)


async def send(producer: AIOKafkaProducer, topic: str, line: Line) -> asyncio.Future[RecordMetadata]:
    key = line.thread_id.encode()
    receipt: asyncio.Future[RecordMetadata]
    receipt = await producer.send(topic, line.encode(), key, partition=crc32(key) % PARTITIONS)
    return receipt
