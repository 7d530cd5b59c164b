"""Upstream faults that stop a consumer for good: it raises on the empty control batch that compaction can
leave (KAFKA-7467), and on a header key that is not UTF-8.
"""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords

_LENGTH_AT, _LENGTH_END = 8, 12


def patch_fetcher() -> None:
    """Applies to every consumer in this process."""
    fetcher.MemoryRecords = _Fetched
    fetcher.PartitionRecords = _PartitionRecords


class _Fetched:
    """A fetch's batches, which keep their bytes for a second reading."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        records = MemoryRecords(data)
        self.has_next = records.has_next
        self.next_batch = records.next_batch
        self.size_in_bytes = records.size_in_bytes


class _PartitionRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    _records: Any

    def _contains_abort_marker(self, next_batch: Iterator[Any]) -> bool:
        marker = next(next_batch, None)
        return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER

    def _unpack_records(self) -> Iterator[Any]:
        try:
            yield from super()._unpack_records()
        except UnicodeDecodeError:  # a header's key
            self._records = _LenientBatches(self._records.data, self.next_fetch_offset)
            yield from super()._unpack_records()


class _LenientBatches:
    """The batches from `offset` on. As in Java's client, a header key's bad bytes become U+FFFD."""

    def __init__(self, data: bytes, offset: int) -> None:
        self._batches = []
        start = 0
        while start + _LENGTH_END <= len(data):
            end = start + _LENGTH_END + int.from_bytes(data[start + _LENGTH_AT : start + _LENGTH_END])
            if end <= len(data) and (batch := _DefaultRecordBatchPy(data[start:end])).next_offset > offset:
                self._batches.append(_LenientBatch(batch))
            start = end
        self._batches.reverse()

    def has_next(self) -> bool:
        return bool(self._batches)

    def next_batch(self) -> "_LenientBatch":
        return self._batches.pop()


class _LenientBatch:
    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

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
