"""Upstream gap: no public way to size a record, or to compress one batch and not the others."""

from collections.abc import Sequence

from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatch

__all__ = ["BatchBuilder", "batch_of_one", "built_size"]


def batch_of_one(
    key: bytes | None, value: bytes | None, headers: Sequence[tuple[str, bytes | None]], *, compress: bool
) -> BatchBuilder:
    """A closed transactional batch."""
    codec = DefaultRecordBatch.CODEC_ZSTD if compress else DefaultRecordBatch.CODEC_NONE
    batch = BatchBuilder(0, codec, is_transactional=1)
    batch.append(timestamp=None, key=key, value=value, headers=list(headers))
    batch.close()
    return batch


def built_size(batch: BatchBuilder) -> int:
    """As the broker will measure it. The batch cannot be sent afterwards."""
    return len(batch._build())
