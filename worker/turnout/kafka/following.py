"""Reads a topic's committed records, in no group, for `turnout tail` and the demo."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable

from aiokafka import AIOKafkaConsumer, ConsumerRecord
from aiokafka.errors import KafkaError

from turnout.errors import TurnoutError
from turnout.kafka.admin import open_admin
from turnout.kafka.connection import COMMAND_TIMEOUT_SECONDS, client_options
from turnout.kafka.failures import describe
from turnout.settings import Settings

_POLL_MS = 200
_METADATA_AGE_MS = 10_000


async def follow(
    settings: Settings,
    topic: str,
    *,
    only_new: bool = False,
    to_end: bool = False,
    notify: Callable[[str], None] = lambda message: None,
) -> AsyncGenerator[ConsumerRecord, None]:
    """For ever or, with `to_end`, up to where the topic ends now. Raises TurnoutError."""
    try:
        waited = await _await_topic(settings, topic, to_end, notify)
        consumer = AIOKafkaConsumer(
            topic,
            **client_options(settings),
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            fetch_max_wait_ms=_POLL_MS,
            metadata_max_age_ms=_METADATA_AGE_MS,
        )
        try:
            await consumer.start()
            if only_new and not waited:
                # `seek_to_end` loses a race with the reset to the earliest offset.
                for partition, end in (await consumer.end_offsets(list(consumer.assignment()))).items():
                    consumer.seek(partition, end)
                notify(f"Waiting for new records on {topic}.")
            async for record in _up_to_end(consumer) if to_end else consumer:
                yield record
        finally:
            await consumer.stop()
    except (KafkaError, TimeoutError) as error:
        raise TurnoutError(f"Cannot read {topic}: {describe(error)}") from None


async def _await_topic(settings: Settings, topic: str, to_end: bool, notify: Callable[[str], None]) -> bool:
    """Whether it had to be waited for. A consumer that asked for it might make the broker create it."""
    async with open_admin(settings) as admin:
        if await admin.layouts([topic]):
            return False
        if to_end:
            raise TurnoutError(f"There is no topic {topic}. `turnout run` creates it.")
        notify(f"Waiting for the topic {topic}, which `turnout run` creates.")
        while not await admin.layouts([topic]):  # noqa: ASYNC110 (only the broker knows)
            await asyncio.sleep(0.5)
        return True


async def _up_to_end(consumer: AIOKafkaConsumer) -> AsyncGenerator[ConsumerRecord, None]:
    # Transaction markers take offsets, so the end is a position and not a last record.
    ends = await consumer.end_offsets(list(consumer.assignment()))
    progressed = time.monotonic()
    while True:
        async with asyncio.timeout(COMMAND_TIMEOUT_SECONDS):
            unfinished = [
                partition for partition, end in ends.items() if await consumer.position(partition) < end
            ]
        if not unfinished:
            return
        if time.monotonic() - progressed > COMMAND_TIMEOUT_SECONDS:
            raise TimeoutError
        for partition, records in (await consumer.getmany(*unfinished, timeout_ms=_POLL_MS)).items():
            for record in records:
                if record.offset < ends[partition]:
                    yield record
            progressed = time.monotonic()
