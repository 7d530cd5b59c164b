"""Fills in what a request concerns: its targets, paths, agent and priority."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from turnout.domain.kinds import PRIORITIES, Priority, Target, WorkType
from turnout.domain.thread import ContextTurn
from turnout.domain.verdict import Intent
from turnout.policy.rules import Rules
from turnout.reading.grammar.clauses import RULED_OUT, Parse, TextParse
from turnout.reading.grammar.lexer import Word

_MAX_PATHS = 16
_UI_FILES = (".css", ".scss", ".html", ".jsx", ".tsx", ".vue", ".svelte")


def build_intent(
    work_type: WorkType,
    parse: Parse,
    context: Sequence[ContextTurn],
    rules: Rules,
    part: list[Word] | None = None,
    as_sent: str = "",
) -> Intent:
    """The intent of the whole turn, or of one `part` of it. Only `as_sent` still has its mentions."""
    everything = _allowed_words(parse.raw) + (_allowed_words(parse.rewrite) if parse.rewrite else [])
    words = everything if part is None else part
    paths = _grounded_paths(words, parse, context)
    targets: list[Target] = []
    has_ui = False
    for word in words:
        entry = word.entry
        if word.path in paths:
            targets.append("directory" if word.path and word.path.endswith("/") else "file")
        elif entry.target:
            targets.append(entry.target)
        elif entry.topic == "ui":
            has_ui = True
    return Intent(
        work_type=work_type,
        action=rules.workflows.actions[work_type],
        targets=tuple(dict.fromkeys(targets)) or ("code",),
        priority=_priority(everything),
        resource_paths=paths,
        agent=_agent(as_sent or parse.raw.own_text, rules.agents)
        or _agent_from_context(parse, context, rules.agents),
        has_ui=has_ui or any(path.endswith(_UI_FILES) for path in paths),
    )


def _allowed_words(text: TextParse) -> list[Word]:
    """A file that must not be touched is no target."""
    return text.words_outside([clause for clause in text.clauses if clause.mood in RULED_OUT])


def _grounded_paths(words: list[Word], parse: Parse, context: Sequence[ContextTurn]) -> tuple[str, ...]:
    """A path that only the rewrite names may be invented."""
    named = dict.fromkeys([word.path for word in words if word.path])
    if not named or parse.rewrite is None:
        return tuple(named)[:_MAX_PATHS]
    said = [parse.raw.said] + [turn.text for turn in context]
    return tuple(path for path in named if any(_mentions(text, path) for text in said))[:_MAX_PATHS]


def _mentions(text: str, path: str) -> bool:
    """Whether `path` stands whole in `text`: "app.py" does not in "webapp.pyc"."""
    at = text.find(path)
    while at >= 0:
        neighbours = text[max(at - 1, 0) : at] + text[at + len(path) : at + len(path) + 1]
        if not any(
            character.isascii() and (character.isalnum() or character == "_") for character in neighbours
        ):
            return True
        at = text.find(path, at + 1)
    return False


def _priority(words: list[Word]) -> Priority:
    named = [word.entry.priority for word in words if word.entry.priority]
    return max(named, key=PRIORITIES.index) if named else "normal"


def _agent_from_context(parse: Parse, context: Sequence[ContextTurn], agents: tuple[str, ...]) -> str | None:
    agent = parse.rewrite and _agent(parse.rewrite.own_text, agents)
    if agent and any(_mentions(turn.text.lower(), agent.lower()) for turn in context):
        return agent
    return None


def _agent(text: str, agents: tuple[str, ...]) -> str | None:
    lowered = text.lower()
    for name in agents:
        if name.lower() in lowered:
            found = _addressing(agents).search(lowered)
            return next((agent for agent in agents if found and agent.lower() in found.groups()), None)
    return None


@lru_cache(maxsize=8)
def _addressing(agents: tuple[str, ...]) -> re.Pattern[str]:
    """The ways of addressing an agent. A bare name is not one: "fix the cursor position"."""
    name = "(" + "|".join(re.escape(agent.lower()) for agent in sorted(agents, key=len, reverse=True)) + ")"
    whole = r"(?![\w/-]|\.\w)"
    return re.compile(
        rf"(?<![\w/])@{name}{whole}"
        rf"|^\s*+(?:hey |hi |ok )?{name}(?: ?[,:](?! ?pointer)| (?=please|can you))"
        rf"|\b(?:ask|have|let|tell|get) {name}{whole}(?! position)"
        rf"|\b(?:use|using|with|via|assign (?:it |this )?to) {name}(?= to | for |,|\.?\s*$|\. )"
    )
