"""Reads `Role`, `threadId` and `Thread ID` as the fields that they plainly mean."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from turnout.domain.turn import Turn
from turnout.errors import BadTurn

LABEL_FLAGS = ("halts", "declines", "off_topic")

_TURN_KEYS = [field.name for field in dataclasses.fields(Turn)]
_KEYS = (*_TURN_KEYS, "content", "messages", "label", "rewrite", "origin", "act", "work", *LABEL_FLAGS)
_KEY_OF_LETTERS = {key.replace("_", ""): key for key in _KEYS}


def letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


@lru_cache(1024)
def standard_key(name: str) -> str:
    return _KEY_OF_LETTERS.get(letters(name), name)


def with_standard_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    """A key that is spelt exactly is preferred. Raises BadTurn where two other spellings disagree."""
    fields: dict[str, Any] = {}
    for name, value in record.items():
        key = standard_key(name)
        if key != name and key in record:
            key = name
        if key in fields and fields[key] != value:
            raise BadTurn("bad_field", f"Two keys mean `{key}`, and their values differ. Keep one.")
        is_nested = key == "label" or (key == "data" and "specversion" in record)
        fields[key] = with_standard_keys(value) if is_nested and isinstance(value, dict) else value
    return fields
