"""Adapts the encoder to a team's labels, with a linear model over its vectors. The encoder stays as it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from turnout.domain.kinds import READINGS, Reading
from turnout.engine.pipeline import Pipeline
from turnout.evaluation.labelled import Example
from turnout.reading.blend import LEAST_CHANCE
from turnout.reading.encoder import Vector, vector_of
from turnout.reading.encoder_input import situation_of
from turnout.reading.scorer import Adapter
from turnout.reading.team import adapter_features
from turnout.training.regression import Floats
from turnout.training.targets import counts_of, target_of

_PENALTY = 5.0


class Encoded(NamedTuple):
    example: Example
    features: Vector
    log_chances: list[float]
    """As the model in use has them."""


def readings_in_use(pipeline: Pipeline) -> list[Reading]:
    own = (Reading("request", work_type) for work_type in pipeline.rules.workflows.of_work_type)
    return list(dict.fromkeys([*READINGS, *own]))


def encode(example: Example, pipeline: Pipeline) -> Encoded:
    read = pipeline.read(example.turn, example.thread)
    exits = pipeline.reader.exits(read.parse.raw, situation_of(example.context))
    chances = read.opinions.blended(pipeline.rules.calibration)
    logs = np.log(
        [chances.get(reading, 0.0) + LEAST_CHANCE for reading in readings_in_use(pipeline)]
    ).tolist()
    return Encoded(example, adapter_features(vector_of(exits)), logs)


def fit_adapter(rows: Sequence[Encoded], pipeline: Pipeline) -> Adapter:
    """Weights that stay near those of the adapter in use, or near zero, so that nothing else is forgotten."""
    readings = readings_in_use(pipeline)
    features, start = (
        np.stack([each.features for each in rows]),
        np.array([each.log_chances for each in rows]),
    )
    # Centred, or what all vectors share would let a few labels shift every turn's reading.
    mean = features.mean(axis=0)
    features = features - mean
    counts = np.array(counts_of([each.example for each in rows]))[:, None]
    wanted = np.array([target_of(each.example.label, readings) for each in rows]) * counts
    shape = (features.shape[1], len(readings))

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(start + features @ flat.reshape(shape), axis=1)
        gradient = features.T @ (np.exp(logs) * wanted.sum(axis=1, keepdims=True) - wanted)
        return float(_PENALTY * (flat @ flat) / 2 - (wanted * logs).sum()), gradient.ravel() + _PENALTY * flat

    weights = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x.reshape(shape)
    weights[-1] = -mean @ weights
    names, version = tuple(map(str, readings)), pipeline.rules.calibration.version
    if (before := pipeline.rules.scorer.adapter) and before.encoder == version:
        for name, column in zip(before.readings, before.weights.T, strict=True):
            if name in names:
                weights[:, names.index(name)] += column
    return Adapter(version, names, weights.astype(np.float32))
