"""A verdict as a Kafka record, and back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError

from turnout.domain.verdict import SCHEMA, Verdict
from turnout.errors import BadTurn
from turnout.text.clip import clip

MIN_RECORD_BYTES = 512 * 1024
"""A record limit under which every verdict fits, with its key and headers."""

MAX_TRACEPARENT_BYTES = 256


def encode_verdict(verdict: Verdict, max_bytes: int | None = None) -> bytes:
    """JSON. If that is over `max_bytes`, `text` is cut to what was read, which the trace hash covers."""
    encoded = orjson.dumps(verdict if verdict.route_confidence is not None else _as_first_written(verdict))
    if max_bytes is None or len(encoded) <= max_bytes:
        return encoded
    text = clip(verdict.text)
    return encoded if text == verdict.text else orjson.dumps(replace(verdict, text=text, text_truncated=True))


def _as_first_written(verdict: Verdict) -> dict[str, Any]:
    """A verdict from before `route_confidence`, without the fields added since, so that its hash holds."""
    record: dict[str, Any] = orjson.loads(orjson.dumps(verdict))
    inputs = record["inputs"]
    for name in ("encoder", "model_opinion", "offer", "addressees"):
        del inputs[name]
    for option in inputs["open_clarification"]["options"] if inputs["open_clarification"] else ():
        del option["label"]
    del record["route_confidence"], record["versions"]["encoder"]
    return record


def verdict_headers(verdict: Verdict, traceparent: bytes | None = None) -> list[tuple[str, bytes]]:
    """The headers of CloudEvents' Kafka binding, in binary mode."""
    headers = [
        ("ce_specversion", b"1.0"),
        ("ce_id", verdict.id.encode()),
        ("ce_source", b"/turnout"),
        ("ce_type", f"turnout.{verdict.route}".encode()),
        ("content-type", b"application/json"),
    ]
    # CloudEvents allows no control characters in an attribute.
    if verdict.thread_id is not None and verdict.thread_id.isprintable():
        headers.append(("ce_subject", verdict.thread_id.encode()))
    if verdict.sent_at is not None:
        headers.append(("ce_time", verdict.sent_at.encode()))
    if traceparent and len(traceparent) <= MAX_TRACEPARENT_BYTES:
        headers.append(("traceparent", traceparent))
    return headers


def decode_verdict(mapping: Mapping[str, Any]) -> Verdict:
    """Unknown fields are ignored. Raises BadTurn for anything but a verdict of this format."""
    if mapping.get("schema") != SCHEMA:
        raise BadTurn("bad_field", f'Not a verdict: `schema` must be "{SCHEMA}".')
    try:
        # By way of JSON, which refuses what no verdict can hold, such as a lone surrogate.
        return _adapter().validate_json(orjson.dumps(mapping))
    except orjson.JSONEncodeError as error:
        raise BadTurn("bad_field", f"Not a verdict: {error}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise BadTurn("bad_field", f"Not a verdict: `{place}`: {first['msg']}.") from None


def require_text(record: Mapping[str, Any]) -> None:
    if record.get("text_truncated") and not record.get("text"):
        raise BadTurn(
            "no_text", "This verdict holds no text, since it was written with verdict_text = false."
        )


@cache
def _adapter() -> TypeAdapter[Verdict]:
    return TypeAdapter(Verdict)
