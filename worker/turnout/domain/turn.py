"""What goes into a decision: the turn, the model's rewrite of it, and the clarifier's assessment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, cast, get_args

from turnout.domain.kinds import Act, Role, WorkType


@dataclass(frozen=True, slots=True)
class Source:
    topic: str
    partition: int
    offset: int


@dataclass(frozen=True, slots=True)
class Turn:
    """One chat message. Its strings are valid Unicode: `turnout.formats` repairs those that are not."""

    text: str
    role: Role = "user"
    thread_id: str | None = None
    turn_id: str | None = None
    requester: str | None = None
    repo: str | None = None
    sent_at: str | None = None
    """RFC 3339."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    source: Source | None = None
    event_source: str | None = None
    """The `source` of the CloudEvent whose `id` is the turn's. An id is unique only within its source."""
    replaces: str | None = None
    """The id of the earlier turn that this one is an edit of."""


Failure = Literal[
    "timeout",
    "rate_limited",
    "overloaded",
    "error",
    "refusal",
    "cut_off",
    "empty",
    "too_long",
    "ungrounded",
    "breaker_open",
    "budget",
    "cancelled",
    "missing",
]
FAILURES: tuple[Failure, ...] = get_args(Failure)

RewriteStatus = Literal["rewritten", "cached", "skipped", "off", "passthrough"]
REWRITE_STATUSES: tuple[RewriteStatus, ...] = get_args(RewriteStatus)

MAX_QUESTIONS = 3
MAX_QUESTION_CHARS = 300


@dataclass(frozen=True, slots=True)
class ModelOpinion:
    """How the model that rewrote a turn reads it."""

    act: Act | None
    """None where only `stops` can be used."""
    work_type: WorkType | None
    stops: bool
    """The turn tells the agent to halt, whether or not it also asks for work."""


@dataclass(frozen=True, slots=True)
class Rewrite:
    """The model's restatement of a turn, or why there is none."""

    text: str | None
    status: RewriteStatus
    failure: Failure | None = None
    """Why a passthrough has no text."""
    opinion: ModelOpinion | None = None
    """A passthrough has one only if the model saw a stop."""

    @property
    def normalization(self) -> str:
        """The status and failure as a verdict spells them."""
        return f"{self.status}:{self.failure}" if self.failure else self.status

    @classmethod
    def passthrough(cls, failure: Failure) -> Rewrite:
        return cls(None, "passthrough", failure)

    @classmethod
    def recorded(
        cls, normalized_text: str | None, normalization: str, opinion: ModelOpinion | None = None
    ) -> Rewrite:
        """The rewrite that a verdict with these fields was decided from."""
        status, _, failure = normalization.partition(":")
        return cls(normalized_text, cast(RewriteStatus, status), cast(Failure, failure) or None, opinion)


OFF = Rewrite(None, "off")
SKIPPED = Rewrite(None, "skipped")


@dataclass(frozen=True, slots=True)
class Assessment:
    """The clarifier's view of whether a request is clear. The default is "not at all"."""

    confidence: float = 0.0
    questions: tuple[str, ...] = ()
    rationale: str = ""
    act: Act | None = None
    work_type: WorkType | None = None
    failure: Failure | None = None
