"""Has the workers erase, for `turnout erase`: an order to each partition, and a receipt from each."""

import asyncio
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError

from turnout.errors import TurnoutError
from turnout.formats import erasures
from turnout.formats.erasures import Erasure
from turnout.kafka.admin import open_admin
from turnout.kafka.compat.shutdown import running
from turnout.kafka.connection import COMMAND_TIMEOUT_SECONDS, client_options
from turnout.kafka.failures import describe
from turnout.kafka.topics import state_topic
from turnout.settings import Settings


class Receipts(NamedTuple):
    threads: int
    unconfirmed: list[int]
    """Partitions whose order is still on the turns topic."""


async def erase_through_workers(settings: Settings, erasure: Erasure, seconds: float) -> Receipts:
    """Waits that long for the receipts. Raises TurnoutError."""
    try:
        async with asyncio.timeout(COMMAND_TIMEOUT_SECONDS):
            starts = await _state_ends(settings)
            keys = await _send_orders(settings, erasure, len(starts))
        return await _await_receipts(settings, starts, keys, seconds)
    except (KafkaError, TimeoutError) as error:
        raise TurnoutError(f"Cannot erase through {settings.turns_topic}: {describe(error)}") from None


async def _state_ends(settings: Settings) -> dict[TopicPartition, int]:
    names = (settings.turns_topic, state_topic(settings))
    async with open_admin(settings) as admin:
        layouts = await admin.layouts(names)
        if missing := [name for name in names if name not in layouts]:
            raise TurnoutError(f"There is no topic {missing[0]}. Check --turns-topic and --group.")
        count = min(layout.partitions for layout in layouts.values())
        places = [TopicPartition(names[1], number) for number in range(count)]
        return {place: (await admin.bounds(place))[1] for place in places}


async def _send_orders(settings: Settings, erasure: Erasure, partitions: int) -> dict[int, bytes]:
    """To every partition, since only the producers know where a thread is. Returns the receipts' keys."""
    headers = erasures.erasure_headers(erasure)
    async with running(AIOKafkaProducer(**client_options(settings), acks="all")) as producer:
        acks = [
            await producer.send(settings.turns_topic, erasures.VALUE, partition=number, headers=headers)
            for number in range(partitions)
        ]
        return {sent.partition: erasures.receipt_key(sent.offset) for sent in await asyncio.gather(*acks)}


async def _await_receipts(
    settings: Settings, starts: dict[TopicPartition, int], keys: dict[int, bytes], seconds: float
) -> Receipts:
    threads, clock = 0, asyncio.get_running_loop().time
    reader = AIOKafkaConsumer(**client_options(settings), isolation_level="read_committed")
    async with running(reader):
        reader.assign(list(starts))
        for place, offset in starts.items():
            reader.seek(place, offset)
        deadline = clock() + seconds
        while keys and clock() < deadline:
            for place, records in (await reader.getmany(timeout_ms=200)).items():
                for record in records:
                    if place.partition in keys and record.key == keys[place.partition]:
                        threads += int(dict(record.headers)[erasures.THREADS])
                        del keys[place.partition]
    return Receipts(threads, sorted(keys))
