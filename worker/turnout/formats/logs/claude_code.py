"""Claude Code's transcripts and prompt history. The hook imports this, so it needs only the standard library.

Neither format is documented, so an entry that is not plainly a message is passed over.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

TAIL_BYTES = 2**20

_NOT_A_MESSAGE = (
    "isMeta",
    "isSidechain",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
)
# Claude Code files these as the user's messages, and nobody typed them to the agent.
_NOT_TYPED = re.compile(
    r"<(?:command-|local-command-|bash-|task-notification|teammate-message|agent-message|cross-session-message"
    r"|user-memory-input|user-prompt-submit-hook)|\[Request interrupted by user"
    r"|Caveat: The messages below were generated"
    r"|This session is being continued from a previous conversation|Another Claude session sent a message"
)
_ADDED_CONTEXT = re.compile(r"\s*<(system-reminder|ide_\w+)>.*?</\1>", re.DOTALL)
_PASTE = re.compile(r"\[Pasted text #(\d+)[^\]\n]{0,40}\]")


def typed_text(prompt: str) -> str:
    """What the person typed in a prompt. Empty for a sub-agent's report, a command's output and the like."""
    start = 0
    while added := _ADDED_CONTEXT.match(prompt, start):
        start = added.end()
    text = prompt[start:].strip()
    return "" if _NOT_TYPED.match(text) else text


def transcript_turn(entry: Mapping[str, Any]) -> dict[str, Any] | None:
    """A turn's fields, for what the person typed or the main agent said. None for any other entry."""
    role, message = entry.get("type"), entry.get("message")
    attached = entry.get("attachment")
    if isinstance(attached, dict) and attached.get("type") == "queued_command":
        # What is typed while the agent works is attached to the agent's turn.
        role = "user" if attached.get("commandMode", "prompt") == "prompt" else None
        message, entry = {"content": attached.get("prompt")}, {**attached, **entry}
    if role not in ("user", "assistant") or not isinstance(message, dict):
        return None
    if any(map(entry.get, _NOT_A_MESSAGE)) or message.get("model") == "<synthetic>":
        return None
    origin = entry.get("origin")
    if "toolUseResult" in entry or (isinstance(origin, dict) and origin.get("kind", "human") != "human"):
        return None
    texts = map(typed_text if role == "user" else str.strip, _texts(message.get("content")))
    if not (text := "\n".join(filter(None, texts))):
        return None
    return {
        "thread_id": entry.get("sessionId"),
        "turn_id": entry.get("uuid"),
        "role": role,
        "text": text,
        "repo": entry.get("cwd"),
        "sent_at": entry.get("timestamp"),
    }


def last_turns(transcript: str | os.PathLike[str], count: int) -> list[dict[str, Any]]:
    """Up to `count` turns from a transcript's last TAIL_BYTES, oldest first. Raises OSError.

    Of the agent's messages in a row, only the last is given, which is the one that the person answers.
    """
    with open(transcript, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        lines = file.read(TAIL_BYTES).splitlines()
    turns: list[dict[str, Any]] = []
    while lines and len(turns) < count:
        with suppress(ValueError, RecursionError):  # The first line may be cut, and the last half written.
            entry = json.loads(lines.pop())
            turn = transcript_turn(entry) if isinstance(entry, dict) else None
            if turn and not (turns and turn["role"] == turns[-1]["role"] == "assistant"):
                turns.append(turn)
    return turns[::-1]


def history_turn(entry: Mapping[str, Any]) -> dict[str, Any]:
    """A line of history.jsonl, with what was pasted put back as a fenced block where the line has it."""
    text, pastes = entry.get("display"), entry.get("pastedContents")

    def pasted(placeholder: re.Match[str]) -> str:
        match pastes.get(placeholder[1]) if isinstance(pastes, dict) else None:
            case {"content": str(content)}:
                return f"\n```\n{content}\n```\n"
        return placeholder[0]

    return {
        "thread_id": entry.get("sessionId"),
        "text": _PASTE.sub(pasted, text).strip() if isinstance(text, str) else text,
        "repo": entry.get("project"),
        "sent_at": entry.get("timestamp"),
    }


def _texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [content]
    blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    return [
        each["text"] for each in blocks if each.get("type") == "text" and isinstance(each.get("text"), str)
    ]
