"""Makes the suite's topics, and reads them back for the checker with a plain committed reader."""

import asyncio

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from tests.faults.checker import Checker, Record

PARTITIONS = 6
OUTPUT_PARTITIONS = 4
"""Fewer, so that the transactions of several workers interleave in each."""

_COMPACT_OFTEN = {"cleanup.policy": "compact", "segment.bytes": str(2**20)}
_READ_SECONDS = 600


async def create_topics(deployment, replicas):
    topics = [
        NewTopic(deployment.turns, PARTITIONS, replicas),
        NewTopic(deployment.state, PARTITIONS, replicas, topic_configs=_COMPACT_OFTEN),
        NewTopic(deployment.dispatch, OUTPUT_PARTITIONS, replicas),
        NewTopic(deployment.dead, OUTPUT_PARTITIONS, replicas),
        NewTopic(deployment.interrupts, 1, replicas),
    ]
    admin = AIOKafkaAdminClient(bootstrap_servers=deployment.servers)
    try:
        await admin.start()
        response = await admin.create_topics(topics)
    finally:
        await admin.close()
    assert not any(error[1] for error in response.topic_errors), response


async def check(deployment):
    """The checker, once it has read all four topics to their ends."""
    checker = Checker()
    await _read(deployment.servers, deployment.turns, PARTITIONS, checker.turn)
    await _read(deployment.servers, deployment.dispatch, OUTPUT_PARTITIONS, checker.verdict)
    await _read(deployment.servers, deployment.dead, OUTPUT_PARTITIONS, checker.dead_letter)
    await _read(deployment.servers, deployment.interrupts, 1, checker.signal)
    return checker


def committed_reader(servers):
    return AIOKafkaConsumer(
        bootstrap_servers=servers,
        isolation_level="read_committed",
        auto_offset_reset="earliest",
        request_timeout_ms=5_000,
    )


async def _read(servers, topic, partitions, take):
    places = [TopicPartition(topic, number) for number in range(partitions)]
    async with asyncio.timeout(_READ_SECONDS):
        # A committed reader's own end stops at an open transaction, and would hide what lies beyond.
        async with AIOKafkaConsumer(bootstrap_servers=servers) as uncommitted:
            uncommitted.assign(places)
            ends = await uncommitted.end_offsets(places)
        async with committed_reader(servers) as reader:
            reader.assign(places)
            while any([await reader.position(place) < ends[place] for place in places]):
                for records in (await reader.getmany(timeout_ms=100)).values():
                    for it in records:
                        take(Record(it.partition, it.offset, it.key, it.value, tuple(it.headers)))
