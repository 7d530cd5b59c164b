"""A team's work types, each learned from a few examples as a direction among the encoder's vectors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from turnout.reading.encoder import Vector

_SHRINKAGE = 1.0
_THRESHOLD = 3.1
"""In standard deviations of ordinary requests."""
_SLOPE = 5.0


class Background(NamedTuple):
    """How the vectors of ordinary requests are spread."""

    mean: Vector
    axes: Vector
    """The principal ones, a row each."""
    variances: Vector


class ExampleHeads(NamedTuple):
    names: tuple[str, ...]
    weights: Vector
    """A column for each type."""
    biases: Vector

    def shares(self, vectors: Vector) -> Vector:
        """The probability of each type. What is left over is that of none."""
        odds = np.exp((vectors @ self.weights + self.biases).clip(-30, 30))
        shares: Vector = odds / (1 + odds.sum(axis=-1, keepdims=True))
        return shares


def fit_heads(vectors: Mapping[str, Vector], background: Background) -> ExampleHeads:
    """Linear discriminants against ordinary requests, which need no counter-examples and no iteration."""
    mean, axes, variances = background
    offsets = np.stack([each.mean(axis=0) - mean for each in vectors.values()]) @ axes.T
    directions = offsets / (variances + _SHRINKAGE * variances.mean())
    directions /= np.sqrt(np.square(directions) @ variances)[:, None]
    weights = (_SLOPE * axes.T @ directions.T).astype(np.float32)
    return ExampleHeads(tuple(vectors), weights, -(mean @ weights) - np.float32(_SLOPE * _THRESHOLD))
