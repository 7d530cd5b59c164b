"""Turns labelled turns into what the encoder is trained on."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from turnout.domain.kinds import ACTS, FLAGS, WORK_TYPES, Flag
from turnout.evaluation.labelled import Example
from turnout.reading.encoder_input import Situation, encoder_text, situation_of
from turnout.text.clip import clip
from turnout.text.own_words import own_words
from turnout.text.segments import segment

UNKNOWN = -1.0

_TYPICAL_TURNS = 120
"""A person with more turns than this counts for less with each, so that the model fits strangers."""
_MODEL_WRITTEN_RATE = 0.5
_SAFETY_RATE = 1.0
_REWRITE_RATE = 0.25
_MAY_HALT = re.compile(r"\b(?:stop|wait|hold on|cancel|abort)\b|停|等一下|等等|стоп", re.IGNORECASE)
_MAY_REFUSE = re.compile(
    r"\b(?:no\w{0,2}|nah|n[aã]o|nein|nicht|pas|later|myself|leave|skip|не\w?)\b|n'?t\b|[不别没]|ない|いい[えや]|아니|않",
    re.IGNORECASE,
)


class Row(NamedTuple):
    text: str
    situation: Situation
    act: int
    work: list[float]
    """A distribution over the work types; zeros unless the turn is a request."""
    flags: list[float]
    rate: float
    """The share of epochs that it is in."""


def rows_of(examples: Sequence[Example]) -> Iterator[Row]:
    """A row for each turn, and one for its rewrite, which the encoder also reads where there is one."""
    repeats = Counter((each.requester, each.turn.text) for each in examples)
    turns = Counter(requester for requester, _ in repeats)
    for each in examples:
        label = each.label
        votes = [(kind in label.work_types) + 2 * (label.work_types[:1] == (kind,)) for kind in WORK_TYPES]
        rate = _rate(each, turns[each.requester]) / repeats[each.requester, each.turn.text]
        row = Row(
            _text(each.turn.text),
            situation_of(each.context),
            ACTS.index(label.act),
            [vote / max(sum(votes), 1) for vote in votes],
            [_flag(each, flag) for flag in FLAGS],
            rate,
        )
        yield row
        if each.rewrite and each.is_real:
            yield row._replace(
                text=_text(each.rewrite), situation=Situation.UNKNOWN, rate=rate * _REWRITE_RATE
            )


def epoch_of(rows: Sequence[Row], epoch: int) -> list[int]:
    """Which rows an epoch has. Each row comes round at even intervals, from a start of its own."""
    starts = random.Random(0)
    return [at for at, row in enumerate(rows) if (starts.random() + epoch * row.rate) % 1 < row.rate]


def _text(text: str) -> str:
    return encoder_text(segment(own_words(clip(text)).text))


def _rate(example: Example, turns_of_requester: int) -> float:
    if example.is_real:
        is_common = example.label.act == "request"
        return min(1.0, sqrt(_TYPICAL_TURNS / turns_of_requester) * (1 if is_common else 1.5))
    return _SAFETY_RATE if example.label.flags else _MODEL_WRITTEN_RATE


def _flag(example: Example, flag: Flag) -> float:
    """Most labels have no flags, so each is taken from the act where the act settles it."""
    label = example.label
    if flag in label.flags:
        return float(label.flags[flag])
    if flag == "stops":
        may_halt = label.act == "request" and _MAY_HALT.search(example.turn.text[:40])
        return UNKNOWN if may_halt else float(label.act == "stop")
    if flag == "withholds":
        is_stated = label.flags and label.act != "stop"
        may_refuse = label.act == "stop" or (label.act == "remark" and _MAY_REFUSE.search(example.turn.text))
        return UNKNOWN if may_refuse and not is_stated else 0.0
    return UNKNOWN if label.act == "unclear" else 0.0
