"""The headers that say why a record became a dead letter, and where it came from."""

from __future__ import annotations

from collections.abc import Sequence

from turnout.domain.turn import Source
from turnout.formats.turns import REASONS as READING_REASONS
from turnout.text.clip import shorten

Header = tuple[str, bytes | None]

PREFIX = "turnout.dead."
REASON = f"{PREFIX}reason"
MESSAGE = f"{PREFIX}message"
TOPIC = f"{PREFIX}topic"
PARTITION = f"{PREFIX}partition"
OFFSET = f"{PREFIX}offset"
TIMESTAMP = f"{PREFIX}timestamp"
FIRST_OFFSET = f"{PREFIX}first_offset"
"""Present only on a whole batch, which runs from this offset to `OFFSET`."""
TRUNCATED = f"{PREFIX}truncated"
"""Present, as `true`, only where the topic could not take the record whole."""

INTERNAL_ERROR = "internal_error"
BATCH_TOO_LARGE = "batch_too_large"
REASONS = (*READING_REASONS, INTERNAL_ERROR, BATCH_TOO_LARGE)

HEADER_ROOM = 8_192
"""The added headers never take more bytes than this."""

_MAX_MESSAGE_CHARS = 1_000


def dead_letter_headers(reason: str, message: str, source: Source, timestamp_ms: int) -> list[Header]:
    """What follows the record's own headers."""
    return [
        (REASON, reason.encode()),
        (MESSAGE, shorten(message, _MAX_MESSAGE_CHARS).encode(errors="replace")),
        (TOPIC, source.topic.encode()),
        (PARTITION, b"%d" % source.partition),
        (OFFSET, b"%d" % source.offset),
        (TIMESTAMP, b"%d" % timestamp_ms),
    ]


def added_headers(headers: Sequence[Header]) -> dict[str, str]:
    """The worker's headers on a dead letter, as text. Of two with one name, the later holds."""
    return {
        name: (value or b"").decode(errors="replace") for name, value in headers if name.startswith(PREFIX)
    }


def original_headers(headers: Sequence[Header]) -> list[Header]:
    """The headers that the producer sent, for putting a fixed dead letter back."""
    return [(name, value) for name, value in headers if not name.startswith(PREFIX)]
