"""Sends turns to the workers through Kafka, and copies the committed verdicts into the store.

Every verdict is copied, whoever sent its turn, so that a retry may go to any server.
"""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import replace

import orjson
import structlog
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError, MessageSizeTooLargeError
from cachetools import TTLCache

from turnout.domain.turn import Turn
from turnout.domain.verdict import Verdict
from turnout.errors import BadTurn
from turnout.formats.decoding import read_object
from turnout.formats.verdicts import decode_verdict
from turnout.kafka.admin import Admin, open_admin
from turnout.kafka.compat.shutdown import running
from turnout.kafka.connection import client_options
from turnout.kafka.failures import RetryableError, describe, fatal_error
from turnout.kafka.tasks import race
from turnout.kafka.topics import ensure_topic
from turnout.server.problems import Problem
from turnout.server.retries import retry_key
from turnout.server.store import Store, StoredVerdict, StoreError
from turnout.settings import Settings

log = structlog.get_logger()

RETRY_SECONDS = 900
"""How far back a starting server reads verdicts, and how long it remembers a turn that has none yet."""
_MAX_WAITING = 50_000
_CHECK_SECONDS = 2
_CHECK_TIMEOUT_SECONDS = 5
_POLL_MS = 200
_POLL_RECORDS = 200


class Relay:
    def __init__(self, settings: Settings, store: Store, on_verdict: Callable[[Verdict], None]) -> None:
        self._settings = settings
        self._store = store
        self._on_verdict = on_verdict
        self._options = client_options(settings)
        self._producer: AIOKafkaProducer | None = None
        self._sending = asyncio.Lock()
        self._waiting: TTLCache[str, asyncio.Future[StoredVerdict]] = TTLCache(_MAX_WAITING, RETRY_SECONDS)
        self._has_started = False

    @property
    def is_ready(self) -> bool:
        return self._producer is not None

    async def decide(self, turn: Turn, key: str) -> StoredVerdict | None:
        """Raises Problem. A turn that the broker has taken is not sent a second time."""
        try:
            async with asyncio.timeout(self._settings.server_timeout):
                if turn.role != "user":
                    await self._send(turn)
                    return None
                if (verdict := self._waiting.get(key)) is None:
                    verdict = self._waiting[key] = asyncio.Future()
                    try:
                        await self._send(turn)
                    except BaseException:
                        self._waiting.pop(key, None)
                        raise
                return await asyncio.shield(verdict)
        except TimeoutError:
            raise Problem(
                504,
                "no_verdict",
                "Kafka gave no answer in time (server_timeout). Is a worker running? The turn may still be "
                "decided, so send it again only with the same `turn_id`.",
            ) from None

    async def run(self) -> None:
        """Connects again after any failure that may pass. Raises TurnoutError for the others."""
        while True:
            try:
                await self._one_session()
            except Exception as error:
                if not isinstance(error, StoreError) and (fatal := fatal_error(error)):
                    raise fatal from None
                log.warning("Waiting for Kafka.", cause=describe(error))
                await asyncio.sleep(_CHECK_SECONDS)

    async def _send(self, turn: Turn) -> None:
        key = None if turn.thread_id is None else turn.thread_id.encode()
        headers = []
        if turn.event_source and turn.turn_id:  # so that the worker takes it for the same event
            headers = [("ce_id", turn.turn_id.encode()), ("ce_source", turn.event_source.encode())]
            turn = replace(turn, turn_id=None)
        value = orjson.dumps(replace(turn, source=None))
        try:
            async with self._sending:  # keeps the order of calls while the producer's buffer is full
                if self._producer is None:
                    raise Problem(503, "no_broker", "The server is not connected to Kafka. See its log.")
                confirmed = await self._producer.send(self._settings.turns_topic, value, key, headers=headers)
            await asyncio.shield(confirmed)
        except MessageSizeTooLargeError:
            detail = f"The turn is larger than the topic {self._settings.turns_topic} takes."
            raise Problem(413, "too_large", detail, "text") from None
        except KafkaError as error:
            log.warning("Cannot send a turn.", cause=describe(error))
            raise Problem(503, "no_broker", "Kafka did not confirm the turn. See the server's log.") from None

    async def _one_session(self) -> None:
        settings = self._settings
        async with AsyncExitStack() as clients:
            admin = await clients.enter_async_context(open_admin(settings))
            # A topic that goes missing later is being remade by someone who knows what shape it should have.
            names = {settings.turns_topic, settings.dispatch_topic}
            if self._has_started and (missing := names - (await admin.layouts(names)).keys()):
                raise RetryableError(f"Deleted while the server ran: {', '.join(sorted(missing))}.")
            turns = await ensure_topic(settings, settings.turns_topic)
            dispatch = await ensure_topic(settings, settings.dispatch_topic)
            self._has_started = True
            producer = AIOKafkaProducer(
                **self._options, enable_idempotence=True, max_request_size=turns.max_bytes
            )
            reader = AIOKafkaConsumer(
                **self._options,
                isolation_level="read_committed",
                auto_offset_reset="earliest",
                fetch_max_wait_ms=_POLL_MS,
            )
            for client in (producer, reader):
                await clients.enter_async_context(running(client))
            clients.callback(setattr, self, "_producer", None)
            partitions = [TopicPartition(dispatch.name, number) for number in range(dispatch.partitions)]
            await race(self._read(reader, partitions, dispatch.id, producer), self._watch(admin, names))

    async def _read(
        self,
        reader: AIOKafkaConsumer,
        partitions: list[TopicPartition],
        topic_id: str,
        producer: AIOKafkaProducer,
    ) -> None:
        reader.assign(partitions)
        ends = await reader.end_offsets(partitions)
        since_ms = int((time.time() - RETRY_SECONDS) * 1_000)
        recent = await reader.offsets_for_times(dict.fromkeys(partitions, since_ms))
        for partition, end in ends.items():
            first = recent[partition].offset if recent[partition] else end
            # Never back over what was read, which would bring erased verdicts back.
            reader.seek(partition, max(first, self._store.offset(f"{topic_id}:{partition.partition}")))
        while True:
            if not self.is_ready and all([await reader.position(each) >= ends[each] for each in ends]):
                self._producer = producer
                log.info("Connected to Kafka.", brokers=self._settings.bootstrap_servers)
            fetched = await reader.getmany(timeout_ms=_POLL_MS, max_records=_POLL_RECORDS)
            for partition, records in fetched.items():
                self._keep(records, f"{topic_id}:{partition.partition}")
            await asyncio.sleep(0)

    def _keep(self, records: list[ConsumerRecord], source: str) -> None:
        verdicts = list(_verdicts(records))
        with self._store.transaction():
            for key, verdict, stored in verdicts:
                self._store.put_verdict(key, verdict.thread_id, stored)
            self._store.put_offset(source, records[-1].offset + 1)
        for key, verdict, stored in verdicts:
            self._on_verdict(verdict)
            if (waiting := self._waiting.pop(key, None)) is not None:
                waiting.set_result(stored)

    async def _watch(self, admin: Admin, names: set[str]) -> None:
        """A client with no broker only waits, so this asks one."""
        before = await admin.layouts(names)
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            async with asyncio.timeout(_CHECK_TIMEOUT_SECONDS):
                if await admin.layouts(names) != before:
                    raise RetryableError("A topic was deleted, or its partitions have changed.")


def _verdicts(records: list[ConsumerRecord]) -> Iterable[tuple[str, Verdict, StoredVerdict]]:
    for record in records:
        try:
            verdict = decode_verdict(read_object(record.value or b""))
        except BadTurn:
            log.warning(
                "Skipped a record that is no verdict.", partition=record.partition, offset=record.offset
            )
            continue
        yield retry_key(verdict, verdict.id), verdict, StoredVerdict(verdict.id, record.value)
