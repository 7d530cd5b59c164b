"""Joins the readers' opinions into one probability for each reading."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import exp, log
from typing import NamedTuple

from turnout.domain.kinds import ACTS, READINGS, WORK_TYPES, Reading, reading_named
from turnout.domain.opinions import Opinion
from turnout.domain.turn import ModelOpinion

Chances = dict[Reading, float]

_WORK = len(WORK_TYPES)
LEAST_CHANCE = 1e-4
_NAMES = tuple(map(str, READINGS))
_LIKELY_MISTAKES = 2
"""A model that is wrong chooses among a few readings that are near the truth, not among all."""
_MATCH_ODDS = 2.5
"""Examples are requests, so a turn that is like them is likelier to be one."""
_UNNAMED_WORK = ("remark", "unclear")


class Weights(NamedTuple):
    """Of a weighted geometric mean, with one weight for each reader. Fitted on people that none had met."""

    act: Sequence[float]
    bias: Sequence[float]
    """For each of ACTS."""
    work: Sequence[float]


class Calibration(NamedTuple):
    version: str
    by_exit: Mapping[int, Weights]
    """For the scorer and the encoder."""
    with_rewrite: Weights
    """For those, and the encoder's reading of the rewrite."""


def opinion_of(chances: Sequence[float]) -> Opinion:
    """Rounded as a verdict records it, so that a replay blends the very same numbers."""
    return {
        name: round(chance, 4) for name, chance in zip(_NAMES, chances, strict=True) if chance >= LEAST_CHANCE
    }


def chances_of(opinion: Opinion) -> list[float]:
    """In the order of READINGS."""
    return [opinion.get(name, 0.0) for name in _NAMES]


def log_factors(chances: Sequence[float]) -> tuple[list[float], list[float]]:
    """The log probability of each act, and of each work type if it is a request."""
    work = chances[:_WORK]
    request = sum(work)
    least = LEAST_CHANCE * max(request, 0.1)
    return [log(each + LEAST_CHANCE) for each in (request, *chances[_WORK:])], [
        log(each + least) for each in work
    ]


def blend(opinions: Sequence[Sequence[float]], weights: Weights) -> list[float]:
    """Acts and work types are blended apart, since a reader may be good at one and poor at the other."""
    acts, work = list(weights.bias), [0.0] * _WORK
    for chances, act_weight, work_weight in zip(opinions, weights.act, weights.work, strict=True):
        own_acts, own_work = log_factors(chances)
        acts = [total + act_weight * own for total, own in zip(acts, own_acts, strict=True)]
        work = [total + work_weight * own for total, own in zip(work, own_work, strict=True)]
    request, *others = _softmax(acts)
    return [*(request * each for each in _softmax(work)), *others]


def with_own_types(chances: Chances, shares: Opinion) -> Chances:
    """A team's type takes its share of the requests. It takes remarks too, such as "we have an outage"."""
    total = sum(shares.values())
    taken = min(total, 1.0)
    if not taken:
        return chances
    # Only a close match outweighs a reading that the turn asks for nothing.
    rates = {"request": taken, **dict.fromkeys(_UNNAMED_WORK, taken**4)}
    left = {reading: chance * (1 - rates.get(reading.act, 0.0)) for reading, chance in chances.items()}
    gained = 1 - sum(left.values())
    for work_type, share in shares.items():
        reading = Reading("request", work_type)
        left[reading] = left.get(reading, 0.0) + _MATCH_ODDS * gained * share / total
    return normalized(left)


def with_adaptation(chances: Chances, log_odds: Mapping[str, float]) -> Chances:
    """It can raise a team's own type that the examples gave no chance."""
    added = dict.fromkeys(chances, 0.0) | {reading_named(name): each for name, each in log_odds.items()}
    return normalized({it: (chances.get(it, 0.0) + LEAST_CHANCE) * exp(each) for it, each in added.items()})


def with_model(chances: Chances, opinion: ModelOpinion, reliability: float) -> Chances:
    """Bayes' rule, for a reader that is right as often as `reliability` says."""
    odds = max(1.0, _LIKELY_MISTAKES * reliability / (1 - reliability))
    requests = {reading: chance for reading, chance in chances.items() if reading.work_type}
    if (named := Reading("request", opinion.work_type)) in requests and (before := sum(requests.values())):
        requests[named] *= odds
        scale = before / sum(requests.values())
        chances = {**chances, **{reading: chance * scale for reading, chance in requests.items()}}
    return normalized({it: chance * (odds if it.act == opinion.act else 1) for it, chance in chances.items()})


def normalized(odds: Chances) -> Chances:
    total = sum(odds.values()) or 1.0
    return {reading: each / total for reading, each in odds.items()}


def by_act(chances: Chances) -> dict[str, float]:
    acts: dict[str, float] = dict.fromkeys(ACTS, 0.0)
    for reading, chance in chances.items():
        acts[reading.act] += chance
    return acts


def _softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    odds = [exp(each - top) for each in scores]
    total = sum(odds)
    return [each / total for each in odds]
