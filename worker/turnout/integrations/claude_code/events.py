"""Reads the JSON that Claude Code gives a hook."""

from __future__ import annotations

import getpass
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from turnout.errors import TurnoutError
from turnout.formats.logs.claude_code import last_turns, typed_text
from turnout.text.clip import clip

Event = dict[str, Any]

_SOURCES_OF_PEOPLE = (None, "user", "sdk")


def read_event(given: bytes) -> Event:
    with suppress(ValueError, RecursionError):
        match json.loads(given.decode(errors="replace")):
            case {"hook_event_name": str(), "session_id": str()} as event:
                return dict(event)
    raise TurnoutError("Its input is not the JSON of a Claude Code hook.")


def prompt_turn(event: Event) -> dict[str, Any] | None:
    """None for a prompt that no person typed: the event also fires for sub-agents' reports and timers."""
    prompt = event.get("prompt")
    if not isinstance(prompt, str) or event.get("agent_id") or event.get("source") not in _SOURCES_OF_PEOPLE:
        return None
    if not typed_text(prompt):
        return None
    return {
        "thread_id": event["session_id"],
        "text": prompt,
        "requester": _user(),
        "repo": project_folder(event).name or None,
    }


def context_of(event: Event) -> list[dict[str, str]]:
    """Claude's message, if it spoke last.

    The prompt before that is left out. If the server found it unclear, it would read this prompt as the
    answer to a question that the user never saw.
    """
    try:
        turns = last_turns(str(event.get("transcript_path")), 2)
    except (OSError, ValueError):  # a new session has no transcript yet
        return []
    if turns and (turns[-1]["role"], turns[-1]["text"]) == ("user", typed_text(event["prompt"])):
        turns.pop()  # this prompt, which may or may not be written yet
    return [
        {"role": "assistant", "text": clip(turn["text"])} for turn in turns[-1:] if turn["role"] != "user"
    ]


def project_folder(event: Event) -> Path:
    """`cwd` follows Claude from folder to folder, and the variable does not."""
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or str(event.get("cwd") or "."))


def _user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
