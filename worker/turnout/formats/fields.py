"""Checks a turn's ids and metadata, so that any verdict can carry them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any
from uuid import UUID

import orjson

from turnout.errors import BadTurn
from turnout.formats.decoding import MAX_DEPTH, kind_of, too_deep, valid_unicode

MAX_ID_BYTES = 512
MAX_METADATA_BYTES = 16_384

_EXACT_FLOATS = 2**53
_JSON_INTEGERS = range(-(2**63), 2**64)


def read_id(name: str, value: object) -> str | None:
    """None for a missing or empty id. Damage is escaped, not replaced, so that two ids never become one."""
    if value is None:
        return None
    text = value if isinstance(value, str) else _id_text(name, value)
    if len(text) > MAX_ID_BYTES or len(encoded := text.encode(errors="backslashreplace")) > MAX_ID_BYTES:
        raise _too_large(name, MAX_ID_BYTES)
    return encoded.decode() or None


def read_metadata(value: object) -> dict[str, Any]:
    if value is None or value == []:  # PHP and Lua write an empty object as [].
        return {}
    if not isinstance(value, Mapping):
        raise BadTurn("bad_field", f"`metadata` must be an object, not {kind_of(value)}.")
    metadata: dict[str, Any] = _plain(value, depth=2)
    if len(orjson.dumps(metadata)) > MAX_METADATA_BYTES:
        raise _too_large("`metadata`", MAX_METADATA_BYTES)
    return metadata


def _id_text(name: str, value: object) -> str:
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT_FLOATS:
        return str(int(value))
    if isinstance(value, int) and not isinstance(value, bool):
        return _digits(name, value)
    found = "a fraction or a rounded number" if isinstance(value, float) else kind_of(value)
    raise BadTurn("bad_field", f"{name} must be a string or a whole number, not {found}.")


def _plain(value: object, depth: int) -> Any:
    """A copy that JSON can hold exactly: NaN becomes null, and a number beyond 64 bits its digits."""
    if isinstance(value, str):
        return valid_unicode(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if int(value) in _JSON_INTEGERS else _digits("A number in `metadata`", value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if not isinstance(value, (Mapping, list, tuple)):
        raise BadTurn("bad_field", f"`metadata` must hold only JSON values, not {kind_of(value)}.")
    if depth > MAX_DEPTH:
        raise too_deep()
    if len(value) > MAX_METADATA_BYTES:
        raise _too_large("`metadata`", MAX_METADATA_BYTES)
    if isinstance(value, Mapping):
        return {valid_unicode(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    return [_plain(item, depth + 1) for item in value]


def _digits(name: str, number: int) -> str:
    if number.bit_length() > 4 * MAX_ID_BYTES:
        raise _too_large(name, MAX_ID_BYTES)
    return str(int(number))


def _too_large(name: str, limit: int) -> BadTurn:
    return BadTurn("too_large", f"{name} is over {limit:,} bytes. Send a shorter one.")
