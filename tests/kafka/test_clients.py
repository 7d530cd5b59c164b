"""What the worker adds to aiokafka."""

import asyncio

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import DefaultRecordBatchBuilder

from turnout.kafka.compat import tasks
from turnout.kafka.compat.patches import mend_reading

CONTROL = 0x20


def batch(offset, *values, attributes=0):
    builder = DefaultRecordBatchBuilder(2, 0, 1, 7, 0, 0, batch_size=1_000)
    for delta, value in enumerate(values):
        builder.append(delta, 0, None, value, [])
    data = bytearray(builder.build())
    data[:8] = offset.to_bytes(8)
    data[22] |= attributes
    return bytes(data)


def test_a_committed_reader_passes_the_empty_control_batch_that_compaction_leaves():
    mend_reading()
    fetched = fetcher.MemoryRecords(batch(0, b"before") + batch(1, attributes=CONTROL) + batch(2, b"after"))
    records = fetcher.PartitionRecords(TopicPartition("t", 0), fetched, [], 0, None, None, False, 1)
    assert [record.value for record in records] == [b"before", b"after"]


async def test_a_client_that_would_retry_for_ever_is_discarded_with_all_its_tasks(deployment, monkeypatch):
    monkeypatch.setattr(tasks, "_STOP_SECONDS", 0.1)
    before = asyncio.all_tasks()
    producer = AIOKafkaProducer(bootstrap_servers=deployment.servers, transactional_id=deployment.name)
    async with tasks.running(producer):
        await producer.begin_transaction()
        await producer.partitions_for(deployment.turns)

        async def unreachable(*arguments, **options):
            return False

        monkeypatch.setattr(producer.client, "ready", unreachable)
        receipt = await producer.send(deployment.turns, b"stuck")
    assert not receipt.done()
    assert asyncio.all_tasks() == before
