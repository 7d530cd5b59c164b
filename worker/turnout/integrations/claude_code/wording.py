"""What Claude is told of a verdict. It is put as facts: Claude distrusts added context that gives orders."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_MAX_CHARS = 10_000
"""Claude Code moves longer context to a file that Claude may never read."""

_READINGS = {
    "dispatch": "a request for work",
    "answer": "a question, which wants a reply and no changes",
    "clarify": "too unclear to start work on",
    "stop": "an order to stop, keeping what has been done",
    "proceed": "a go-ahead for what was offered or under way",
    "note": "a remark, which asks for no new work",
}
_UNTIL = "so file edits are refused until the user's next prompt"


def context(verdict: Mapping[str, Any], *, edits_refused: bool) -> str:
    route = verdict["route"]
    lines = [f"Turnout, the user's intent router, read this prompt as {_READINGS[route]} (route: {route})."]
    if verdict["interrupts"] and route != "stop":
        lines.append("The prompt also halts the work that was under way.")
    if edits_refused:
        lines.append("File edits are refused until the user's next prompt.")
    lines += [f"The user set this limit: {constraint}" for constraint in verdict["constraints"]]
    if verdict["stages"]:
        lines.append(f"Its workflow is {verdict['workflow']}: {', '.join(verdict['stages'])}.")
    lines += [f"An open question for the user: {question}" for question in verdict["questions"]]
    return "\n".join(lines)[:_MAX_CHARS]


def refusal(verdict: Mapping[str, Any]) -> str | None:
    """Why files are not to be edited after this verdict; None if they may be."""
    route = verdict["route"]
    if route == "stop" or (verdict["interrupts"] and route not in ("dispatch", "proceed")):
        return f"Turnout read the last prompt as an order to stop, {_UNTIL}."
    return f"Turnout read the last prompt as a question, {_UNTIL}." if route == "answer" else None
