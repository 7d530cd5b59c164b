"""Reads a record as a turn. What it accepts, a verdict can carry; what it refuses, it never quotes."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from turnout.domain.turn import Source, Turn
from turnout.errors import BadTurn
from turnout.formats.content import read_role_and_text
from turnout.formats.decoding import kind_of, read_object
from turnout.formats.fields import read_id, read_metadata
from turnout.formats.times import from_milliseconds, read_time, to_milliseconds

REASONS = ("not_json", "not_object", "no_text", "unknown_role", "bad_field", "too_large", "too_deep")

Headers = Sequence[tuple[str, bytes | None]]

# The CloudEvents attributes that stand in for a turn's missing fields.
_FIELD_OF_ATTRIBUTE = {"id": "turn_id", "time": "sent_at"}
_FIELD_OF_HEADER = {f"ce_{attribute}": field for attribute, field in _FIELD_OF_ATTRIBUTE.items()}


def read_turn(
    value: bytes,
    *,
    key: bytes | None = None,
    headers: Headers = (),
    source: Source | None = None,
    timestamp_ms: int | None = None,
) -> Turn:
    """Raises BadTurn, and nothing else. A tombstone is not a turn: the caller skips it."""
    fields = read_object(value)
    return turn_from_mapping(fields, key=key, headers=headers, source=source, timestamp_ms=timestamp_ms)


def turn_from_mapping(
    mapping: Mapping[str, Any],
    *,
    key: bytes | None = None,
    headers: Headers = (),
    source: Source | None = None,
    timestamp_ms: int | None = None,
    default_turn_id: str | None = None,
) -> Turn:
    """As `read_turn`, for a record that is already parsed."""
    fields, defaults = _open_envelope(mapping) if _is_envelope(mapping) else (mapping, {})
    for name, header in headers:
        if header and name in _FIELD_OF_HEADER:
            defaults.setdefault(_FIELD_OF_HEADER[name], _as_text(header))
    role, text = read_role_and_text(fields)
    sent_at = fields.get("sent_at") or defaults.get("sent_at")
    return Turn(
        text=text,
        role=role,
        thread_id=read_id("`thread_id`", fields.get("thread_id")) or _thread_of(key),
        turn_id=(
            read_id("`turn_id`", fields.get("turn_id"))
            or read_id("The event's `id`", defaults.get("turn_id"))
            or _id_of(source, timestamp_ms)
            or default_turn_id
        ),
        requester=read_id("`requester`", fields.get("requester")),
        repo=read_id("`repo`", fields.get("repo")),
        sent_at=read_time(sent_at) if sent_at else from_milliseconds(timestamp_ms),
        metadata=read_metadata(fields.get("metadata")),
        source=source,
    )


def sent_at_ms(turn: Turn) -> int | None:
    """When the turn was sent, in milliseconds since the epoch."""
    return None if turn.sent_at is None else to_milliseconds(turn.sent_at)


def _is_envelope(mapping: Mapping[str, Any]) -> bool:
    return "specversion" in mapping and ("data" in mapping or "data_base64" in mapping)


def _open_envelope(event: Mapping[str, Any]) -> tuple[Mapping[str, Any], dict[str, Any]]:
    """The turn inside a CloudEvent, and what the event says of it."""
    defaults = {field: event[name] for name, field in _FIELD_OF_ATTRIBUTE.items() if name in event}
    data = event.get("data")
    if data is None and "data_base64" in event:
        try:
            data = base64.b64decode(event["data_base64"]).decode(errors="replace")
        except (TypeError, ValueError):
            raise BadTurn("bad_field", "The event's `data_base64` is not Base64.") from None
    if isinstance(data, str):
        is_plain = str(event.get("datacontenttype")).startswith("text/plain")
        data = {"text": data} if is_plain else read_object(data.encode(errors="surrogatepass"))
    if not isinstance(data, Mapping):
        raise BadTurn("not_object", f"The event's `data` must be a turn, not {kind_of(data)}.")
    return data, defaults


def _thread_of(key: bytes | None) -> str | None:
    return read_id("The record's key", _as_text(key)) if key else None


def _id_of(source: Source | None, timestamp_ms: int | None) -> str | None:
    """The timestamp tells this record from one at the same place in a topic that was made again."""
    if source is None:
        return None
    return f"{source.topic}:{source.partition}:{source.offset}:{timestamp_ms or 0}"


def _as_text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")
