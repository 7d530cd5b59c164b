"""Finds the JSON objects in a file's lines: one a line, pretty-printed, run together or in an array.

A broken object must not swallow the next, so one that is still open ends at a line that cannot continue it.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from turnout.errors import BadTurn
from turnout.formats.decoding import read_object

Found = tuple[int, dict[str, Any] | BadTurn]

_STRING = rb'"(?:[^"\\]++|\\.)*+'
_TOKEN = re.compile(_STRING + rb'(?P<closed>")?|[{}\[\]]')
_ELEMENT = re.compile(_STRING + rb'"?|[^,\]]++')
# Besides spaces and commas: a BOM, a JSON sequence's record separator, DOS's end of file, no-break spaces.
_FILLER = re.compile(rb"(?:[\s,\x1e\x1a]|\xef\xbb\xbf|\xc2\xa0|\xe2\x80\x8b)*+")
_REMARKS = (b"#", b"//", b"```")


@dataclass(slots=True)
class _OpenValue:
    line: int
    indent: int
    parts: list[bytes] = field(default_factory=list)
    brackets: bytearray = field(default_factory=bytearray)

    def is_continued_by(self, line: bytes) -> bool:
        start = line.strip()
        if not start or _indent(line) > self.indent:
            return True
        if start.startswith(b"{"):
            return start in (b"{", b"{}", b"{},") and self.brackets.endswith(b"[")
        return start[0] in b'"}],' or self.brackets.endswith(b"[")

    def take(self, line: bytes, start: int) -> int | None:
        """Where in `line` the value ends, or None if it goes on."""
        for token in _TOKEN.finditer(line, start):
            mark = line[token.start()]
            if mark in b"{[":
                self.brackets.append(mark)
            elif mark in b"}]":
                self.brackets.pop()
            elif not token["closed"] and not self.parts:
                self.brackets.clear()  # A line that was cut off.
            if not self.brackets:
                self.parts.append(line[start : token.end()])
                return token.end()
        self.parts.append(line[start:])
        return None

    def read(self) -> Found:
        return self.line, _read(b"".join(self.parts))


class _Splitter:
    def __init__(self) -> None:
        self.open: _OpenValue | None = None
        self.array_line: int | None = None
        self.indent = 0

    def feed(self, number: int, line: bytes) -> Iterator[Found]:
        if self.open is not None and not self.open.is_continued_by(line):
            yield self.open.read()
            self.open = None
        at, self.indent = 0, _indent(line)
        while at < len(line):
            if self.open is None:
                at = _skip_filler(line, at)
                at = yield from self._begin(number, line, at)
            elif (end := self.open.take(line, at)) is None:
                return
            else:
                yield self.open.read()
                self.open, at = None, end

    def finish(self) -> Iterator[Found]:
        if self.open is not None:
            yield self.open.read()
        elif self.array_line is not None:
            yield self.array_line, BadTurn("not_json", "This array is never closed: is the file cut short?")

    def _begin(self, number: int, line: bytes, at: int) -> Generator[Found, None, int]:
        """Deal with what starts at `at`, outside any object, and return where to go on."""
        mark, in_array = line[at : at + 1], self.array_line is not None
        if not mark or line.startswith(_REMARKS, at):
            return len(line)
        if mark == b"{" or (mark == b"[" and in_array):
            self.open = _OpenValue(number, self.indent)
            return at
        if mark == b"[" and _starts_records(line, at + 1):
            self.array_line = number
            return at + 1
        if mark == b"]" and in_array:
            self.array_line = None
            return at + 1
        element = _ELEMENT.match(line, at) if in_array else None
        end = element.end() if element else len(line)
        yield number, _read(line[at:end])
        return end


def split_objects(lines: Iterable[bytes]) -> Iterator[Found]:
    """Each object, or what is wrong with it, with the number of the line where it starts."""
    splitter = _Splitter()
    for number, line in enumerate(lines, 1):
        if splitter.open is None and line.startswith(b"{") and isinstance(whole := _read(line), dict):
            yield number, whole
        else:
            yield from splitter.feed(number, line)
    yield from splitter.finish()


def _read(value: bytes) -> dict[str, Any] | BadTurn:
    try:
        return read_object(value)
    except BadTurn as error:
        return error


def _starts_records(line: bytes, at: int) -> bool:
    at = _skip_filler(line, at)
    return line[at : at + 1] in (b"", b"{", b"]")


def _skip_filler(line: bytes, at: int) -> int:
    filler = _FILLER.match(line, at)
    return filler.end() if filler else at


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
