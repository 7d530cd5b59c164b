"""All that a decision depends on besides its own inputs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from turnout.domain.kinds import Reading
from turnout.domain.verdict import Versions
from turnout.policy.workflows import Workflows
from turnout.reading.blend import Calibration
from turnout.reading.grammar.vocabulary import Vocabulary
from turnout.reading.scorer import Scorer


class RouteCosts(NamedTuple):
    wrong_route: float
    work_on_a_question: float
    work_on_a_stop: float
    asking: float


@dataclass(frozen=True, slots=True)
class Rules:
    vocabulary: Vocabulary
    workflows: Workflows
    scorer: Scorer
    calibration: Calibration
    versions: Versions
    route_costs: RouteCosts
    slash_commands: Mapping[str, Reading | None]
    """None for a command whose text is read as any turn is."""
    min_confidence: float
    unsure_work_type: Literal["likeliest", "triage", "ask"]
    min_work_confidence: float
    opinion_reliability: float
    has_agent_names: bool
    anyone_consents: bool
    strict_questions: bool
    clarifier: Literal["unsure", "gate", "off"]
    compound_dispatch: bool
    agents: tuple[str, ...]
