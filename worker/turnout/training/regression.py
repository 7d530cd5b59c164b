"""The numerical side of fitting: softmax regression where several readings of a turn may be right."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import softmax

Floats = NDArray[np.floating]

_ITERATIONS = 120
_TINY = 1e-12


def fit_weights(
    features: csr_matrix, targets: Floats, counts: Floats, prior: Floats, penalties: Floats
) -> Floats:
    """Weights near `prior` under which each row's `targets`, a distribution over the readings, are likely."""
    used = np.unique(features.indices)
    penalty = penalties[used, None].astype(np.float32)
    if not len(used):
        return prior
    start = (features @ prior).astype(np.float32)
    matrix = features[:, used].astype(np.float32)
    transposed = matrix.T.tocsr()
    wanted = (targets * counts[:, None]).astype(np.float32)
    each = counts[:, None].astype(np.float32)
    # Dividing by each feature's curvature makes the optimizer need a third of the steps.
    scale = (1 / np.sqrt(penalty + 0.05 * (transposed.multiply(transposed) @ each))).astype(np.float32)

    def loss(flat: Floats) -> tuple[float, Floats]:
        change = flat.reshape(len(used), -1).astype(np.float32) * scale
        chances = softmax(start + matrix @ change, axis=1)
        misfit = -(wanted * np.log(chances + _TINY)).sum(dtype=float)
        value = misfit + (penalty * change**2).sum(dtype=float) / 2
        gradient = (transposed @ (chances * each - wanted) + penalty * change) * scale
        return float(value), gradient.ravel().astype(float)

    options = {"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-5}
    found = minimize(loss, np.zeros(len(used) * prior.shape[1]), jac=True, method="L-BFGS-B", options=options)
    weights = prior.copy()
    weights[used] += found.x.reshape(len(used), -1) * scale
    return weights


def fit_calibration(sums: Floats, unknown: Floats, right: NDArray[np.bool_]) -> tuple[float, float]:
    """The inverse temperature and unknown discount that calibrate the best reading's probability."""
    rows, best = np.arange(len(sums)), sums.argmax(axis=1)
    was_right = right[rows, best]

    def loss(values: Floats) -> float:
        confidence = softmax(sums * (values[0] * (1 - values[1] * unknown))[:, None], axis=1)[rows, best]
        return float(-np.log(np.where(was_right, confidence, 1 - confidence) + _TINY).mean())

    found = minimize(loss, [1.0, 0.2], bounds=[(0.3, 3.0), (0.0, 0.9)], method="L-BFGS-B")
    return round(float(found.x[0]), 3), round(float(found.x[1]), 3)
