"""How the optional encoder's second opinion bears on the scorer's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from turnout.domain.kinds import READINGS

Opinion = Mapping[str, float]
"""A probability for each reading, by its name. One that is left out has none."""

# All three were chosen on requesters that neither model had been fitted on.
_SURE = 0.85
_SCORERS_SAY = 0.6
_ENCODERS_SAY = 0.4

_LEAST = 1e-4
_NAMES = tuple(map(str, READINGS))


def is_unsure(chances: Sequence[float]) -> bool:
    return max(chances) < _SURE


def chances_of(opinion: Opinion) -> list[float]:
    """In the order of READINGS."""
    return [min(max(opinion.get(name, 0.0), 0.0), 1.0) for name in _NAMES]


def blend(chances: Sequence[float], opinion: Opinion) -> list[float]:
    """A weighted geometric mean, so that a reading needs some support from both."""
    odds = [
        own**_SCORERS_SAY * (other + _LEAST) ** _ENCODERS_SAY
        for own, other in zip(chances, chances_of(opinion), strict=True)
    ]
    total = sum(odds)
    return [each / total for each in odds]
