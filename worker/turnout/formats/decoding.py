"""Bytes to a JSON object, tolerating damaged text."""

from __future__ import annotations

import codecs
import json
from typing import Any

import orjson

from turnout.errors import BadTurn

MAX_DEPTH = 64

_REGISTRY_PREFIX = 5
"""A zero byte and a four-byte schema id."""

# One pass turns every digit into 0 and every opening bracket into [, so that both are cheap to look for.
_OUTLINE = bytes.maketrans(b"123456789{", b"000000000[")
_LONG_NUMBER = b"0" * 19
_MAX_INT_DIGITS = 20

_KINDS = {
    dict: "an object",
    list: "an array",
    str: "a string",
    bool: "true or false",
    int: "a number",
    float: "a number",
    type(None): "null",
}


def read_object(value: bytes) -> dict[str, Any]:
    """Raises BadTurn. Strings may still hold lone surrogates: see `valid_unicode`."""
    outline = value.translate(_OUTLINE)
    try:
        # orjson would round a whole number beyond 64 bits.
        parsed = _read_leniently(value) if _LONG_NUMBER in outline else orjson.loads(value)
    except orjson.JSONDecodeError:
        parsed = _read_leniently(value)
    if not isinstance(parsed, dict):
        raise BadTurn("not_object", f'Expected an object such as {{"text": "..."}}, not {kind_of(parsed)}.')
    if outline.count(b"[") > MAX_DEPTH:
        _check_depth(parsed)
    return parsed


def valid_unicode(text: str) -> str:
    """Valid Unicode: surrogate pairs are joined, and a lone surrogate becomes U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def kind_of(value: object) -> str:
    """What to call a value in a message, which must not quote it."""
    return _KINDS.get(type(value), f"a {type(value).__name__}")


def too_deep() -> BadTurn:
    return BadTurn("too_deep", f"Objects and arrays are nested more than {MAX_DEPTH} deep. Flatten them.")


def _read_leniently(value: bytes) -> Any:
    text = _decode(_without_registry_prefix(value))
    if not text.strip():
        raise BadTurn("not_json", 'The value is empty. Send an object such as {"text": "..."}.')
    try:
        return json.loads(text, strict=False, parse_int=_whole_number)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError as error:
        fault = error.msg.removesuffix(" at").removesuffix(" starting")
        raise BadTurn(
            "not_json",
            f'Not JSON: {fault} at character {error.pos + 1}. Send an object such as {{"text": "..."}}.',
        ) from None


def _without_registry_prefix(value: bytes) -> bytes:
    if not value.startswith(b"\0"):
        return value
    body = value[_REGISTRY_PREFIX:]
    if body.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        return body
    if value.lstrip(b"\0").startswith(b"{\0"):
        return value  # Big-endian UTF-16 or UTF-32.
    raise BadTurn("not_json", "The value is binary, perhaps Avro or Protobuf. Serialize turns as JSON.")


def _decode(value: bytes) -> str:
    encoding = json.detect_encoding(value)
    try:
        return value.decode(encoding, "surrogatepass")
    except UnicodeDecodeError:
        return value.decode(encoding, "replace")


def _whole_number(digits: str) -> int | str:
    """Digits beyond any 64-bit number stay digits: nothing is rounded, and no time goes on converting."""
    return int(digits) if len(digits) <= _MAX_INT_DIGITS else digits


def _check_depth(record: dict[str, Any]) -> None:
    level: list[Any] = [record]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise too_deep()
