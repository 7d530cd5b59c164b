"""All that a decision depends on besides its own inputs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from turnout.domain.verdict import Versions
from turnout.policy.workflows import Workflows
from turnout.reading.grammar.vocabulary import Vocabulary
from turnout.reading.scorer import Scorer


@dataclass(frozen=True, slots=True)
class Rules:
    vocabulary: Vocabulary
    workflows: Workflows
    scorer: Scorer
    versions: Versions
    min_confidence: float
    strict_questions: bool
    clarifier: Literal["unsure", "gate", "off"]
    compound_dispatch: bool
    agents: tuple[str, ...]
