"""Tells the user's own words from what they pasted, and from what a tool added."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from turnout.text.blocks import blocks

Origin = Literal["own", "pasted", "error", "injected"]


class Segment(NamedTuple):
    origin: Origin
    text: str


_MACHINE_LINE = re.compile(
    r"""\s*+(?:
        > | \$\ | PS\ [A-Z]: | [A-Z]:\\[^>]{0,200}>
      | (?:\(\w+\)\ )?[\w.-]{1,40}@[\w.-]{1,40}[:\ ][^$#%]{0,200}[$#%]
      | \[?\d{4}[-/]\d\d[-/]\d\d[\ T]\d\d: | \[?\d\d?:\d\d:\d\d
      | at\ \S{1,300}(?:\ ?\(|:\d|\s*$) | File\ " | Traceback\ \( | Caused\ by: | Uncaught[ ] | E\ {3}
      | \[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|FAILED|FAIL|PASSED|PASS)\b
        (?:[\]:]|\ ++[^a-z\s]|\ \S*[/:.]\w)
      | (?:Tests?:\ ++)?\d{1,6}\ (?:passed|failed)(?:,\ \d|\ in\ \d)
      | npm\ (?:ERR|WARN|warn|error|notice)
      | (?:fatal|panic|remote|hint|warning|error(?:\[\w+\]|\ \w+\d)?):[ ]
      | [\w.]{0,80}(?:Error|Exception)(?::|\ in\ thread) | (?![@\#])[!-9;-~]{1,200}\.\w{1,5}[:(]\d
      | (?:GET|POST|PUT|DELETE|PATCH)\ (?:/|http) | [-=_*~^+|]{4} | @@\ | diff\ --git | [│┌└├╭╰⎿✗×✖⨯]
      | [\w.]{1,40}\([^()\s]{0,80}\)\s*$ | (?:def|class|function|func|fn)\ \w+[(:]
      | (?:const|let|var)\ \w+\ = | from\ [\w.]+\ import[ ]
      | import\ (?:[\w.]+\s*$|\{|\w+\ (?:from\ ['"]|as\ )) | \#include | // | /\*
      | </?[a-zA-Z][\w.-]*+[^>]{0,200}>\s*$
      | [\w.\[\]'"]{1,60}\ ?[+:]?=\ ?[^\s]*[(\["'] | "[^"]{1,60}":\  | [{}\[\]()][\s,;)\]}]*$ | [{\[]["'{]
    )""",
    re.VERBOSE | re.ASCII,
)
_CODE_ENDINGS = ("{", "}", ");", "];", "},", "';", '";')
_PROSE_OPENING = re.compile(r"[^\x00-\x7f]{4}|(?:[A-Za-z']{1,12},? ){5}")
_INLINE_ERROR = re.compile(r"\b(?:[A-Z]\w{0,60}(?:Error|Exception)|Error|ERROR): |Traceback \(most")
_OWN_AGAIN = re.compile(
    r"(?<=[\s.,])(?:(?:can|could) you|(?:please |pls )?fix (?:it|this|that)|why (?:is|does|do|am)"
    r"|how (?:do|can) |what (?:is|does)|is this|explain |any idea"
    r"|(?:do not|don'?t) (?:fix|touch|change|commit))",
    re.IGNORECASE,
)
_FAULT = re.compile(
    r"error|exception|traceback|fail|fatal|panic|err!|cannot |can't |could not|unable to|not found"
    r"|denied|refused|undefined|segmentation|no such |invalid|\.\w{1,5}:\d+:\d+ |\n\s*at \S+ ?\("
    r"|错误|エラー|ошибк"
)
_NO_FAULT = re.compile(
    r"\b(?:0|no|without) (?:errors?|fail\w*)|(?:errors?|fail\w*)[:=] ?(?:0|null|none|false)"
)


def segment(text: str) -> list[Segment]:
    """The text in order, with nothing left out."""
    segments: list[Segment] = []
    position = 0
    for block in blocks(text):
        segments += _by_line(text[position : block.start])
        whole = text[block.start : block.end]
        segments.append(Segment("injected", whole) if block.injected else _paste(whole))
        position = block.end
    segments += _by_line(text[position:])
    return segments


def _paste(text: str) -> Segment:
    lowered = text.lower()
    is_error = _FAULT.search(lowered) and _FAULT.search(_NO_FAULT.sub("", lowered))
    return Segment("error" if is_error else "pasted", text)


def _is_machine_line(line: str) -> bool:
    if _MACHINE_LINE.match(line):
        return True
    return line.rstrip().endswith(_CODE_ENDINGS) and not _PROSE_OPENING.match(line)


def _by_line(text: str) -> Iterator[Segment]:
    lines = text.splitlines(keepends=True)
    machine = [_is_machine_line(line) for line in lines]
    if True in machine:
        _close_gaps(lines, machine)
    for is_machine, run in groupby(zip(machine, lines, strict=True), key=lambda pair: pair[0]):
        joined = "".join(line for _, line in run)
        if is_machine:
            yield from _paste_then_own(joined)
        elif ": " in joined or "Traceback" in joined:
            yield from _around_inline_error(joined)
        else:
            yield Segment("own", joined)


def _close_gaps(lines: list[str], machine: list[bool]) -> None:
    """Output holds prose too: a line is pasted if it is indented under a pasted one, or lies between two."""
    previous: int | None = None
    for at, line in enumerate(lines):
        blank = line.isspace()
        if machine[at]:
            if previous is not None:
                machine[previous:at] = [True] * (at - previous)
            previous = at
        elif at and machine[at - 1] and (blank or line[0] in " \t"):
            machine[at] = True
            previous = None if blank else at
        elif blank:
            previous = None


def _around_inline_error(text: str) -> Iterator[Segment]:
    error = _INLINE_ERROR.search(text)
    if error is None or text.count('"', 0, error.start()) % 2 or text.count("`", 0, error.start()) % 2:
        yield Segment("own", text)
        return
    end = text.find("\n", error.end())
    end = len(text) if end < 0 else end
    yield Segment("own", text[: error.start()])
    yield from _paste_then_own(text[error.start() : end])
    yield Segment("own", text[end:])


def _paste_then_own(text: str) -> Iterator[Segment]:
    """People go on typing at the end of a paste's last line."""
    last_line = text.rstrip().rfind("\n") + 1
    resumed = None if text.startswith(">", last_line) else _OWN_AGAIN.search(text, last_line)
    yield _paste(text[: resumed.start()] if resumed else text)
    if resumed:
        yield Segment("own", text[resumed.start() :])
