"""Compares a newly fitted scorer with the one in use, on requesters that the fit did not see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from turnout.domain.turn import OFF
from turnout.engine.pipeline import Pipeline
from turnout.evaluation.evaluate import RewriteSource, row_of
from turnout.evaluation.labelled import Example
from turnout.evaluation.measures import Measures, Row, measure
from turnout.reading.scorer import Scorer

if TYPE_CHECKING:
    from turnout.training.fit import Fitted


@dataclass(frozen=True, slots=True)
class Comparison:
    rewrites: RewriteSource
    before: Measures
    after: Measures


def compare(pipeline: Pipeline, fitted: Fitted) -> list[Comparison]:
    """One comparison with no rewrites, and one with them where any were recorded."""
    examples = [example for _, held in fitted.held_out for example in held]
    sources: list[RewriteSource] = ["none"] if examples else []
    if any(example.rewrite for example in examples):
        sources.append("recorded")
    return [
        Comparison(
            source,
            measure(list(rows(pipeline, pipeline.rules.scorer, examples, source))),
            measure(
                [row for scorer, held in fitted.held_out for row in rows(pipeline, scorer, held, source)]
            ),
        )
        for source in sources
    ]


def rows(
    pipeline: Pipeline, scorer: Scorer, examples: Sequence[Example], source: RewriteSource
) -> Iterator[Row]:
    trial = Pipeline(pipeline.settings, rules=replace(pipeline.rules, scorer=scorer))
    for each in examples:
        rewrite = (
            trial.recorded_rewrite(each.turn, each.context, each.rewrite) if source == "recorded" else OFF
        )
        yield row_of(each, trial.decide(each.turn, each.thread, rewrite).verdict, trial)
