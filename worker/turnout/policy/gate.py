"""The gate: takes the route whose mistakes are expected to cost least, and asking is one of the routes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from turnout.domain.kinds import Act, Reading
from turnout.domain.verdict import Alternative, Verdict, reading_of
from turnout.policy.ranking import Ranking
from turnout.policy.rules import RouteCosts, Rules
from turnout.policy.workflows import Workflows

ALTERNATIVES = 3

_SURELY_ASKS = 0.5
_CHOICES: tuple[Act, ...] = ("request", "question", "proceed", "remark")
_UNDER_MIN_CONFIDENCE = frozenset({"request", "proceed", "remark"})

Doubt = Literal["unclear", "route", "min_confidence", "work_type"]


class Choice(NamedTuple):
    reading: Alternative
    doubt: Doubt | None = None
    """Why the person should be asked instead."""
    triage: bool = False


def choose(ranking: Ranking, rules: Rules, *, halts: bool = False) -> Choice:
    """A turn that `halts` is a stop unless it surely asks for new work too."""
    if only := ranking.limits.only:
        return Choice(ranking.alternative(only), "unclear" if only.act == "unclear" else None)
    acts, costs = ranking.acts, rules.route_costs
    cost, act = min((expected_cost(it, acts, costs), it) for it in _CHOICES if acts[it] or it == "remark")
    if halts:
        act = "request" if acts["request"] >= _SURELY_ASKS else "stop"
    elif costs.asking * (1 - acts["unclear"]) < cost:
        likeliest = ranking.best()
        return Choice(likeliest, "unclear" if likeliest.act == "unclear" else "route")
    reading = ranking.best(act)
    if not rules.min_confidence and rules.unsure_work_type == "likeliest":
        return Choice(reading)
    confidence = pooled(reading, alternatives(ranking, reading), rules.workflows)
    if act in _UNDER_MIN_CONFIDENCE and confidence < rules.min_confidence:
        return Choice(reading, "min_confidence")
    if act == "request" and confidence < rules.min_work_confidence * acts["request"]:
        how = rules.unsure_work_type
        return Choice(reading, "work_type" if how == "ask" else None, how == "triage")
    return Choice(reading)


def expected_cost(act: Act, acts: Mapping[str, float], costs: RouteCosts) -> float:
    cost = costs.wrong_route * (1 - acts[act])
    if act in ("request", "proceed"):
        cost += (costs.work_on_a_question - costs.wrong_route) * acts["question"]
        cost += (costs.work_on_a_stop - costs.wrong_route) * acts["stop"]
    return cost


def alternatives(ranking: Ranking, reading: Alternative) -> tuple[Alternative, ...]:
    taken = Reading(reading.act, reading.work_type)
    others = [each for each in list(ranking.chances)[: ALTERNATIVES + 1] if each != taken]
    return tuple(map(ranking.alternative, others[:ALTERNATIVES]))


def pooled(best: Alternative, others: Iterable[Alternative], workflows: Workflows) -> float:
    """Work types that share a workflow start the same stages, so doubt between them is no risk."""
    if best.work_type is None:
        return best.confidence
    of_type = workflows.of_work_type
    shared = [
        it.confidence
        for it in others
        if it.work_type and of_type.get(it.work_type) == of_type[best.work_type]
    ]
    return round(min(best.confidence + sum(shared), 1.0), 3) if shared else best.confidence


def gate_confidence(verdict: Verdict, workflows: Workflows) -> float:
    """The number that the gate compared with `min_confidence`."""
    return pooled(Alternative(*reading_of(verdict), verdict.confidence), verdict.alternatives, workflows)
