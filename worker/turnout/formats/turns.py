"""Reads a record as a turn. What it accepts, a verdict can carry; what it refuses, it never quotes."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.message import Message
from typing import Any

from turnout.domain.digest import digest
from turnout.domain.turn import Source, Turn
from turnout.errors import BadTurn
from turnout.formats.content import read_role_and_text
from turnout.formats.decoding import kind_of, read_object
from turnout.formats.fields import MAX_ID_BYTES, read_id, read_metadata
from turnout.formats.times import from_milliseconds, read_time, to_milliseconds

REASONS = ("not_json", "not_object", "no_text", "unknown_role", "bad_field", "too_large", "too_deep")

Headers = Sequence[tuple[str, bytes | None]]

# The CloudEvents attributes that stand in for a turn's missing fields.
_FIELD_OF_ATTRIBUTE = {"id": "turn_id", "source": "event_source", "time": "sent_at"}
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
    charset = _plain_text_charset(headers) if headers else None
    fields = _read_plain(value, charset) if charset else read_object(value)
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
    own_id = read_id("`turn_id`", fields.get("turn_id"))
    event_id = None if own_id else read_id("The event's `id`", defaults.get("turn_id"))
    return Turn(
        text=text,
        role=role,
        thread_id=read_id("`thread_id`", fields.get("thread_id")) or _thread_of(key),
        turn_id=own_id or event_id or _id_of(source, timestamp_ms) or default_turn_id,
        requester=read_id("`requester`", fields.get("requester")),
        repo=read_id("`repo`", fields.get("repo")),
        sent_at=read_time(sent_at) if sent_at else from_milliseconds(timestamp_ms),
        metadata=read_metadata(fields.get("metadata")),
        source=source,
        replaces=read_id("`replaces`", fields.get("replaces")),
        event_source=_event_source(defaults.get("event_source")) if event_id else None,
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
        is_plain = _is_plain(event.get("datacontenttype"))
        data = {"text": data} if is_plain else read_object(data.encode(errors="surrogatepass"))
    if not isinstance(data, Mapping):
        raise BadTurn("not_object", f"The event's `data` must be a turn, not {kind_of(data)}.")
    return data, defaults


def _event_source(value: object) -> str | None:
    """A source is a URI of any length, so a long one is shortened to what still tells it from others."""
    text = "" if value is None else str(value).encode(errors="backslashreplace").decode()
    return f"sha256:{digest(text, 64)}" if len(text.encode()) > MAX_ID_BYTES else text or None


def _plain_text_charset(headers: Headers) -> str | None:
    """None unless the record is a CloudEvent in binary mode whose data is plain text."""
    named = {name.lower(): value for name, value in headers if value}
    if not ("content-type" in named and named.keys() & {"ce_specversion", "ce_id"}):
        return None
    message = Message()
    message["content-type"] = content_type = _as_text(named["content-type"])
    return message.get_content_charset() or "utf-8" if _is_plain(content_type) else None


def _read_plain(value: bytes, charset: str) -> Mapping[str, Any]:
    try:
        text = value.decode(charset, "replace")
    except (LookupError, ValueError):
        raise BadTurn(
            "bad_field", "The event's `content-type` names an unknown charset. Use UTF-8."
        ) from None
    with suppress(BadTurn):  # some producers call their JSON plain text
        turn_from_mapping(fields := read_object(value))
        return fields
    return {"text": text}


def _is_plain(content_type: object) -> bool:
    return str(content_type).strip().lower().startswith("text/plain")


def _thread_of(key: bytes | None) -> str | None:
    return read_id("The record's key", _as_text(key)) if key else None


def _id_of(source: Source | None, timestamp_ms: int | None) -> str | None:
    """The timestamp tells this record from one at the same place in a topic that was made again."""
    if source is None:
        return None
    return f"{source.topic}:{source.partition}:{source.offset}:{timestamp_ms or 0}"


def _as_text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")
