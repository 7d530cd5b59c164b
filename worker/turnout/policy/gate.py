"""The gate: a request, go-ahead or remark that is too unsure is asked about instead."""

from __future__ import annotations

from collections.abc import Iterable

from turnout.domain.verdict import Alternative, Verdict, reading_of
from turnout.policy.workflows import Workflows

GATED_ACTS = frozenset({"request", "proceed", "remark"})


def pooled(best: Alternative, others: Iterable[Alternative], workflows: Workflows) -> float:
    """Work types that share a workflow start the same stages, so doubt between them is no risk."""
    if best.work_type is None:
        return best.confidence
    workflow = workflows.of_work_type[best.work_type]
    shared = [
        other.confidence
        for other in others
        if other.work_type and workflows.of_work_type[other.work_type] == workflow
    ]
    return round(min(best.confidence + sum(shared), 1.0), 3) if shared else best.confidence


def gate_confidence(verdict: Verdict, workflows: Workflows) -> float:
    """The number that the gate compared with `min_confidence`."""
    return pooled(Alternative(*reading_of(verdict), verdict.confidence), verdict.alternatives, workflows)
