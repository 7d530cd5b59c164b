"""What a model should learn from each labelled turn, and how much that turn counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from turnout.domain.kinds import READINGS, Reading
from turnout.evaluation.labelled import Example, Label

_MODEL_WRITTEN_COUNTS = 0.5
_QUESTION_COUNTS = 4.0
"""Work that starts on a question is the common wrong dispatch, so doubt should fall toward answering."""


def target_of(label: Label) -> list[float]:
    """A distribution over READINGS, in which the main work type counts twice what another does."""
    right = [Reading(label.act, work_type) for work_type in label.work_types or (None,)]
    return [((reading in right) + (reading == right[0])) / (len(right) + 1) for reading in READINGS]


def counts_of(examples: Sequence[Example]) -> list[float]:
    """A turn that one person types again and again is one habit, not many pieces of evidence."""
    repeats = Counter((each.requester, each.turn.text) for each in examples)
    return [_count(each) / repeats[each.requester, each.turn.text] for each in examples]


def _count(example: Example) -> float:
    if not example.is_real:
        return _MODEL_WRITTEN_COUNTS
    return _QUESTION_COUNTS if example.label.act == "question" else 1.0
