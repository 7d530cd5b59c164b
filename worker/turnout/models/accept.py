"""Reads the normalizer's reply: a sentence, which must be bounded and grounded, and perhaps an opinion."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from turnout.domain.kinds import WORK_TYPE_DESCRIPTIONS
from turnout.domain.thread import ContextTurn
from turnout.domain.turn import Failure, ModelOpinion, Rewrite
from turnout.models.grounding import is_grounded
from turnout.models.structured import Schema, own_object, printable, read_reading, reply_schema

_REPLY_KEY = re.compile(r"""["'](?:rewrite|act|stops)["']\s*+:""")
_FENCE = re.compile(r"```[\w-]*")
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "«": "»", "„": "“", "「": "」"}
_DEEPEST_QUOTE = 3


def rewrite_schema(work_types: Mapping[str, str] = WORK_TYPE_DESCRIPTIONS) -> Schema:
    return reply_schema("rewrite", work_types, stops={"type": "boolean"})


def accept_rewrite(
    reply: str,
    text: str,
    context: Sequence[ContextTurn],
    max_chars: int,
    work_types: Mapping[str, str] = WORK_TYPE_DESCRIPTIONS,
) -> Rewrite:
    """The reply, plain or JSON, as the rewrite of `text`; or a passthrough that says why not."""
    fields = _fields(reply, [text, *(turn.text for turn in context)])
    if fields is None:
        return Rewrite.passthrough("error")
    restated = fields.get("rewrite")
    sentence = _unquoted(_first_line(restated)) if isinstance(restated, str) else ""
    act, work_type = read_reading(fields, work_types)
    stops = fields.get("stops") is True or act == "stop"
    if failure := _failure(sentence, text, context, max_chars):
        # A wrong stop costs a pause, and a missed one lets work go on against an order.
        return Rewrite(None, "passthrough", failure, ModelOpinion(None, None, True) if stops else None)
    return Rewrite(sentence, "rewritten", None, ModelOpinion(act, work_type, stops) if act or stops else None)


def _fields(reply: str, users_words: Sequence[str]) -> dict[str, Any] | None:
    """A plain sentence is a reply with one field. None for JSON that is broken or the user's own."""
    return own_object(reply, users_words) if _REPLY_KEY.search(reply) else {"rewrite": reply}


def _failure(sentence: str, text: str, context: Sequence[ContextTurn], max_chars: int) -> Failure | None:
    if not sentence:
        return "empty"
    if len(sentence) > max_chars:
        return "too_long"
    return None if is_grounded(sentence, text, context) else "ungrounded"


def _first_line(reply: str) -> str:
    lines = map(printable, reply.splitlines())
    return next((line for line in lines if line and not _FENCE.fullmatch(line)), "")


def _unquoted(line: str) -> str:
    for _ in range(_DEEPEST_QUOTE):
        closing = _QUOTES.get(line[:1])
        if closing is None or not line.endswith(closing):
            break
        inside = line[1:-1]
        # In `a.py` imports `b.py`, the outer marks are not a pair.
        if f"{closing} " in inside and not inside.endswith(closing) and _closes_first(inside, closing):
            break
        line = inside.strip()
    return line


def _closes_first(inside: str, mark: str) -> bool:
    at = inside.index(mark)
    return at > 0 and not inside[at - 1].isspace() and not inside[at + 1].isalnum()
