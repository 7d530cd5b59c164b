"""What producers, consumers and operators do around a worker, as blocking calls."""

import asyncio
import json
from contextlib import asynccontextmanager
from functools import wraps

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import NewPartitions, RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from tests.support.brokers import PATIENCE
from tests.support.worker import Worker, wait_for
from turnout.kafka.admin import open_admin
from turnout.settings import Settings


def blocking(function):
    @wraps(function)
    def run(*arguments, **options):
        return asyncio.run(asyncio.wait_for(function(*arguments, **options), PATIENCE))

    return run


def turn(text, turn_id=None, thread="t", **fields):
    """Arguments for a producer's `send`."""
    value = {"thread_id": thread, "turn_id": turn_id, "text": text, **fields}
    return {"key": thread.encode(), "value": json.dumps(value).encode()}


def numbered(numbers, thread="t"):
    return [turn(f"fix the crash in module {number}", str(number), thread) for number in numbers]


def ids(verdicts):
    return [int(verdict["turn_id"]) for verdict in verdicts]


def context_ids(verdict):
    return [int(earlier["turn_id"]) for earlier in verdict["context"]]


def assert_each_once_in_context(verdicts, count):
    assert ids(verdicts) == list(range(count))
    assert [context_ids(it) for it in verdicts] == [list(range(max(0, n - 2), n)) for n in range(count)]


@asynccontextmanager
async def producer(deployment, **options):
    client = AIOKafkaProducer(bootstrap_servers=deployment.servers, max_request_size=2**26, **options)
    async with client:
        yield client


def admin(deployment):
    return open_admin(Settings(**deployment.settings))


@blocking
async def send(deployment, records, topic=None, **options):
    async with producer(deployment, **options) as client:
        receipts = [await client.send(topic or deployment.turns, **record) for record in records]
        return await asyncio.gather(*receipts)


@blocking
async def read(deployment, topic, isolation="read_committed"):
    """All that the topic holds now, partition by partition."""
    async with admin(deployment) as asker:
        count = (await asker.layouts([topic]))[topic].partitions
    partitions = [TopicPartition(topic, number) for number in range(count)]
    records = []
    options = {"isolation_level": isolation, "auto_offset_reset": "earliest", "fetch_max_wait_ms": 20}
    async with AIOKafkaConsumer(bootstrap_servers=deployment.servers, **options) as consumer:
        consumer.assign(partitions)
        for partition, end in sorted((await consumer.end_offsets(partitions)).items()):
            while await consumer.position(partition) < end:
                records += (await consumer.getmany(partition, timeout_ms=20)).get(partition, [])
    return records


@blocking
async def is_caught_up(deployment):
    async with admin(deployment) as asker:
        for number in range((await asker.layouts([deployment.turns]))[deployment.turns].partitions):
            source = TopicPartition(deployment.turns, number)
            committed = await asker.group_offset(deployment.group, source)
            if committed is None or committed.offset != (await asker.bounds(source))[1]:
                return False
        # The offset's marker can be written before the others of its transaction.
        outputs = await asker.layouts([deployment.dispatch, deployment.dead, deployment.state])
        for topic, layout in outputs.items():
            for number in range(layout.partitions):
                output = TopicPartition(topic, number)
                if await asker.readable_end(output) != (await asker.bounds(output))[1]:
                    return False
    return True


def worker_with_model(deployment, api, **settings):
    return Worker(
        deployment, environment=api.environment, normalizer_timeout=600, clarifier="off", **settings
    )


def verdicts(worker):
    """Every verdict, once the group has committed every turn."""
    worker.wait_until_ready()
    worker.wait_until(lambda: is_caught_up(worker.deployment), "it caught up")
    return [json.loads(record.value) for record in read(worker.deployment, worker.deployment.dispatch)]


@blocking
async def create(deployment, topic=None, partitions=1, **config):
    config = {name.replace("_", "."): str(value) for name, value in config.items()}
    topic = topic or deployment.turns
    async with admin(deployment) as asker:
        await asker.create(topic, partitions, 1, config)
        await asker.bounds(TopicPartition(topic, partitions - 1))


@blocking
async def layout(deployment, topic):
    async with admin(deployment) as asker:
        return (await asker.layouts([topic])).get(topic)


def delete(deployment, topic):
    @blocking
    async def ask():
        async with admin(deployment) as asker:
            await asker.delete_topics([topic])

    ask()
    wait_for(lambda: layout(deployment, topic) is None)


@blocking
async def configure(deployment, topic, **config):
    config = {name.replace("_", "."): str(value) for name, value in config.items()}
    async with admin(deployment) as asker:
        await asker.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, config)])
        while True:
            if config.items() <= (await asker.configs([topic]))[topic].items():
                return


@blocking
async def grow(deployment, partitions):
    async with admin(deployment) as asker:
        await asker.create_partitions({deployment.turns: NewPartitions(partitions)})


@blocking
async def age_out(deployment, before):
    async with admin(deployment) as asker:
        await asker.delete_records({TopicPartition(deployment.turns, 0): RecordsToDelete(before)})


@blocking
async def reset_offset(deployment, offset):
    source = TopicPartition(deployment.turns, 0)
    options = {"group_id": deployment.group, "enable_auto_commit": False}
    async with AIOKafkaConsumer(bootstrap_servers=deployment.servers, **options) as consumer:
        consumer.assign([source])
        await consumer.commit({source: offset})
