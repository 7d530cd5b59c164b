"""Reads files of turns or verdicts as people really save them, a record at a time."""

from __future__ import annotations

import io
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from turnout.domain.turn import Turn
from turnout.errors import BadTurn, TurnoutError
from turnout.formats.splitting import split_objects
from turnout.formats.turns import turn_from_mapping

STDIN = "-"

_UTF_8_SEQUENCE = re.compile(rb"[\xc2-\xf4][\x80-\xbf]")
_NOT_TEXT = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "a zip archive", b"\x28\xb5\x2f\xfd": "zstd"}


class FileTurn(NamedTuple):
    line: int
    turn: Turn | BadTurn
    fields: dict[str, Any]
    """The whole record, with fields such as `label` and `rewrite`; empty if it is not an object."""


def read_lines(path: str | Path) -> Iterator[tuple[int, dict[str, Any] | BadTurn]]:
    """Each object, or why it cannot be read, with the line where it starts. `-` is standard input.

    In an array, several objects can share a line. Raises TurnoutError if the file cannot be read.
    """
    return split_objects(raw_lines(path))


def raw_lines(path: str | Path) -> Iterator[bytes]:
    """The file's lines in UTF-8, whatever its encoding and line ends."""
    try:
        with _open(path) as file:
            yield from _utf8_lines(file, path)
    except OSError as error:
        raise TurnoutError(f"Cannot read {name_of(path)}: {error.strerror or error}.") from None


def read_turns(path: str | Path) -> Iterator[FileTurn]:
    """Each record as a turn. One with no `turn_id` is named after its line: `line-7`, then `line-7.2`."""
    last_line = place = 0
    for line, record in read_lines(path):
        last_line, place = line, place + 1 if line == last_line else 1
        if isinstance(record, BadTurn):
            yield FileTurn(line, record, {})
            continue
        turn: Turn | BadTurn
        try:
            name = f"line-{line}" if place == 1 else f"line-{line}.{place}"
            turn = turn_from_mapping(record, default_turn_id=name)
        except BadTurn as error:
            turn = error
        yield FileTurn(line, turn, record)


def name_of(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def _open(path: str | Path) -> io.BufferedReader:
    if str(path) != STDIN:
        return Path(path).open("rb")
    try:
        # A reader of our own: Python aborts on exit if a background thread is waiting in `sys.stdin`.
        return open(sys.stdin.fileno(), "rb", closefd=False)
    except io.UnsupportedOperation:
        return io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))


def _utf8_lines(file: io.BufferedReader, path: str | Path) -> Iterator[bytes]:
    head = file.peek(4)[:4]
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise TurnoutError(f"Cannot read {name_of(path)}: it is {kind}. Unpack it first.")
    encoding = json.detect_encoding(head)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with io.TextIOWrapper(file, encoding, errors) as text:
        for line in text:
            try:
                encoded = line.encode()
            except UnicodeEncodeError:
                encoded = _from_windows(line.encode(errors="surrogateescape"))
            yield encoded


def _from_windows(line: bytes) -> bytes:
    """A line with no trace of UTF-8 was saved as Windows-1252. Any other is damaged, and is mended later."""
    return line if _UTF_8_SEQUENCE.search(line) else line.decode("cp1252", "replace").encode()
