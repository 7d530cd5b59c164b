"""Puts records on the turns topic, for `turnout send` and the demo."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from turnout.errors import BadTurn, TurnoutError
from turnout.formats.outgoing import TurnRecord
from turnout.kafka.connection import COMMAND_TIMEOUT_SECONDS, client_options
from turnout.kafka.failures import describe
from turnout.kafka.topics import Topic, ensure_topic
from turnout.settings import Settings

_UNCONFIRMED = 2_000
_BATCH_OVERHEAD = 100
_HEADER_OVERHEAD = 10


class Sender:
    def __init__(self, producer: AIOKafkaProducer, topic: Topic) -> None:
        self.sent = 0
        """Records that the broker has confirmed."""
        self._producer = producer
        self._topic = topic
        self._waiting: list[asyncio.Future[Any]] = []

    async def send(self, record: TurnRecord) -> None:
        """Queue a record. Raises BadTurn for one that is larger than the topic takes."""
        size = _BATCH_OVERHEAD + len(record.value) + len(record.key or b"")
        size += sum(
            _HEADER_OVERHEAD + len(name.encode()) + len(value or b"") for name, value in record.headers
        )
        if size > self._topic.max_bytes:
            limit = f"{self._topic.name} takes {self._topic.max_bytes:,}"
            raise BadTurn("too_large", f"The record is {size:,} bytes, and {limit}. Shorten it.")
        headers = list(record.headers)
        self._waiting.append(
            await self._producer.send(self._topic.name, record.value, record.key, headers=headers)
        )
        if len(self._waiting) >= _UNCONFIRMED:
            await self.flush()

    async def flush(self) -> None:
        """Wait until the broker has confirmed every queued record."""
        waiting, self._waiting = self._waiting, []
        async with asyncio.timeout(COMMAND_TIMEOUT_SECONDS):
            results = await asyncio.gather(*waiting, return_exceptions=True)
        failures = [result for result in results if isinstance(result, BaseException)]
        self.sent += len(results) - len(failures)
        if failures:
            raise failures[0]


@asynccontextmanager
async def open_sender(settings: Settings) -> AsyncIterator[Sender]:
    """Creates the topic if it is missing, and flushes on the way out. Raises TurnoutError."""
    sender = producer = None
    try:
        topic = await ensure_topic(settings, settings.turns_topic)
        # Idempotence keeps a thread's turns single and in order through retries.
        producer = AIOKafkaProducer(
            **client_options(settings), enable_idempotence=True, max_request_size=topic.max_bytes
        )
        await producer.start()
        sender = Sender(producer, topic)
        yield sender
        await sender.flush()
    except (KafkaError, TimeoutError) as error:
        confirmed = f" At least {sender.sent:,} turns were sent first." if sender else ""
        raise TurnoutError(f"Cannot write to {settings.turns_topic}: {describe(error)}{confirmed}") from None
    finally:
        if producer is not None:
            with suppress(TimeoutError):
                await asyncio.wait_for(producer.stop(), 5)
