"""The records that the worker reads and writes: where each output goes, and how it is made to fit."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from aiokafka import ConsumerRecord
from aiokafka.partitioner import murmur2

from turnout.domain.turn import Source, Turn
from turnout.domain.verdict import Verdict
from turnout.formats import dead_letters, erasures
from turnout.formats.dead_letters import Header
from turnout.formats.turns import read_turn
from turnout.formats.verdicts import encode_verdict, verdict_headers
from turnout.kafka.compat.batches import batch_of_one, built_size
from turnout.kafka.compat.fetching import OversizedBatch
from turnout.kafka.topics import Topic

_VERDICT_OVERHEAD = 4_096  # its key and headers, and the batch around it
_TIMESTAMP_MARGIN = 64  # a timestamp compresses a little differently each time
_KEPT_KEY_BYTES = 1_024


class Outgoing(NamedTuple):
    topic: str
    partition: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[Header] = ()
    compress: bool = False
    """Set where the record is over the topic's size limit unless it is compressed."""


def turn_of(record: ConsumerRecord) -> Turn:
    """Raises BadTurn."""
    source = Source(record.topic, record.partition, record.offset)
    return read_turn(
        record.value, key=record.key, headers=record.headers, source=source, timestamp_ms=record.timestamp
    )


def record_size(record: ConsumerRecord) -> int:
    headers = sum(len(name) + len(value or b"") for name, value in record.headers) if record.headers else 0
    return len(record.key or b"") + len(record.value or b"") + headers


def verdict_record(verdict: Verdict, turn: ConsumerRecord, topic: Topic) -> Outgoing:
    key = None if verdict.thread_id is None else verdict.thread_id.encode()
    partition = (turn.partition if key is None else _hash(key)) % topic.partitions
    traceparent = next((value for name, value in turn.headers if name == "traceparent"), None)
    value = encode_verdict(verdict, topic.max_bytes - _VERDICT_OVERHEAD)
    return Outgoing(topic.name, partition, key, value, verdict_headers(verdict, traceparent))


def dead_letter(record: ConsumerRecord, reason: str, message: str, topic: Topic) -> Outgoing:
    """The record whole; else compressed; else, since it must not stop the partition, its start."""
    source = Source(record.topic, record.partition, record.offset)
    added = dead_letters.dead_letter_headers(reason, message, source, record.timestamp)
    value = bytes(record.value)
    if isinstance(record.value, OversizedBatch):
        added.append((dead_letters.FIRST_OFFSET, b"%d" % record.value.first_offset))
    headers = [*record.headers, *added]
    whole = Outgoing(topic.name, record.partition % topic.partitions, record.key, value, headers)
    for compress, margin in ((False, 0), (True, _TIMESTAMP_MARGIN)):
        batch = batch_of_one(record.key, value, headers, compress=compress)
        if built_size(batch) + margin <= topic.max_bytes:
            return whole._replace(compress=compress)
    return whole._replace(
        key=record.key and record.key[:_KEPT_KEY_BYTES],
        value=value[: topic.max_bytes - _KEPT_KEY_BYTES - dead_letters.HEADER_ROOM],
        headers=[*added, (dead_letters.TRUNCATED, b"true")],
    )


def receipt(order: ConsumerRecord, threads: int, state: Topic) -> Outgoing:
    headers = [(erasures.THREADS, b"%d" % threads)]
    return Outgoing(state.name, order.partition, erasures.receipt_key(order.offset), None, headers)


@lru_cache(maxsize=4_096)
def _hash(key: bytes) -> int:
    """As Java's producer does it."""
    return int(murmur2(key)) & 0x7FFFFFFF
