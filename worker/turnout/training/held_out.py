"""Compares a candidate with the model in use, on requesters that the fit did not see."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import quantiles
from typing import TYPE_CHECKING

from turnout.domain.turn import OFF
from turnout.engine.pipeline import Pipeline
from turnout.evaluation.evaluate import RewriteSource, row_of
from turnout.evaluation.labelled import Example, read_examples
from turnout.evaluation.measures import Measures, Row, measure
from turnout.reading.scorer import Scorer
from turnout.resources import DATA

if TYPE_CHECKING:
    from turnout.training.fit import Fitted

_MAX_COMPARED = 1_000
_RESAMPLES = 1_000
_FEW_PEOPLE = 5


@dataclass(frozen=True, slots=True)
class Comparison:
    rewrites: RewriteSource
    before: Measures
    after: Measures
    accuracy_change: tuple[float, float]
    """A 95% interval."""


def compare(pipeline: Pipeline, fitted: Fitted) -> list[Comparison]:
    """One comparison with no rewrites, and one with them where any were recorded."""
    stride = -(-sum(len(held) for _, held in fitted.held_out) // _MAX_COMPARED)
    folds = [(pipeline.with_scorer(scorer), held[::stride]) for scorer, held in fitted.held_out]
    examples = [example for _, held in folds for example in held]
    sources: list[RewriteSource] = ["none"] if examples else []
    if any(example.rewrite for example in examples):
        sources.append("recorded")
    comparisons = []
    for source in sources:
        # Each turn is decided twice in a row, so that the second finds the encoder's reading cached.
        pairs = [
            (_row(pipeline, each, source), _row(trial, each, source))
            for trial, held in folds
            for each in held
        ]
        before, after = zip(*pairs, strict=True)
        changes = [new.is_right - old.is_right for old, new in pairs]
        comparisons.append(Comparison(source, measure(before), measure(after), _interval(examples, changes)))
    return comparisons


def stop_recall(pipeline: Pipeline, candidate: Scorer) -> tuple[float, float]:
    """Before and after, on the model-written stop orders that ship, since a team's labels hold few."""
    orders = [each for each in read_examples(DATA / "safety-checks.jsonl") if each.label.act == "stop"]
    trials = (pipeline, pipeline.with_scorer(candidate))
    before, after = zip(
        *([_row(trial, each, "none").halts for trial in trials] for each in orders), strict=True
    )
    return sum(before) / len(orders), sum(after) / len(orders)


def _row(pipeline: Pipeline, example: Example, source: RewriteSource) -> Row:
    turn = example.turn
    rewrite = (
        pipeline.recorded_rewrite(turn, example.context, example.rewrite) if source == "recorded" else OFF
    )
    return row_of(example, pipeline.decide(turn, example.thread, rewrite).verdict, pipeline)


def _interval(examples: Sequence[Example], changes: Sequence[int]) -> tuple[float, float]:
    """A bootstrap over people, whose turns are alike; over turns where there are too few people for that."""
    by_person = defaultdict(list)
    for example, change in zip(examples, changes, strict=True):
        by_person[example.requester].append(change)
    groups = by_person.values() if len(by_person) >= _FEW_PEOPLE else ([each] for each in changes)
    units, chance = [(sum(group), len(group)) for group in groups], random.Random(0)
    resamples = (zip(*chance.choices(units, k=len(units)), strict=True) for _ in range(_RESAMPLES))
    low, *_, high = quantiles([sum(gains) / sum(turns) for gains, turns in resamples], n=40)
    return low, high
