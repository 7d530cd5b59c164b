"""Turns that a person types, one a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from turnout.formats.splitting import Found, parse_object

_AGENT = "/agent "


def typed_turns(lines: Iterable[str]) -> Iterator[Found]:
    """Until `/quit`. A line is the user's words, the assistant's after `/agent`, or a turn in JSON."""
    for number, line in enumerate(map(str.strip, lines), 1):
        if line in ("/quit", "/exit"):
            return
        if line.startswith(_AGENT):
            yield number, {"role": "assistant", "text": line.removeprefix(_AGENT)}
        elif line.startswith('{"'):
            yield number, parse_object(line)
        elif line:
            yield number, {"text": line}
