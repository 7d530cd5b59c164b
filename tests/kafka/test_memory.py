"""A small batch on disk cannot make a large worker."""

import resource

import psutil
import pytest
from aiokafka import TopicPartition, codec
from aiokafka.consumer import fetcher
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords
from jsonschema import validate

from tests.kafka import clients
from tests.kafka.clients import assert_each_once_in_context, blocking, numbered, send, verdicts
from tests.kafka.test_producers import schema
from tests.support.worker import Worker
from turnout.formats import dead_letters
from turnout.kafka.compat import fetching
from turnout.kafka.compat.decompression import decompressed_size

MIB = 2**20
ZSTD = 4
ENCODERS = {
    "gzip": (1, codec.gzip_encode),
    "snappy, framed": (2, codec.snappy_encode),
    "snappy, bare": (2, lambda data: codec.snappy_encode(data, xerial_compatible=False)),
    "lz4": (3, codec.lz4_encode),
    "zstd": (ZSTD, codec.zstd_encode),
}


@pytest.mark.parametrize(("number", "encode"), ENCODERS.values(), ids=ENCODERS)
def test_each_codec_is_measured_up_to_the_limit(number, encode):
    data = memoryview(bytes(encode(b"turn " * 20_000)))
    assert [decompressed_size(number, data, limit) for limit in (99_999, 100_000)] == [None, 100_000]


def test_a_fetch_is_unpacked_a_few_megabytes_at_a_time_where_aiokafka_unpacks_it_all(monkeypatch):
    data = b""
    for offset in range(4):
        builder = DefaultRecordBatchBuilder(2, ZSTD, 0, -1, -1, -1, batch_size=0)
        builder.append(0, 0, None, bytes(3 * MIB), [])
        data += offset.to_bytes(8) + builder.build()[8:]

    def offsets(fetched):
        records = fetcher.PartitionRecords(TopicPartition("t", 0), fetched, [], 0, None, None, True, 1)
        return [record.offset for record in records], records.next_fetch_offset

    monkeypatch.setattr(fetching._Fetched, "limit", 16 * MIB)
    assert offsets(fetching._Fetched(data)) == ([0, 1], 2)
    assert offsets(MemoryRecords(data)) == ([0, 1, 2, 3], 4)


@blocking
async def send_batch(deployment, values):
    batch = BatchBuilder(2**30, ZSTD)
    for value in values:
        batch.append(timestamp=None, key=None, value=value)
    async with clients.producer(deployment) as producer:
        await (await producer.send_batch(batch, deployment.turns, partition=0))


def test_under_a_memory_cap_a_batch_past_the_limit_is_one_dead_letter_and_the_worker_goes_on(deployment):
    with Worker(deployment) as worker:
        send(deployment, numbered([0]))
        verdicts(worker)
        process = psutil.Process(worker.process.pid)
        cap = process.memory_info().data + 250 * MIB
        process.rlimit(resource.RLIMIT_DATA, (cap, cap))
        send_batch(deployment, [bytes(MIB)] * 300)
        for _ in range(18):  # each is within the limit, and together they are over the cap
            send_batch(deployment, [bytes(15 * MIB)])
        send(deployment, numbered([1]))
        assert_each_once_in_context(verdicts(worker), 2)
        assert worker.metric("turnout_recoveries_total") == 0
        assert worker.metric("turnout_dead_letters_total") == 19
    letter = clients.read(deployment, deployment.dead)[0]
    added = dead_letters.added_headers(letter.headers)
    validate(added, schema("dead-letter-headers"))
    place = (added[dead_letters.FIRST_OFFSET], added[dead_letters.OFFSET])
    assert (added[dead_letters.REASON], place) == ("batch_too_large", ("1", "300"))
    assert MemoryRecords(letter.value).next_batch().validate_crc()
