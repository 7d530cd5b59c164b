"""An order to erase, as a record of the turns topic, and its receipt on the state topic."""

from collections.abc import Sequence
from typing import NamedTuple

from turnout.formats.dead_letters import Header

REQUESTER, THREAD = "turnout.erase.requester", "turnout.erase.thread"
THREADS = "turnout.erased.threads"
VALUE = b'{"role": "system", "text": ""}'
"""The order is in the headers, so that no chat message can pass for one. Other readers skip this value."""


class Erasure(NamedTuple):
    requester: str | None = None
    thread_id: str | None = None


def erasure_headers(erasure: Erasure) -> list[Header]:
    return [(name, value.encode()) for name, value in zip((REQUESTER, THREAD), erasure, strict=True) if value]


def read_erasure(headers: Sequence[Header]) -> Erasure | None:
    found = {
        name: value.decode(errors="backslashreplace")
        for name, value in headers
        if value and name in (REQUESTER, THREAD)
    }
    return Erasure(found.get(REQUESTER), found.get(THREAD)) if found else None


def receipt_key(offset: int) -> bytes:
    """A receipt is a tombstone, so every version's restore passes over it, and compaction removes it."""
    return b"erasure:%d" % offset
