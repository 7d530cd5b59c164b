"""A verdict without anyone's words, for `verdict_text = false`."""

from __future__ import annotations

import re
from dataclasses import is_dataclass, replace
from functools import cache
from typing import Any, get_args, get_type_hints

from turnout.domain.digest import trace_hash
from turnout.domain.verdict import Verdict
from turnout.policy.clarifying.questions import GENERAL

# Every other string is emptied, so that a new field shows no text until it is listed here.
_KEPT = frozenset(
    {"schema", "id", "thread_id", "turn_id", "requester", "repo", "sent_at", "metadata", "source"}
    | {"event_source", "refers_to", "normalization", "agent", "workflow", "stages", "after"}
    | {"second_opinion", "encoder", "versions", "replaces", "work_type", "work_types"}
)
_REASONS = ("The reasons quote the turn, and verdict_text is false.",)
_QUOTATION = re.compile(r'".*"', re.DOTALL)


def without_text(verdict: Verdict) -> Verdict:
    """Its questions can still be posted: Turnout's lose their quotation, and a model's are replaced."""
    by_model = verdict.inputs.assessment.questions if verdict.inputs.assessment else ()
    questions = [GENERAL if by_model else _unquoted(question) for question in verdict.questions]
    bare: Verdict = _emptied(verdict)
    bare = replace(
        bare,
        questions=tuple(dict.fromkeys(questions)),
        reasons=_REASONS,
        text_truncated=True,
        options=verdict.options,
    )
    return replace(bare, trace_hash=trace_hash(bare))


def _unquoted(question: str) -> str:
    unquoted = _QUOTATION.sub("your message", question)
    return unquoted[:1].upper() + unquoted[1:]


def _emptied(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value and ""
    if isinstance(value, tuple):
        return tuple(map(_emptied, value))
    kind: type = type(value)
    return replace(value, **{name: _emptied(getattr(value, name)) for name in _text_fields(kind)})


@cache
def _text_fields(kind: type) -> list[str]:
    return [name for name, hint in get_type_hints(kind).items() if name not in _KEPT and _holds_text(hint)]


def _holds_text(hint: Any) -> bool:
    """A `Literal` is a closed set, so it holds none."""
    return hint is str or is_dataclass(hint) or any(map(_holds_text, get_args(hint)))
