"""Upstream fault: a batch is decompressed whole, however large it turns out. This measures one first."""

import mmap
from collections.abc import Iterator

import cramjam
from aiokafka.record.default_records import DefaultRecordBatch

_STREAMS = {
    DefaultRecordBatch.CODEC_GZIP: cramjam.gzip.decompress_into,
    DefaultRecordBatch.CODEC_LZ4: cramjam.lz4.decompress_into,
    DefaultRecordBatch.CODEC_ZSTD: cramjam.zstd.decompress_into,
}
_XERIAL_MAGIC, _XERIAL_HEADER_BYTES = b"\x82SNAPPY\x00", 16


def decompressed_size(codec: int, data: memoryview, limit: int) -> int | None:
    """None if it is over `limit`, or cannot be decompressed. Takes no more memory than that."""
    try:
        if codec == DefaultRecordBatch.CODEC_SNAPPY:
            size = sum(cramjam.snappy.decompress_raw_len(block) for block in _snappy_blocks(data))
            return size if size <= limit else None
        with mmap.mmap(-1, limit) as room:  # only the pages that are written take memory
            return int(_STREAMS[codec](data, room))
    except cramjam.DecompressionError:
        return None


def _snappy_blocks(data: memoryview) -> Iterator[memoryview]:
    """Java's client frames its blocks, and others send one bare block."""
    if data[: len(_XERIAL_MAGIC)] != _XERIAL_MAGIC:
        yield data
        return
    start = _XERIAL_HEADER_BYTES
    while start < len(data):
        end = start + 4 + int.from_bytes(data[start : start + 4])
        yield data[start + 4 : end]
        start = end
