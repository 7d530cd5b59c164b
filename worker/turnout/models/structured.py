"""What the two kinds of JSON reply share: the schema of a reading, and how an untrusted one is read."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from turnout.domain.kinds import ACTS, Act, WorkType

Schema = Mapping[str, object]

_OBJECT_START = re.compile(r"""\{\s*+(?:["']|\w++\s*+:)""")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def reply_schema(first: str, work_types: Iterable[str], **rest: Schema) -> Schema:
    """A sentence called `first`, then the reading, so that the model writes before it judges."""
    properties = {
        first: {"type": "string"},
        "act": {"type": "string", "enum": list(ACTS)},
        "work_type": {"anyOf": [{"type": "string", "enum": list(work_types)}, {"type": "null"}]},
        **rest,
    }
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def own_object(reply: str, users_words: Iterable[str]) -> dict[str, Any] | None:
    """The one JSON object in `reply` that the user did not type, bare or inside a fence or prose."""
    typed = _without_spaces(" ".join(users_words))
    try:
        found = [fields for fields, source in _objects(reply) if _without_spaces(source) not in typed]
    except (ValueError, RecursionError):
        return None
    return found[0] if len(found) == 1 else None


def read_reading(fields: Mapping[str, Any], work_types: Iterable[str]) -> tuple[Act | None, WorkType | None]:
    """An unknown word is None, and only a request has a work type."""
    act = _choice(fields.get("act"), ACTS)
    work_type = _choice(fields.get("work_type"), work_types) if act in ("request", None) else None
    return cast(Act | None, "request" if work_type else act), work_type


def printable(text: str) -> str:
    """A model's words on one line, as valid Unicode and without control characters."""
    return _UNPRINTABLE.sub(" ", _SURROGATE.sub("\ufffd", text)).strip()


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


def _choice(value: object, choices: Iterable[str]) -> str | None:
    spelt = value.strip().lower() if isinstance(value, str) else None
    return next((choice for choice in choices if choice.lower() == spelt), None)
