"""Upstream faults that stop a consumer for good: it raises on the empty control batch that compaction can
leave (KAFKA-7467), and on a header key that is not UTF-8, and it decompresses batches of any size.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords

from turnout.kafka.compat.decompression import decompressed_size

_LENGTH_AT, _LENGTH_END, _MAGIC_AT, _CODEC_AT, _RECORDS_AT = 8, 12, 16, 22, 61
_FETCH_BYTES = 4 * 2**20  # decompressed; the batches past this are fetched again


class OversizedBatch(bytes):
    """The value of the one record that stands for a batch over the limit: that batch, still compressed."""

    first_offset: int


def patch_fetcher() -> None:
    """Applies to every consumer in this process."""
    fetcher.MemoryRecords = _Fetched
    fetcher.PartitionRecords = _PartitionRecords


def limit_batches(max_bytes: int) -> None:
    """The most that one batch may hold once decompressed, for every consumer in this process."""
    _Fetched.limit = max_bytes


class _Fetched:
    """A fetch's batches from `offset` on. `lenient` ones are slower, and read any header key."""

    limit: int | None = None

    def __init__(self, data: bytes, offset: int = 0, *, lenient: bool = False) -> None:
        self.data = data
        self._batches = _batches(data, offset, lenient, self.limit)
        self._next: Any = None

    def size_in_bytes(self) -> int:
        return len(self.data)

    def has_next(self) -> bool:
        if self._next is None:
            self._next = next(self._batches, None)
        return self._next is not None

    def next_batch(self) -> Any:
        self.has_next()
        batch, self._next = self._next, None
        return batch


def _batches(data: bytes, offset: int, lenient: bool, limit: int | None) -> Iterator[Any]:
    start = total = 0
    while start + _LENGTH_END <= len(data) and total < _FETCH_BYTES:
        end = start + _LENGTH_END + int.from_bytes(data[start + _LENGTH_AT : start + _LENGTH_END])
        if end > len(data):
            return
        raw, start = data[start:end], end
        batch = MemoryRecords(raw).next_batch()
        if raw[_MAGIC_AT] < 2:  # a format from before Kafka 0.11
            yield batch
            continue
        if batch.next_offset <= offset:
            continue
        if limit is not None and (codec := raw[_CODEC_AT] & _DefaultRecordBatchPy.CODEC_MASK):
            size = decompressed_size(codec, memoryview(raw)[_RECORDS_AT:], limit)
            total += limit if size is None else size
            if size is None:
                yield _Oversized(batch, raw)
                continue
        yield _LenientBatch(_DefaultRecordBatchPy(raw)) if lenient else batch


class _PartitionRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    _records: Any

    def _contains_abort_marker(self, next_batch: Iterator[Any]) -> bool:
        marker = next(next_batch, None)
        return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER

    def _unpack_records(self) -> Iterator[Any]:
        try:
            yield from super()._unpack_records()
        except UnicodeDecodeError:  # a header's key
            self._records = _Fetched(self._records.data, self.next_fetch_offset, lenient=True)
            yield from super()._unpack_records()


class _Wrapped:
    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)


class _Oversized(_Wrapped):
    def __init__(self, batch: Any, raw: bytes) -> None:
        super().__init__(batch)
        self._value = OversizedBatch(raw)
        self._value.first_offset = batch.base_offset

    def __iter__(self) -> Iterator[Any]:
        stamp = {"timestamp": self.max_timestamp, "timestamp_type": self.timestamp_type, "checksum": None}
        yield SimpleNamespace(offset=self.next_offset - 1, key=None, value=self._value, headers=[], **stamp)


class _LenientBatch(_Wrapped):
    """As in Java's client, a header key's bad bytes become U+FFFD."""

    def __iter__(self) -> Any:
        records = iter(self._batch)  # which decompresses it
        self._batch._buffer = _LenientBytes(self._batch._buffer)
        return (record for record in records)

    def __next__(self) -> Any:
        return next(self._batch)


class _LenientBytes(bytearray):
    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return _LenientBytes(item) if isinstance(index, slice) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
