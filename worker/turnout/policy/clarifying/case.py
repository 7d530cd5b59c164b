"""The matter being settled: a turn, or the open request that it answers."""

from __future__ import annotations

from dataclasses import dataclass, field

from turnout.domain.kinds import Route
from turnout.domain.thread import Clarification, Option
from turnout.domain.verdict import ClarificationReport, ClarificationStatus
from turnout.policy.gate import Choice
from turnout.policy.ranking import Ranking


@dataclass(slots=True)
class Case:
    ranking: Ranking
    choice: Choice
    subject: Ranking
    """Of the text whose clauses the verdict reports. Answers are no clauses of their request."""
    answered: Clarification | None = None
    """The open request, with this turn as its latest answer."""
    route: Route = "clarify"
    by_person: bool = False
    by_clarifier: bool = False
    questions: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()
    report: ClarificationReport | None = None
    left_open: Clarification | None = None
    reasons: list[str] = field(default_factory=list)

    def record(self, status: ClarificationStatus, matter: Clarification, reason: str | None = None) -> None:
        self.report = ClarificationReport(status, matter.request, matter.turn_id, matter.exchanges)
        if reason:
            self.reasons.append(reason)
