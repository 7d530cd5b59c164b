"""Finds the blocks in a text: fenced pastes, and the tagged ones that a tool injects."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_INJECTED_TAGS = (
    "system[-_]reminder|system[-_]message|system|ide_[a-z_]{1,30}|environment_(?:context|details)|"
    "user_instructions|user_info|additional_data|attached_files|local-command-[a-z]{1,20}|command-message|"
    "bash-std(?:out|err)|task-notification|tool_(?:result|output|use_error)|function_results|"
    "user-prompt-submit-hook|turn_aborted"
)
_BLOCK = re.compile(
    rf"<(?P<tag>{_INJECTED_TAGS})(?:\s[^<>]{{0,200}})?>(?P<tagged>.*?)(?:</(?P=tag)>|\Z)"
    r"|(?P<fence>```|~~~|\"\"\")(?P<fenced>.*?)(?:(?P=fence)|\Z)",
    re.DOTALL | re.IGNORECASE,
)


class Block(NamedTuple):
    start: int
    end: int
    inside: range
    opener: str
    closer: str
    injected: bool


def blocks(text: str) -> Iterator[Block]:
    """In order. One that is never closed runs to the end."""
    if "<" in text or "```" in text or "~~~" in text or '"""' in text:
        for found in _BLOCK.finditer(text):
            tag, fence = found["tag"], found["fence"]
            inside = range(*found.span("tagged" if tag else "fenced"))
            yield Block(*found.span(), inside, fence or f"<{tag}>", fence or f"</{tag}>", bool(tag))
