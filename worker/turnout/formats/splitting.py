"""Finds the JSON objects in a file's lines: one a line, pretty-printed, run together or in an array."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from more_itertools import peekable

from turnout.errors import BadTurn
from turnout.formats.decoding import read_object

Found = tuple[int, dict[str, Any] | BadTurn]

# Spaces and commas, byte-order marks, DOS's end of file, comments and Markdown fences.
_FILLER = re.compile(r"(?>(?:[\s,\x1a\ufeff\u200b]++|(?:#|//|```).*)*)")
_ARRAY_OF_RECORDS = re.compile(r"\[\s*(?:[{\]]|$)")
_DECODER = json.JSONDecoder(strict=False, parse_int=str)
_LONG_VALUE_LINES = 200


class Placed(NamedTuple):
    line: int
    record: dict[str, Any] | BadTurn
    array: int | None
    """The line that opened its array, if it is in one."""


def split_objects(lines: Iterable[str]) -> Iterator[Found]:
    """Each object, or what is wrong with it, with the number of the line where it starts."""
    return ((line, record) for line, record, _ in split_records(lines))


def split_records(lines: Iterable[str]) -> Iterator[Placed]:
    source, array_line = peekable(enumerate(lines, 1)), None
    for number, line in source:
        if line.startswith("{") and isinstance(whole := parse_object(line), dict):
            yield Placed(number, whole, array_line)
            continue
        at = 0
        while (filler := _FILLER.match(line, at)) and (at := filler.end()) < len(line):
            if array_line is None and _ARRAY_OF_RECORDS.match(line, at):
                array_line, at = number, at + 1
            elif array_line is not None and line[at] == "]":
                array_line, at = None, at + 1
            elif array_line is None and line[at] != "{":
                yield Placed(number, parse_object(line[at:]), None)
                break
            else:
                try:
                    text, end = _whole_value(line, at, source)
                except (json.JSONDecodeError, RecursionError) as error:
                    yield Placed(number, _refusal(error, number, line[at:]), array_line)
                    if getattr(error, "lineno", 1) > 1:
                        _skip_broken_record(line, source)
                    break
                yield Placed(number, parse_object(text[at:end]), array_line)
                while end > len(line):
                    end -= len(line)
                    number, line = next(source)
                at = end
    if array_line is not None:
        unclosed = BadTurn("not_json", "This array is never closed: is the file cut short?")
        yield Placed(array_line, unclosed, None)


def parse_object(text: str) -> dict[str, Any] | BadTurn:
    try:
        return read_object(text.encode(errors="replace"))
    except BadTurn as error:
        return error


def _whole_value(line: str, at: int, source: peekable[tuple[int, str]]) -> tuple[str, int]:
    """`line` and enough of what follows to hold the value at `at`, and where the value ends."""
    taken: list[tuple[int, str]] = []
    try:
        while True:
            text = line + "".join(each for _, each in taken)
            try:
                return text, _DECODER.raw_decode(text, at)[1]
            except json.JSONDecodeError as error:
                # A line at a time, since a pipe may have no more yet. A very long value doubles instead.
                if error.pos < len(text) or not source:
                    raise
                taken += islice(source, 1 if len(taken) < _LONG_VALUE_LINES else len(taken))
    finally:
        source.prepend(*taken)


def _refusal(error: Exception, number: int, start: str) -> dict[str, Any] | BadTurn:
    if isinstance(error, json.JSONDecodeError) and error.lineno > 1 and error.pos < len(error.doc):
        place = f"line {number + error.lineno - 1}, column {error.colno}"
        return BadTurn("not_json", f"Not JSON: {error.msg.removesuffix(' at')} at {place}.")
    return parse_object(start)


def _skip_broken_record(first: str, source: peekable[tuple[int, str]]) -> None:
    """Passes over the other lines of a pretty-printed record, so that its parts are not taken for records."""
    inside = re.compile(rf'\s{{{len(first) - len(first.lstrip()) + 1}}}|\s*(?:"|$|(?P<last>\}}))')
    while source and (found := inside.match(source.peek()[1])):
        next(source)
        if found["last"]:
            return
