"""What comes out of a decision. Fields are in the order, and have the names, that they have in JSON."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from turnout.domain.kinds import (
    Act,
    Action,
    Guard,
    Priority,
    Reading,
    Relation,
    Route,
    Target,
    Tier,
    WorkType,
)
from turnout.domain.opinions import EncoderOpinion
from turnout.domain.thread import Clarification, ContextTurn, Exchange, Offer, Option, Thread
from turnout.domain.turn import Assessment, ModelOpinion, Source

SCHEMA = "turnout.verdict.v1"

ClarificationStatus = Literal["asked", "settled", "cancelled", "superseded", "dropped"]


@dataclass(frozen=True, slots=True)
class Alternative:
    act: Act
    work_type: WorkType | None
    confidence: float


@dataclass(frozen=True, slots=True)
class Intent:
    work_type: WorkType
    action: Action
    targets: tuple[Target, ...]
    priority: Priority
    resource_paths: tuple[str, ...]
    agent: str | None
    has_ui: bool


@dataclass(frozen=True, slots=True)
class Step:
    id: str
    text: str
    intent: Intent
    confidence: float
    route: Route
    workflow: str | None
    stages: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Vote:
    word: str
    work_type: WorkType
    decisive: bool


@dataclass(frozen=True, slots=True)
class Evidence:
    tier: Tier
    grammar_hit: bool
    """The grammar found a reading, whichever tier settled the turn."""
    decisive_hits: int
    winning_hits: int
    votes: tuple[Vote, ...]
    guards: tuple[Guard, ...]
    work_types: tuple[WorkType, ...]
    """Every kind of work that a request asks for, the main one first."""


@dataclass(frozen=True, slots=True)
class ClarificationReport:
    status: ClarificationStatus
    request: str
    turn_id: str | None
    exchanges: tuple[Exchange, ...]


@dataclass(frozen=True, slots=True)
class Inputs:
    """What replay needs besides the turn, its context, its rewrite and `refers_to`."""

    assessment: Assessment | None
    open_clarification: Clarification | None
    overdue: bool
    prolog: bool
    second_opinion: Mapping[str, float] | None = None
    encoder: EncoderOpinion | None = None
    model_opinion: ModelOpinion | None = None
    offer: Offer | None = None
    """Only where the context does not show what is on offer to this requester."""
    addressees: tuple[str, ...] = ()
    """Those other than the agent to whom the turn was addressed."""


@dataclass(frozen=True, slots=True)
class Versions:
    rules: str
    scorer: str
    prompt: str
    settings: str
    encoder: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    schema: str
    id: str
    thread_id: str | None
    turn_id: str | None
    requester: str | None
    repo: str | None
    sent_at: str | None
    metadata: Mapping[str, Any]
    source: Source | None
    route: Route
    act: Act
    confidence: float
    alternatives: tuple[Alternative, ...]
    is_question: bool
    needs_disambiguation: bool
    title: str
    text: str
    text_truncated: bool
    context: tuple[ContextTurn, ...]
    task: str | None
    constraints: tuple[str, ...]
    interrupts: bool
    refers_to: str | None
    normalized_text: str | None
    normalization: str
    intent: Intent | None
    workflow: str | None
    stages: tuple[str, ...]
    questions: tuple[str, ...]
    clarification: ClarificationReport | None
    clause_count: int
    relation_chain: tuple[Relation, ...]
    dropped_clauses: tuple[str, ...]
    steps: tuple[Step, ...]
    evidence: Evidence
    reasons: tuple[str, ...]
    inputs: Inputs
    versions: Versions
    trace_hash: str
    event_source: str | None = None
    replaces: str | None = None
    route_confidence: float | None = None
    """None only in a verdict from a release that did not give it."""
    options: tuple[Option, ...] = ()


def reading_of(verdict: Verdict) -> Reading:
    return Reading(verdict.act, verdict.intent.work_type if verdict.intent else None)


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    thread: Thread


@dataclass(frozen=True, slots=True)
class NeedsAssessment:
    """The core's answer when only the clarifier can settle a turn: all that the clarifier may see."""

    thread_id: str | None
    request: str
    context: tuple[ContextTurn, ...]
    exchanges: tuple[Exchange, ...]
    readings: tuple[Alternative, ...]
