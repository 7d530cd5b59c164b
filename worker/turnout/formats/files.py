"""Reads files of turns or verdicts as people really save them, a record at a time."""

from __future__ import annotations

import io
import json
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from turnout.domain.turn import Turn
from turnout.errors import BadTurn, TurnoutError
from turnout.formats.splitting import Found, split_objects
from turnout.formats.turns import turn_from_mapping

STDIN = "-"

# Where "surrogateescape" leaves a byte that is not UTF-8, it stands for its Windows-1252 character.
_WINDOWS_1252 = dict(enumerate(bytes(range(0x80, 0x100)).decode("cp1252", "replace"), 0xDC80))
_NOT_TEXT = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "a zip archive", b"\x28\xb5\x2f\xfd": "zstd"}


class FileTurn(NamedTuple):
    line: int
    turn: Turn | BadTurn
    fields: dict[str, Any]
    """The whole record, with fields such as `label` and `rewrite`; empty if it is not an object."""


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[Found]:
    """Each object, or why it cannot be read, with the line where it starts. `-` is standard input.

    In an array, several objects can share a line. Raises TurnoutError if the file cannot be read.
    """
    return split_objects(text_lines(path, encoding))


def text_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """The file's lines, whatever their ends. With no `encoding`: UTF-8, UTF-16, UTF-32 or Windows-1252."""
    try:
        with _open(path) as file:
            head = file.peek(4)[:4]
            for magic, kind in _NOT_TEXT.items():
                if head.startswith(magic):
                    raise TurnoutError(f"Cannot read {name_of(path)}: it is {kind}. Unpack it first.")
            codec = encoding or json.detect_encoding(head)
            errors = "surrogateescape" if encoding is None and codec.startswith("utf-8") else "replace"
            with io.TextIOWrapper(file, codec, errors) as lines:
                yield from _noting_windows_text(lines, path)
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


def _noting_windows_text(lines: Iterable[str], path: str | Path) -> Iterator[str]:
    """Bytes do not say which code page they are in, so the user is told which one was assumed."""
    is_told = False
    for number, line in enumerate(lines, 1):
        read = line if line.isascii() else line.translate(_WINDOWS_1252)
        if read != line and not is_told:
            is_told = True
            problem = f"{name_of(path)}, line {number} is not UTF-8, and is read as Windows-1252."
            warnings.warn(f"{problem} If that is wrong, save it as UTF-8.", UnicodeWarning, stacklevel=1)
        yield read
