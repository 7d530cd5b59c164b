"""Fits a candidate model to labelled turns: the scorer and, on top of the model in use, an adapter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from turnout.engine.pipeline import Pipeline
from turnout.evaluation.labelled import Example
from turnout.reading.encoder import shipped_encoder
from turnout.reading.scorer import Scorer
from turnout.training.adapter import encode, fit_adapter
from turnout.training.fit import Fitted, fit, sample
from turnout.training.teacher import teacher_example, unlabelled_texts


def fit_candidate(
    examples: Sequence[Example],
    pipeline: Pipeline,
    folds: int,
    *,
    from_scratch: bool = False,
    teacher: bool = False,
    advance: Callable[[], None] = lambda: None,
) -> Fitted:
    """`advance` is called for each turn, for each fold, and once more."""
    without_prolog = pipeline.settings.model_copy(update={"prolog": "off"})
    pipelines = [pipeline, Pipeline(without_prolog, rules=pipeline.rules)]
    adapts = pipeline.settings.encoder and not from_scratch
    samples, encoded = [], []
    for example in examples:
        samples.append(sample(example, pipelines))
        if adapts:
            encoded.append(encode(example, pipeline))
        advance()
    texts = unlabelled_texts(examples) if teacher else []
    taught = [teacher_example(text, shipped_encoder(), pipelines) for text in texts]
    fitted = fit(samples, None if from_scratch else pipeline.rules.scorer, folds, advance, taught)

    def adapted(scorer: Scorer, held: Sequence[Example] = ()) -> Scorer:
        if not adapts:
            return scorer if from_scratch else replace(scorer, adapter=pipeline.rules.scorer.adapter)
        absent = {each.requester for each in held}
        rows = [each for each in encoded if each.example.requester not in absent]
        return replace(scorer, adapter=fit_adapter(rows, pipeline))

    return Fitted(adapted(fitted.scorer), [(adapted(scorer, held), held) for scorer, held in fitted.held_out])
