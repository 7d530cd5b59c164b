"""Each patch to aiokafka works, and aiokafka alone still has the fault. When one of the latter tests fails,
its patch can go.
"""

import asyncio
from types import SimpleNamespace

import pytest
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.consumer import fetcher
from aiokafka.errors import GroupLoadInProgressError, KafkaError
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords

from tests.kafka import clients
from turnout.kafka.compat import joining, metadata, shutdown
from turnout.kafka.compat.fetching import patch_fetcher
from turnout.kafka.tasks import race
from turnout.kafka.worker.membership import Membership
from turnout.settings import Settings

CONTROL = 0x20


def batch(offset, *values, attributes=0, headers=()):
    builder = DefaultRecordBatchBuilder(2, 0, 1, 7, 0, 0, batch_size=1_000)
    for delta, value in enumerate(values):
        builder.append(delta, 0, None, value, list(headers))
    data = bytearray(builder.build())
    data[:8] = offset.to_bytes(8)
    data[22] |= attributes
    return bytes(data)


def read(data, *, patched):
    patch_fetcher()
    kind, fetched = fetcher.PartitionRecords, fetcher.MemoryRecords(data)
    if not patched:
        kind, fetched = kind.__base__, MemoryRecords(data)
    return [record.value for record in kind(TopicPartition("t", 0), fetched, [], 0, None, None, False, 1)]


UNREADABLE = {
    "the empty control batch that compaction leaves": (batch(1, attributes=CONTROL), [], KafkaError),
    "a header key that is not UTF-8": (
        batch(1, b"odd", headers=[("KEY", b"")]).replace(b"KEY", b"\xffEY"),
        [b"odd"],
        UnicodeDecodeError,
    ),
}


@pytest.mark.parametrize(("middle", "values", "fault"), UNREADABLE.values(), ids=UNREADABLE)
def test_only_the_patched_reader_passes(middle, values, fault):
    data = batch(0, b"before") + middle + batch(2, b"after")
    assert read(data, patched=True) == [b"before", *values, b"after"]
    with pytest.raises(fault):
        read(data, patched=False)


def test_aiokafka_has_no_metadata_request_with_topic_ids():
    assert max(struct.API_VERSION for struct in MetadataRequest._CLASSES) < 10


async def test_only_a_patched_client_can_ask_about_a_topic_without_creating_it(deployment, monkeypatch):
    async def ask_about(topic):
        async with clients.producer(deployment) as producer:
            await producer.client.set_topics([topic])

    monkeypatch.setattr(metadata.client, "MetadataRequest", MetadataRequest)
    metadata.forbid_auto_creation()
    await ask_about(deployment.dead)
    monkeypatch.setattr(metadata.client, "MetadataRequest", MetadataRequest)
    await ask_about(deployment.dispatch)
    await asyncio.to_thread(clients.wait_for, lambda: clients.layout(deployment, deployment.dispatch))
    assert await asyncio.to_thread(clients.layout, deployment, deployment.dead) is None


async def test_aiokafka_takes_a_loading_coordinator_to_have_no_offset(monkeypatch):
    loading = SimpleNamespace(error_code=GroupLoadInProgressError.errno, topics=[])
    admin = AIOKafkaAdminClient()
    monkeypatch.setattr(admin, "_send_request", lambda *_: asyncio.sleep(0, loading))
    assert await admin.list_consumer_group_offsets("group", group_coordinator_id=0) == {}


async def test_a_client_that_would_retry_for_ever_is_discarded_with_all_its_tasks(deployment, monkeypatch):
    monkeypatch.setattr(shutdown, "_STOP_SECONDS", 0.1)
    before = asyncio.all_tasks()
    producer = AIOKafkaProducer(bootstrap_servers=deployment.servers, transactional_id=deployment.name)
    async with shutdown.running(producer):
        await producer.begin_transaction()
        await producer.partitions_for(deployment.turns)

        async def unreachable(*arguments, **options):
            return False

        monkeypatch.setattr(producer.client, "ready", unreachable)
        receipt = await producer.send(deployment.turns, b"stuck")
        with shutdown._tracking(started := set()):
            stopping = asyncio.create_task(producer.stop())
        assert (await asyncio.wait([stopping], timeout=0.3))[1], "aiokafka's own stop now ends"
        for task in started:
            task.cancel()
    assert not receipt.done()
    assert asyncio.all_tasks() == before


@pytest.mark.parametrize(("is_patched", "rebalances"), [(True, 1), (False, 2)])
async def test_aiokafka_alone_starts_a_rebalance_for_each_assignor(
    deployment, monkeypatch, is_patched, rebalances
):
    member = Membership(Settings(**deployment.settings))
    if not is_patched:
        monkeypatch.setattr(joining.GroupCoordinator, "_send_req", joining.send_request)

    async def first_generation():
        await member.assignments.get()
        return member._consumer._coordinator.generation

    assert await race(member.keep(), first_generation()) == rebalances
