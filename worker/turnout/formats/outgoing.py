"""The records that `turnout send` writes: turns, and dead letters that went to a file to be fixed."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import orjson

from turnout.domain.turn import Source, Turn
from turnout.errors import BadTurn
from turnout.formats import dead_letters
from turnout.formats.decoding import read_object, valid_unicode
from turnout.formats.turns import Headers, read_turn, turn_from_mapping

_DEAD = "dead_letter"
_NUMBERS = ("partition", "offset", "timestamp")


@dataclass(frozen=True, slots=True)
class TurnRecord:
    value: bytes
    key: bytes | None = None
    headers: Headers = ()


def outgoing(fields: Mapping[str, Any], default_thread: str | None = None) -> TurnRecord:
    """The record for a turn or a dumped dead letter. Raises BadTurn where the worker would."""
    if _DEAD in fields:
        return _from_dead_letter(fields)
    key = None if default_thread is None else valid_unicode(default_thread).encode()
    return TurnRecord(_dumps(fields), _key_of(turn_from_mapping(fields, key=key)))


def dump_dead_letter(record: TurnRecord) -> dict[str, Any]:
    """JSON that is easy to edit: the value is an object where it parses, else text, else Base64."""
    about: dict[str, Any] = {
        name.removeprefix(dead_letters.PREFIX): value
        for name, value in dead_letters.added_headers(record.headers).items()
    }
    about |= {name: int(about[name]) for name in _NUMBERS if about.get(name, "").isdecimal()}
    value: dict[str, Any] = _dump_bytes("value", record.value)
    with suppress(BadTurn, orjson.JSONEncodeError):
        value = {"value": orjson.loads(orjson.dumps(read_object(record.value)))}
    headers = [
        {"name": name, **_dump_bytes("value", header)}
        for name, header in dead_letters.original_headers(record.headers)
    ]
    return {_DEAD: about, **_dump_bytes("key", record.key), "headers": headers, **value}


def _from_dead_letter(dumped: Mapping[str, Any]) -> TurnRecord:
    """The turn keeps the id and the time of its first sending: a repeat is noticed, and so is its age."""
    try:
        about, value = dumped[_DEAD], dumped.get("value")
        raw = _dumps(value) if isinstance(value, Mapping) else _load_bytes("value", dumped)
        key = _load_bytes("key", dumped)
        headers = [
            (valid_unicode(each["name"]), _load_bytes("value", each)) for each in dumped.get("headers", ())
        ]
        source = Source(valid_unicode(about["topic"]), int(about["partition"]), int(about["offset"]))
        timestamp_ms = int(about["timestamp"])
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        message = "This is not a dead letter as `turnout tail --dead --json` writes it. Edit only `value`."
        raise BadTurn("bad_field", message) from None
    turn = read_turn(raw or b"", key=key, headers=headers, source=source, timestamp_ms=timestamp_ms)
    return TurnRecord(orjson.dumps(replace(turn, source=None)), key or _key_of(turn), headers)


def _key_of(turn: Turn) -> bytes | None:
    return None if turn.thread_id is None else turn.thread_id.encode()


def _dumps(fields: Mapping[str, Any]) -> bytes:
    try:
        return orjson.dumps(fields)
    except orjson.JSONEncodeError:  # A lone surrogate or a huge number, which the worker reads.
        return json.dumps(fields).encode()


def _dump_bytes(name: str, raw: bytes | None) -> dict[str, str | None]:
    if raw is None:
        return {name: None}
    try:
        return {name: raw.decode()}
    except UnicodeDecodeError:
        return {f"{name}_base64": base64.b64encode(raw).decode()}


def _load_bytes(name: str, dumped: Mapping[str, Any]) -> bytes | None:
    if dumped.get(name) is not None:
        return valid_unicode(dumped[name]).encode()
    encoded = dumped.get(f"{name}_base64")
    return None if encoded is None else base64.b64decode(encoded, validate=True)
