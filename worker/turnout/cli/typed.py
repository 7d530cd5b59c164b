"""Turns that a person types, one a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from turnout.errors import BadTurn
from turnout.formats.decoding import read_object
from turnout.formats.splitting import Found

_AGENT = "/agent "


def typed_turns(lines: Iterable[bytes]) -> Iterator[Found]:
    """Until `/quit`. A line is the user's words, the assistant's after `/agent`, or a turn in JSON."""
    for number, raw in enumerate(lines, 1):
        line = raw.decode(errors="replace").strip()
        if line in ("/quit", "/exit"):
            return
        if line.startswith(_AGENT):
            yield number, {"role": "assistant", "text": line.removeprefix(_AGENT)}
        elif line.startswith('{"'):
            try:
                yield number, read_object(raw)
            except BadTurn as error:
                yield number, error
        elif line:
            yield number, {"text": line}
