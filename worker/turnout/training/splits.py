"""Divides labelled turns by person, since a model that has met someone flatters itself on them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from zlib import crc32

from turnout.evaluation.labelled import Example

_HELD_SHARE = 0.08
_MAX_TURNS_OF_ONE = 100
"""Many people who wrote little say more about strangers than a few who wrote much."""


def hold_out(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """The turns to fit on, and those of people who are kept back to calibrate on."""
    turns = Counter(each.requester for each in examples if each.is_real)
    light = sorted(
        (who for who in turns if turns[who] <= _MAX_TURNS_OF_ONE), key=lambda who: crc32(who.encode())
    )
    totals = accumulate(turns[who] for who in light)
    held = {who for who, total in zip(light, totals, strict=True) if total <= _HELD_SHARE * turns.total()}
    return (
        [each for each in examples if each.requester not in held],
        [each for each in examples if each.requester in held],
    )


def split_by_person(examples: Sequence[Example], count: int) -> list[list[Example]]:
    """Folds of like size that share no requester. Model-written turns are held out only if all are."""
    by_requester = defaultdict(list)
    for each in [each for each in examples if each.is_real] or examples:
        by_requester[each.requester].append(each)
    folds: list[list[Example]] = [[] for _ in range(min(count, len(by_requester)))]
    if len(folds) < 2:
        return []
    for turns in sorted(by_requester.values(), key=len, reverse=True):
        min(folds, key=len).extend(turns)
    return folds
