"""Decides recorded verdicts again, each from its own inputs, and tells what differs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import orjson

from turnout.domain.digest import trace_hash
from turnout.domain.kinds import Route, WorkType
from turnout.domain.thread import Thread
from turnout.domain.turn import Turn
from turnout.domain.verdict import SCHEMA, Verdict
from turnout.engine.pipeline import Pipeline
from turnout.errors import BadTurn
from turnout.formats.verdicts import decode_verdict, encode_verdict, require_text
from turnout.text.clip import shorten

_SHOWN_CHARS = 200
_MODEL = ("rules", "scorer", "encoder")
_COMPARED = [
    each.name for each in fields(Verdict) if each.name not in ("trace_hash", "versions", "text_truncated")
]


@dataclass(frozen=True, slots=True)
class Routing:
    """What a consumer does with a verdict."""

    route: Route
    work_type: WorkType | None
    workflow: str | None
    stages: tuple[str, ...]
    steps: tuple[Routing, ...] = ()

    @classmethod
    def of(cls, verdict: Verdict) -> Routing:
        work_type = verdict.intent.work_type if verdict.intent and verdict.route == "dispatch" else None
        steps = tuple(
            cls(step.route, step.intent.work_type, step.workflow, step.stages) for step in verdict.steps
        )
        return cls(verdict.route, work_type, verdict.workflow, verdict.stages, steps)

    def __str__(self) -> str:
        work = "+".join(str(step.work_type) for step in self.steps) or self.work_type
        return f"{self.route}/{work}" if work else self.route


@dataclass(frozen=True, slots=True)
class Side:
    routing: Routing
    confidence: float
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Change:
    place: str
    id: str
    thread_id: str | None
    turn_id: str | None
    text: str
    before: Side
    after: Side
    causes: tuple[str, ...]
    fields: tuple[str, ...]


@dataclass(slots=True)
class Findings:
    """Its fields are those of `turnout replay --json`."""

    verdicts: int = 0
    reproduced: int = 0
    details_differ: int = 0
    unreadable: int = 0
    rerouted: list[Change] = field(default_factory=list)
    altered: list[str] = field(default_factory=list)
    """The place of each record whose trace hash does not fit it."""
    causes: Counter[str] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)


class Replayer:
    def __init__(self, pipeline: Pipeline) -> None:
        self.findings = Findings()
        self._pipeline = pipeline

    def check(self, record: Mapping[str, Any], place: str) -> None:
        """Raises BadTurn for a record that never was a verdict."""
        recorded = _unaltered(record)
        if recorded is not None:
            require_text(record)
        self.findings.verdicts += 1
        if recorded is None:
            self.findings.altered.append(place)
            return
        today = self.decide_again(recorded)
        if today.trace_hash == recorded.trace_hash:
            self.findings.reproduced += 1
            return
        differing = tuple(name for name in _COMPARED if getattr(recorded, name) != getattr(today, name))
        causes = _causes(recorded, today)
        self.findings.causes.update(causes)
        self.findings.fields.update(differing)
        before, after = _side(recorded), _side(today)
        if before.routing == after.routing:
            self.findings.details_differ += 1
            return
        turn = (recorded.id, recorded.thread_id, recorded.turn_id, shorten(recorded.text, _SHOWN_CHARS))
        self.findings.rerouted.append(Change(place, *turn, before, after, causes, differing))

    def decide_again(self, verdict: Verdict) -> Verdict:
        inputs = verdict.inputs
        turn = Turn(
            text=verdict.text,
            thread_id=verdict.thread_id,
            turn_id=verdict.turn_id,
            requester=verdict.requester,
            repo=verdict.repo,
            sent_at=verdict.sent_at,
            metadata=verdict.metadata,
            source=verdict.source,
            replaces=verdict.replaces,
            event_source=verdict.event_source,
        )
        pipeline = self._pipeline if inputs.prolog else self._without_grammar
        # Another processor may round the encoder's sums otherwise, so what it said then is what counts.
        is_same_model = all(
            getattr(verdict.versions, it) == getattr(pipeline.rules.versions, it) for it in _MODEL
        )
        opinion, details = inputs.second_opinion, inputs.encoder
        recorded = (opinion, details) if is_same_model and opinion is not None and details else None
        thread = Thread(verdict.context, (), verdict.refers_to, inputs.open_clarification)
        return pipeline.decide_like(turn, thread, verdict, recorded)

    @cached_property
    def _without_grammar(self) -> Pipeline:
        return Pipeline(
            self._pipeline.settings.model_copy(update={"prolog": "off"}), rules=self._pipeline.rules
        )


def _unaltered(record: Mapping[str, Any]) -> Verdict | None:
    """The verdict, or None if it is not what its trace hash says."""
    try:
        verdict = decode_verdict(record)
    except BadTurn:
        if "trace_hash" in record and record.get("schema") == SCHEMA and not _fits_hash(record):
            return None
        raise
    # The decoded form has no `label` that a team added, and no 1.0 that another tool saved as 1.
    return verdict if _fits_hash(record) or _fits_hash(orjson.loads(encode_verdict(verdict))) else None


def _fits_hash(record: Mapping[str, Any]) -> bool:
    try:
        return isinstance(record.get("text"), str) and trace_hash(record) == record["trace_hash"]
    except orjson.JSONEncodeError:
        return False


def _causes(recorded: Verdict, today: Verdict) -> tuple[str, ...]:
    """What is not as it was. The prompt is left out, since the recorded replies are reused."""
    causes = [
        name
        for name in (*_MODEL, "settings")
        if getattr(recorded.versions, name) != getattr(today.versions, name)
    ]
    if recorded.inputs.prolog != today.inputs.prolog:
        causes.append("grammar")
    return tuple(causes) or ("unexplained",)


def _side(verdict: Verdict) -> Side:
    return Side(Routing.of(verdict), verdict.confidence, verdict.reasons)
