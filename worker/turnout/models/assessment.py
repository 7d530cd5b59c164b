"""Reads the clarifier's reply. It is untrusted, so anything malformed counts as a confidence of 0."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from turnout.domain.kinds import ACTS, WORK_TYPES
from turnout.domain.turn import MAX_QUESTION_CHARS, MAX_QUESTIONS, Assessment
from turnout.models.accept import printable
from turnout.text.clip import shorten

MAX_RATIONALE_CHARS = 400

SCHEMA: Mapping[str, object] = {
    "type": "object",
    "properties": {
        "rationale": {"type": "string"},
        "act": {"type": "string", "enum": list(ACTS)},
        "work_type": {"anyOf": [{"type": "string", "enum": list(WORK_TYPES)}, {"type": "null"}]},
        "confidence": {"type": "number"},
        "questions": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["rationale", "act", "work_type", "confidence", "questions"],
    "additionalProperties": False,
}

_UNREADABLE = Assessment(failure="error")
_OBJECT_START = re.compile(r"""\{\s*+(?:["']|\w++\s*+:)""")

Word = TypeVar("Word", bound=str)


def read_assessment(reply: str, users_words: Iterable[str] = ()) -> Assessment:
    """The one JSON object in `reply` that is the model's own, bare or inside a fence or prose."""
    if not reply.strip():
        return Assessment(failure="empty")
    quoted = _without_spaces(" ".join(users_words))
    try:
        found = [fields for fields, source in _objects(reply) if _without_spaces(source) not in quoted]
    except (ValueError, RecursionError):
        return _UNREADABLE
    if len(found) != 1:
        return _UNREADABLE
    fields = found[0]
    act = _word(fields.get("act"), ACTS)
    work_type = _word(fields.get("work_type"), WORK_TYPES) if act in ("request", None) else None
    return Assessment(
        confidence=_confidence(fields.get("confidence")),
        questions=_questions(fields.get("questions")),
        rationale=_sentence(fields.get("rationale"), MAX_RATIONALE_CHARS),
        act="request" if work_type else act,
        work_type=work_type,
    )


def _objects(reply: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Each outermost object with its text. A broken one raises: what lies inside it is no answer."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    end = 0
    while start := _OBJECT_START.search(reply, end):
        fields, end = decoder.raw_decode(reply, start.start())
        yield fields, reply[start.start() : end]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("A key is repeated.")
    return fields


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _confidence(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value <= 1:
        return float(value)
    return 0.0


def _questions(value: object) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else [value]
    sentences = (_sentence(each, MAX_QUESTION_CHARS) for each in listed)
    return tuple(dict.fromkeys(each for each in sentences if any(map(str.isalpha, each))))[:MAX_QUESTIONS]


def _sentence(value: object, limit: int) -> str:
    return shorten(printable(value), limit) if isinstance(value, str) else ""


def _word(value: object, choices: Sequence[Word]) -> Word | None:
    spelt = value.strip().lower() if isinstance(value, str) else None
    return next((choice for choice in choices if choice == spelt), None)
