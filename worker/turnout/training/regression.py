"""The numerical side of fitting: softmax regression where several readings of a turn may be right."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import softmax

Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]

_BATCH_ROWS = 256
_EPOCHS = 5
_MIN_STEPS = 150
_LEARNING_RATE = 0.3
_TINY = 1e-12


def fit_weights(
    features: csr_matrix, targets: Floats, counts: Floats, prior: Floats, penalties: Floats
) -> Floats:
    """Weights near `prior` under which each row's `targets`, a distribution over the readings, are likely.

    AdaGrad, on the columns that each batch uses. It needs a tenth of the passes that L-BFGS does.
    """
    chance = np.random.default_rng(0)
    parts = np.array_split(chance.permutation(len(targets)), -(-len(targets) // _BATCH_ROWS))
    batches = [_Batch.of(features[rows], targets[rows], counts[rows], prior) for rows in parts]
    # Each batch that uses a column bears an equal share of its penalty.
    uses = np.bincount(np.concatenate([each.columns for each in batches]), minlength=len(prior))
    shares = (penalties / uses.clip(1)).astype(np.float32)[:, None]
    change = np.zeros(prior.shape, np.float32)
    squares = np.square(_LEARNING_RATE * 2 * penalties).astype(np.float32)[:, None]
    epochs = max(_EPOCHS, _MIN_STEPS // len(batches))
    for epoch in range(epochs):
        rate = _LEARNING_RATE * min(1.0, 2 * (epochs - epoch) / epochs)
        for at in chance.permutation(len(batches)):
            columns, matrix, start, wanted, each = batches[at]
            own = change[columns]
            gradient = (
                matrix.T @ (softmax(start + matrix @ own, axis=1) * each - wanted) + shares[columns] * own
            )
            squares[columns] = summed = (
                squares[columns] + np.einsum("ij,ij->i", gradient, gradient)[:, None] / 4
            )
            change[columns] = own - gradient * (rate / np.sqrt(summed))
    return prior + change


class _Batch(NamedTuple):
    columns: NDArray[np.intp]
    matrix: csr_matrix
    """With only those columns."""
    start: Floats
    wanted: Floats
    counts: Floats

    @classmethod
    def of(cls, rows: csr_matrix, targets: Floats, counts: Floats, prior: Floats) -> _Batch:
        is_used = np.bincount(rows.indices, minlength=rows.shape[1]) > 0
        columns, places = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
        matrix = csr_matrix(
            (rows.data, places[rows.indices], rows.indptr), (rows.shape[0], len(columns)), np.float32
        )
        each = counts[:, None].astype(np.float32)
        return cls(
            columns, matrix, (rows @ prior).astype(np.float32), targets.astype(np.float32) * each, each
        )


def fit_calibration(sums: Floats, unknown: Floats, right: Mask) -> tuple[float, float]:
    """The inverse temperature and unknown discount that calibrate the best reading's probability."""
    rows, best = np.arange(len(sums)), sums.argmax(axis=1)
    was_right = right[rows, best]

    def loss(values: Floats) -> float:
        confidence = softmax(sums * (values[0] * (1 - values[1] * unknown))[:, None], axis=1)[rows, best]
        return float(-np.log(np.where(was_right, confidence, 1 - confidence) + _TINY).mean())

    found = minimize(loss, [1.0, 0.2], bounds=[(0.3, 3.0), (0.0, 0.9)], method="L-BFGS-B")
    return round(float(found.x[0]), 3), round(float(found.x[1]), 3)
