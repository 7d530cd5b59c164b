"""Fits how much each reader counts in the blend, on people whom no reader has met."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from turnout.domain.kinds import ACTS, WORK_TYPES, Act
from turnout.evaluation.labelled import Label
from turnout.reading.blend import Weights, log_factors
from turnout.training.regression import Floats

_BIAS_PENALTY = 4.0
"""The rarer acts have a handful of turns each."""


def fit_blend(
    opinions: Sequence[Sequence[Sequence[float]]], labels: Sequence[Label], mix: Counter[Act]
) -> Weights:
    """`opinions` has, for each turn, each reader's chances. Turns are weighted to the acts' `mix`."""
    factors = [[log_factors(chances) for chances in turn] for turn in opinions]
    acts, work = (np.array([[reader[part] for reader in turn] for turn in factors]) for part in (0, 1))
    readers = acts.shape[1]
    right_act = np.array([[act == label.act for act in ACTS] for label in labels])
    right_work = np.array([[kind in label.work_types for kind in WORK_TYPES] for label in labels])
    shares = np.array([mix[act] / mix.total() for act in ACTS])
    counts = right_act * shares / right_act.mean(axis=0).clip(1e-9)
    is_request = right_work.any(axis=1)

    def act_loss(values: Floats) -> float:
        logs = log_softmax(values[:readers] @ acts + values[readers:], axis=1)
        return float(_BIAS_PENALTY * np.square(values[readers:]).sum() - (logs * counts).sum())

    def work_loss(values: Floats) -> float:
        """Of the best type being among the right ones, which is what `confidence` states."""
        logs = log_softmax(values @ work[is_request], axis=1)
        return float(-logsumexp(logs, axis=1, b=right_work[is_request]).sum())

    start = [1 / readers] * readers
    for_acts = minimize(
        act_loss, start + [0.0] * len(ACTS), bounds=[(0, 2)] * readers + [(-3, 3)] * len(ACTS)
    ).x
    for_work = minimize(work_loss, start, bounds=[(0, 2)] * readers).x
    return Weights(*(each.round(3).tolist() for each in (for_acts[:readers], for_acts[readers:], for_work)))
