"""Finds the code that a person pasted, which no other step may change."""

from __future__ import annotations

import re
from collections.abc import Callable

# A fence that is never closed runs to the end. One inside a quotation belongs to the quotation.
_FENCED = r"```(?s:.*?)(?:```|\Z)|^~~~[\w ]{0,20}$(?s:.*?)(?:^~~~|\Z)"
_BLOCKS = re.compile(rf"(?P<prose>^>.*)|{_FENCED}", re.M)
_CODE_LINE = (
    r"^(?: {4}|\t| +<\w| *(?:[$+] |//|/\*|(?:def|class|import|const|return|File) )).*"
    r"|^.*(?:(?<=[{}])|(?<=[)\]'\"];)|(?<=/>))$"
    r"|^ *</?(?!(?:at|a|b|i|u|s|em|strong|del|strike|br|emoji)\b)[A-Za-z][\w.-]{0,40}[ >].*"
)
_CODE = re.compile(rf"{_FENCED}|(?!^.*```)(?:{_CODE_LINE})|`[^`\n]+`", re.M)


def outside_fences(change: Callable[[str], str], text: str) -> str:
    return _outside(_BLOCKS, change, text) if "```" in text or "~~~" in text else change(text)


def outside_code(change: Callable[[str], str], text: str) -> str:
    """Leaves fenced blocks, inline code and lines that look like code."""
    return _outside(_CODE, change, text)


def _outside(code: re.Pattern[str], change: Callable[[str], str], text: str) -> str:
    parts: list[str] = []
    position = 0
    for found in code.finditer(text):
        if found.lastgroup != "prose":
            parts += change(text[position : found.start()]), found[0]
            position = found.end()
    return "".join([*parts, change(text[position:])])
