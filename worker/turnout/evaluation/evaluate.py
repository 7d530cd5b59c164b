"""Decides labelled turns through the one driver, and sums up how it went."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from turnout.domain.turn import OFF, Rewrite
from turnout.domain.verdict import Verdict, Versions, reading_of
from turnout.engine.pipeline import Pipeline
from turnout.evaluation import measures
from turnout.evaluation.labelled import Example
from turnout.evaluation.languages import language_of
from turnout.evaluation.measures import Bin, ClassScore, Confusion, CurvePoint, Measures, Row
from turnout.models.ledger import Totals
from turnout.policy.gate import gate_confidence
from turnout.text.clip import shorten

RewriteSource = Literal["none", "recorded", "provider"]

_SHOWN_CHARS = 300


@dataclass(frozen=True, slots=True)
class Mistake:
    place: str
    text: str
    rewrite: str | None
    label: str
    reading: str
    confidence: float
    route: str
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Its fields are those of `turnout eval --json`."""

    measures: Measures
    grammar_hit_rate: float | None
    min_confidence: float
    prolog: bool
    rewrites: RewriteSource
    normalizations: dict[str, int]
    spending: Totals | None
    versions: Versions
    by_class: list[ClassScore]
    confusions: list[Confusion]
    worst_errors: list[Mistake]
    calibration: list[Bin]
    risk_coverage: list[CurvePoint]
    by_language: dict[str, Measures]
    without_model: Measures | None
    """The same turns with no rewrites, where they had any."""


def recorded_rewrites(pipeline: Pipeline, examples: Sequence[Example]) -> Iterator[Rewrite]:
    return (pipeline.recorded_rewrite(each.turn, each.context, each.rewrite) for each in examples)


async def ask_for_rewrites(
    pipeline: Pipeline, examples: Sequence[Example], advance: Callable[[], None]
) -> list[Rewrite]:
    rewrites, waiting = [OFF] * len(examples), enumerate(examples)

    async def work() -> None:
        for index, example in waiting:
            rewrites[index] = await pipeline.rewrite(example.turn, example.context)
            advance()

    try:
        await asyncio.gather(*(work() for _ in range(pipeline.settings.model_concurrency)))
    finally:
        await pipeline.aclose()
    return rewrites


def row_of(example: Example, verdict: Verdict, pipeline: Pipeline) -> Row:
    confidence = gate_confidence(verdict, pipeline.rules.workflows) if verdict.act == "request" else None
    # A request that was held though it is above min_confidence would be held at any threshold.
    is_held_anyway = verdict.route != "dispatch" and (confidence or 0) >= pipeline.rules.min_confidence
    return Row(
        label_act=example.label.act,
        label_work=example.label.work_types,
        reading=reading_of(verdict),
        confidence=verdict.confidence,
        gate_confidence=None if is_held_anyway else confidence,
        dispatched=verdict.route == "dispatch",
        work_types=verdict.evidence.work_types,
        route=verdict.route,
        route_confidence=verdict.route_confidence or 0.0,
        halts=verdict.interrupts,
        label_halts=example.label.act == "stop" or example.label.flags.get("stops", False),
        label_withholds=example.label.flags.get("withholds", False),
    )


def summarize(
    pipeline: Pipeline,
    examples: Sequence[Example],
    verdicts: Sequence[Verdict],
    rewrites: RewriteSource,
    errors: int,
) -> Evaluation:
    rows = [
        replace(row_of(example, verdict, pipeline), language=language_of(example))
        for example, verdict in zip(examples, verdicts, strict=True)
    ]
    alone = (row_of(each, pipeline.decide(each.turn, each.thread).verdict, pipeline) for each in examples)
    wrong = sorted(
        (at for at, row in enumerate(rows) if not row.is_right), key=lambda at: _harm(rows[at]), reverse=True
    )
    spending = pipeline.claude.ledger.totals() if pipeline.claude else ()
    return Evaluation(
        measures=measures.measure(rows),
        grammar_hit_rate=measures.share(verdict.evidence.grammar_hit for verdict in verdicts),
        min_confidence=pipeline.settings.min_confidence,
        prolog=pipeline.has_prolog,
        rewrites=rewrites,
        normalizations=dict(Counter(verdict.normalization for verdict in verdicts).most_common()),
        spending=next((row for row in spending if row.purpose == "normalize"), None),
        versions=verdicts[0].versions,
        by_class=measures.by_class(rows),
        confusions=measures.confusions(rows),
        worst_errors=[_mistake(examples[at], verdicts[at], rows[at]) for at in wrong[:errors]],
        calibration=measures.calibration(rows),
        risk_coverage=measures.risk_coverage(rows),
        by_language=measures.by_language(rows),
        without_model=None if rewrites == "none" else measures.measure(list(alone)),
    )


def _harm(row: Row) -> tuple[bool, bool, bool, float]:
    """A stop order that started work is worst, then any work nobody asked for, then the wrong work."""
    unasked = row.dispatched and row.label_act != "request"
    return unasked and row.label_act == "stop", unasked, row.dispatched, row.confidence


def _mistake(example: Example, verdict: Verdict, row: Row) -> Mistake:
    return Mistake(
        place=example.place,
        text=shorten(verdict.text, _SHOWN_CHARS),
        rewrite=verdict.normalized_text,
        label=str(example.label),
        reading=str(row.reading),
        confidence=verdict.confidence,
        route=verdict.route,
        reasons=verdict.reasons,
    )
