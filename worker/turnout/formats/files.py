"""Reads files of turns or verdicts as people really save them, a record at a time."""

from __future__ import annotations

import codecs
import io
import json
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from turnout.errors import TurnoutError
from turnout.formats.splitting import Found, split_objects

STDIN = "-"

_HEAD_BYTES = 2**20

# Where "surrogateescape" leaves a byte that is not UTF-8, it stands for its Windows-1252 character.
_WINDOWS_1252 = dict(enumerate(bytes(range(0x80, 0x100)).decode("cp1252", "replace"), 0xDC80))
_ADVICE = "save it as UTF-8, or name its encoding, as in --encoding cp1251 or --encoding gbk."
_NOT_UTF_8 = f"is not UTF-8, and is read as Windows-1252. If its letters come out wrong, {_ADVICE}"
_NOT_TEXT = {
    b"\x1f\x8b": "gzip. Unpack it first",
    b"\x28\xb5\x2f\xfd": "zstd. Unpack it first",
    b"PK\x03\x04": "a zip archive or a workbook. Unpack it first, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook. Save it as CSV",
}


class UnknownEncoding(TurnoutError):
    """The file is text, in a code page that the user must name."""


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[Found]:
    """Each object, or why it cannot be read, with the line where it starts. `-` is standard input.

    In an array, several objects can share a line. Raises TurnoutError if the file cannot be read.
    """
    return split_objects(text_lines(path, encoding))


def text_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """The file's lines, whatever their ends. With no `encoding`: UTF-8, UTF-16, UTF-32 or Windows-1252."""
    try:
        with _open(path) as file:
            head = file.peek()
            for magic, kind in _NOT_TEXT.items():
                if head.startswith(magic):
                    raise TurnoutError(f"Cannot read {name_of(path)}: it is {kind}.")
            codec = encoding or json.detect_encoding(head)
            errors = "surrogateescape" if encoding is None and codec.startswith("utf-8") else "replace"
            if errors == "surrogateescape" and _would_be_garbled(head):
                raise UnknownEncoding(f"{name_of(path)} is neither UTF-8 nor Windows-1252: {_ADVICE}")
            with io.TextIOWrapper(file, codec, errors) as lines:
                yield from _with_warning(lines, path, encoding)
    except OSError as error:
        raise TurnoutError(f"Cannot read {name_of(path)}: {error.strerror or error}.") from None
    except UnicodeError as error:
        raise TurnoutError(f"Cannot read {name_of(path)} as {encoding}: {error}. Check --encoding.") from None


def name_of(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def _open(path: str | Path) -> io.BufferedReader:
    if str(path) != STDIN:
        return io.BufferedReader(io.FileIO(path), _HEAD_BYTES)
    try:
        # A reader of our own: Python aborts on exit if a background thread is waiting in `sys.stdin`.
        return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False), _HEAD_BYTES)
    except io.UnsupportedOperation:
        return io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()), _HEAD_BYTES)


def _would_be_garbled(head: bytes) -> bool:
    """A library may refuse the file, but never picks its encoding: those tried misread some sound files."""
    text, _ = codecs.utf_8_decode(head, "surrogateescape")  # leaves out a character that the head cuts
    read = "".join(line for line in text.splitlines(True) if not line.isascii())
    if (as_windows := read.translate(_WINDOWS_1252)) == read:
        return False
    from charset_normalizer import from_bytes  # few files get this far

    return not from_bytes(as_windows.encode("cp1252", "backslashreplace"), cp_isolation=["cp1252"])


def _with_warning(lines: Iterable[str], path: str | Path, encoding: str | None) -> Iterator[str]:
    """Bytes do not say which code page they are in, so the user is told, once, where they did not fit."""
    is_told = False
    for number, line in enumerate(lines, 1):
        read = line if line.isascii() else line.translate(_WINDOWS_1252)
        if not is_told and (read != line or (encoding and "\ufffd" in line)):
            is_told = True
            problem = f"has bytes that are not {encoding}. Check --encoding." if encoding else _NOT_UTF_8
            warnings.warn(f"{name_of(path)}, line {number} {problem}", UnicodeWarning, stacklevel=1)
        yield read
