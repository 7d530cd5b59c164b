"""Answers Claude Code's UserPromptSubmit and PreToolUse events."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from turnout.errors import TurnoutError
from turnout.integrations.claude_code import refusals, wording
from turnout.integrations.claude_code.connection import find_server
from turnout.integrations.claude_code.events import (
    Event,
    context_of,
    project_folder,
    prompt_turn,
    read_event,
)
from turnout.integrations.client import ServerUnavailable
from turnout.text.clip import clip

DEFAULT_TIMEOUT = 3
EDITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")

_SLASH_COMMAND = re.compile(r"\s*/[\w:-]+(\s|$)")
_START_SECONDS = 5


class Hook(NamedTuple):
    refuse_edits: bool
    timeout: int = DEFAULT_TIMEOUT
    server_url: str | None = None
    config: Path | None = None

    def run(self) -> None:
        if output := self._respond(sys.stdin.buffer.read()):
            print(json.dumps(output))

    def claude_settings(self, command: str) -> dict[str, Any]:
        handlers = [{"type": "command", "command": command, "timeout": self.timeout + _START_SECONDS}]
        events: dict[str, Any] = {"UserPromptSubmit": [{"hooks": handlers}]}
        if self.refuse_edits:
            events["PreToolUse"] = [{"matcher": "|".join(EDITING_TOOLS), "hooks": handlers}]
        return {"hooks": events}

    def _respond(self, given: bytes) -> dict[str, Any] | None:
        """What to print. A failure lets the prompt or the tool go on, with a warning to the user."""
        try:
            event = read_event(given)
            respond = {"UserPromptSubmit": self._on_prompt, "PreToolUse": self._on_tool}
            name = event["hook_event_name"]
            fields = respond[name](event) if name in respond else None
        except (TurnoutError, OSError) as error:
            if isinstance(error, ServerUnavailable) and not self.refuse_edits:
                # Only to the debug log: not to run the server is a choice, unless edits were to be refused.
                print(error, file=sys.stderr)
                return None
            return {"systemMessage": f"Turnout's hook did nothing. {error}"}
        return fields and {"hookSpecificOutput": {"hookEventName": name, **fields}}

    def _on_prompt(self, event: Event) -> dict[str, Any] | None:
        if (turn := prompt_turn(event)) is None:
            return None
        refusals.end(event["session_id"])  # first, so that it ends even if the server is down
        server = find_server(project_folder(event), self.server_url, self.config, self.timeout)
        # Clipped as the server would read it, so that a huge paste is not refused.
        verdict = server.send(turn | {"text": clip(turn["text"]), "context": context_of(event)})
        # Claude Code knows what its own commands ask for, and Turnout may not.
        if not verdict or (_SLASH_COMMAND.match(event["prompt"]) and verdict["route"] in ("note", "clarify")):
            return None
        reason = wording.refusal(verdict) if self.refuse_edits else None
        if reason:
            refusals.begin(event["session_id"], reason)
        return {"additionalContext": wording.context(verdict, edits_refused=bool(reason))}

    def _on_tool(self, event: Event) -> dict[str, Any] | None:
        """Never "allow", which would skip the user's own permission prompt."""
        applies = self.refuse_edits and event.get("tool_name") in EDITING_TOOLS
        reason = refusals.reason(event["session_id"]) if applies else None
        return {"permissionDecision": "deny", "permissionDecisionReason": reason} if reason else None
