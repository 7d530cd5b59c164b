"""Codex's rollouts and prompt history."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

# Codex adds its own blocks to the user's messages: instructions, or one element like <environment_context>.
_ADDED = re.compile(
    r"# AGENTS\.md instructions|<(skill|[a-z]+[_-][a-z_-]+)\b.*</\1>$|</?image\b.*>$", re.DOTALL
)
_IDE_CONTEXT = re.compile(
    r"\A# (?:Context from my IDE|Files mentioned).*?## My request for Codex:", re.DOTALL
)


class Rollout:
    """Reads one file's entries in order, since only the first names the session."""

    def __init__(self) -> None:
        self._session: Mapping[str, Any] = {}
        self._messages = 0

    def turn(self, entry: Mapping[str, Any]) -> dict[str, Any] | None:
        """A turn's fields, for what the person typed or the agent said. None for any other entry."""
        # Early releases wrote each item bare. An `event_msg` only repeats an item.
        item = entry.get("payload", entry)
        if not isinstance(item, dict):
            return None
        if entry.get("type") == "session_meta" or ("type" not in entry and "instructions" in entry):
            if self._messages or not self._session:  # A fork's first entry is followed by its parent's.
                self._session, self._messages = item, 0
            return None
        role, source = item.get("role"), self._session.get("source")
        if item.get("type") != "message" or role not in ("user", "assistant"):
            return None
        self._messages += 1
        text = _text(item.get("content"), role)
        if not text or (isinstance(source, dict) and "subagent" in source):
            return None
        return {
            "thread_id": self._session.get("id"),
            "turn_id": self._messages,
            "role": role,
            "text": text,
            "repo": self._session.get("cwd"),
            "sent_at": entry.get("timestamp"),
        }


def history_turn(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {"thread_id": entry.get("session_id"), "text": entry.get("text"), "sent_at": entry.get("ts")}


def _text(content: object, role: str) -> str:
    blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    texts = [block["text"].strip() for block in blocks if isinstance(block.get("text"), str)]
    if role == "user":
        texts = [_IDE_CONTEXT.sub("", text) for text in texts if not _ADDED.match(text)]
    return "\n".join(texts).strip()
