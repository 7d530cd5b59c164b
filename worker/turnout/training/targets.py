"""What a model should learn from each labelled turn, and how much that turn counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from turnout.domain.kinds import READINGS, Reading
from turnout.evaluation.labelled import Example, Label

_MODEL_WRITTEN_COUNTS = 0.4


def target_of(label: Label, readings: Sequence[Reading] = READINGS) -> list[float]:
    """A distribution, in which the main work type counts twice what another does. Zeros if none is listed."""
    right = [each for each in label.readings if each in readings]
    return [(reading in right) * (1 + (reading in right[:1])) / (len(right) + 1) for reading in readings]


def counts_of(examples: Sequence[Example]) -> list[float]:
    """A turn that one person types again and again is one habit, not many pieces of evidence."""
    repeats = Counter((each.requester, each.turn.text) for each in examples)
    return [
        (1.0 if each.is_real else _MODEL_WRITTEN_COUNTS) / repeats[each.requester, each.turn.text]
        for each in examples
    ]
