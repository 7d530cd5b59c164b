"""What came of one call, read from the response's bytes: a compatible server may send anything."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from turnout.domain.turn import Failure

MAX_REPLY_CHARS = 16_000

_MOST_TOKENS = 10_000_000
_FAILED_STOPS: Mapping[str, Failure] = {
    "refusal": "refusal",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "pause_turn": "cut_off",
    "schema_enforcement_failed": "error",
}


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    failure: Failure | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    outage: str | None = None
    """Why the provider gave no answer at all. It is fit for a log: no key, and no user's text."""


def read_reply(body: bytes) -> Reply:
    try:
        message = json.loads(body.decode(errors="replace"))
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict) or not isinstance(message.get("content"), list):
        return Reply(failure="error", outage="the response is not a Messages API reply")
    usage = message.get("usage")
    read = sum(_count(usage, f"{kind}input_tokens") for kind in ("", "cache_creation_", "cache_read_"))
    reply = Reply(input_tokens=read, output_tokens=_count(usage, "output_tokens"))
    if failure := _FAILED_STOPS.get(str(message.get("stop_reason"))):
        return replace(reply, failure=failure)
    text = "".join(map(_text_of, message["content"]))
    if len(text) > MAX_REPLY_CHARS:
        return replace(reply, failure="too_long")
    return replace(reply, text=text) if text.strip() else replace(reply, failure="empty")


def _text_of(block: object) -> str:
    if isinstance(block, dict) and block.get("type") == "text" and isinstance(text := block.get("text"), str):
        return text
    return ""


def _count(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if type(count) is int and 0 <= count <= _MOST_TOKENS else 0
