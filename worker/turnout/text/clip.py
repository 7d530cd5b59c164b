"""Cuts long text to its head and tail, where people put what they want."""

import re

from turnout.text.blocks import blocks

MAX_READ_CHARS = 8_000
"""Nothing reads more of a turn than this."""

GAP = "\n[...]\n"

_LINE_START = re.compile(r"\n")
_SENTENCE_START = re.compile(r"[.?!] |[。？！]")


def clip(text: str, limit: int = MAX_READ_CHARS) -> str:
    """At most `limit` characters. Clipping twice changes nothing."""
    if len(text) <= limit:
        return text
    room = limit - len(GAP)
    return _cut(text, room - room // 2, len(text) - room // 2)


def clip_bytes(text: str, limit: int) -> str:
    """At most `limit` bytes of UTF-8, cut between characters."""
    encoded = text.encode()
    if len(encoded) <= limit:
        return text
    half = (limit - len(GAP)) // 2
    head, tail = encoded[:half].decode(errors="ignore"), encoded[-half:].decode(errors="ignore")
    return _cut(text, len(head), len(text) - len(tail))


def shorten(text: str, limit: int) -> str:
    """The start of `text` on one line, with an ellipsis where it was cut."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _cut(text: str, head_end: int, tail_start: int) -> str:
    """A block that is cut is closed or opened again, or else a paste would pass for the user's words."""
    tail_start = _fresh_start(text, tail_start)
    head, tail = text[:head_end], text[tail_start:]
    for block in blocks(text):
        if block.start < head_end < block.end:
            end = head_end - len(block.closer) - 1
            head = f"{text[:end]}\n{block.closer}" if end in block.inside else text[: block.start]
        if block.start < tail_start < block.end:
            start = max(tail_start + len(block.opener), block.inside.start)
            tail = block.opener + text[start:] if start in block.inside else text[block.end :]
    return head + GAP + tail


def _fresh_start(text: str, at: int) -> int:
    """The next line or sentence, if it is near: half of one may have lost its "don't"."""
    near = at + (len(text) - at) // 4
    found = _LINE_START.search(text, at - 1, near) or _SENTENCE_START.search(text, at, near)
    return found.end() if found else at
