"""Reads a request's body as a turn, with the earlier turns if the caller keeps them."""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from turnout.domain.turn import Turn
from turnout.errors import BadTurn
from turnout.formats.decoding import kind_of, read_object
from turnout.formats.fields import read_id
from turnout.formats.turns import turn_from_mapping
from turnout.server.problems import Problem

MAX_BATCH = 100
MAX_HISTORY = 32


@dataclass(frozen=True, slots=True)
class Submission:
    turn: Turn
    history: tuple[Turn, ...] | None = None
    """The caller's own earlier turns, oldest first. With them, the server's threads are not used."""


def read_fields(body: bytes) -> dict[str, Any]:
    if body.lstrip().startswith(b"["):
        detail = 'The body must be an object. For several turns, post {"turns": [...]} to /v1/turns/batch.'
        raise Problem(400, "not_object", detail)
    with _as_problem(None):
        return read_object(body)


def read_submission(fields: object, idempotency_key: str | None = None) -> Submission:
    """Raises Problem. A turn with no id gets a new one, so that "yes" said twice has two verdicts."""
    fields = _object(fields, None)
    with _as_problem("Idempotency-Key"):
        turn_id = read_id("`Idempotency-Key`", idempotency_key) or uuid.uuid4().hex
    defaults = {"default_turn_id": turn_id, "timestamp_ms": int(time.time() * 1_000)}
    names = [name for name in ("context", "messages") if fields.get(name) is not None]
    if not names:
        return Submission(_turn(fields, "", **defaults))
    if len(names) > 1:
        raise Problem(400, "bad_field", "Send `context` or `messages`, not both.", "context")
    (name,) = names
    earlier = _list(fields, name)
    if name == "messages" and fields.get("text") is None and fields.get("content") is None:
        if not earlier:
            raise Problem(400, "no_text", "`messages` is empty. Its last item is the turn.", name)
        place = f"messages[{len(earlier) - 1}]"
        *earlier, last = earlier
        _turn(last, place)
        fields = {**fields, "role": None, **last}
    turn = _turn(fields, "", **defaults)
    return Submission(turn, _history(earlier, name, turn))


def read_batch(fields: Mapping[str, Any]) -> list[object]:
    turns = _list(fields, "turns")
    if len(turns) > MAX_BATCH:
        raise Problem(413, "too_large", f"A batch holds at most {MAX_BATCH} turns.", "turns")
    return turns


def _history(messages: list[Any], name: str, turn: Turn) -> tuple[Turn, ...]:
    """The last turns that were spoken. Those that name no requester are the same person's."""
    spoken: list[Turn] = []
    for number in reversed(range(len(messages))):
        earlier = _turn(messages[number], f"{name}[{number}]")
        if earlier.role == "user":
            spoken.append(replace(earlier, requester=earlier.requester or turn.requester))
        elif earlier.role == "assistant":
            spoken.append(earlier)
        if len(spoken) == MAX_HISTORY:
            break
    return tuple(reversed(spoken))


def _turn(value: object, place: str, **defaults: Any) -> Turn:
    fields = _object(value, place)
    try:
        return turn_from_mapping(fields, **defaults)
    except BadTurn as error:
        name = _faulty_field(fields, error)
        raise Problem(400, error.reason, str(error), f"{place}.{name}" if place else name) from None


def _faulty_field(fields: Mapping[str, Any], error: BadTurn) -> str:
    """The field that gives the same error in a turn that is otherwise sound."""
    for name, value in fields.items():
        try:
            turn_from_mapping({"text": "", name: value})
        except BadTurn as alone:
            if alone.args == error.args:
                return name
    return "data" if "specversion" in fields else "text"


def _object(value: object, place: str | None) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        detail = f'A turn is an object such as {{"text": "..."}}, not {kind_of(value)}.'
        raise Problem(400, "not_object", detail, place)
    return value


def _list(fields: Mapping[str, Any], name: str) -> list[Any]:
    value = fields.get(name)
    if not isinstance(value, list):
        raise Problem(400, "bad_field", f"`{name}` must be a list of turns, not {kind_of(value)}.", name)
    return value


@contextmanager
def _as_problem(field: str | None) -> Iterator[None]:
    try:
        yield
    except BadTurn as error:
        raise Problem(400, error.reason, str(error), field) from None
