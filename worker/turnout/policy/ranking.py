"""Ranks a turn's readings: the scorer's probabilities, within what the guards allow."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from turnout.domain.kinds import READINGS, WORK_TYPES, Guard, Reading
from turnout.domain.thread import ContextTurn
from turnout.domain.verdict import Alternative
from turnout.policy.gate import GATED_ACTS, pooled
from turnout.policy.guards import Limits, apply_guards
from turnout.policy.rules import Rules
from turnout.policy.work_items import Outline, WorkItem, find_work_items, outline_of
from turnout.reading.features import features
from turnout.reading.grammar.clauses import Parse
from turnout.reading.opinion import blend, is_unsure
from turnout.reading.scorer import Score, variant_of

_ALTERNATIVES = 3
_TERSE_WORDS = 20
"""In a longer turn, the first piece is too often only a preliminary: "read the notes, then ..."."""
_WORK = len(WORK_TYPES)


class Ranking(NamedTuple):
    parse: Parse
    best: Alternative
    others: tuple[Alternative, ...]
    pooled: float
    """What the gate compares with `min_confidence`."""
    allowed: frozenset[Reading]
    guards: tuple[Guard, ...]
    score: Score
    outline: Outline
    pieces: list[WorkItem]

    def passes(self, rules: Rules) -> bool:
        if self.best.act == "unclear":
            return False
        return self.best.act not in GATED_ACTS or self.pooled >= rules.min_confidence


def rank(parse: Parse, context: Sequence[ContextTurn], rules: Rules, *, must_answer: bool = False) -> Ranking:
    limits = apply_guards(parse, has_context=bool(context), must_answer=must_answer)
    score = score_turn(parse, context, rules)
    chances = score.probabilities
    if parse.second_opinion and is_unsure(chances):
        chances = blend(chances, parse.second_opinion)
    if parse.earlier and parse.raw.has("likewise") and not any(vote.decisive for vote in parse.raw.votes):
        chances = _like(chances, score_turn(Parse(parse.earlier, parse.prolog), (), rules).probabilities)
    if limits.fired:
        chances = _within(chances, limits)
    outline, pieces = outline_of(parse), []
    if len(outline.clauses) > 1 and len(limits.allowed) > 1 and max(chances[:_WORK]) > max(chances[_WORK:]):
        pieces = find_work_items(outline, chances[:_WORK], rules.scorer, parse.prolog)
        if pieces:
            chances = _led_by_one(chances, pieces, is_terse=len(parse.raw.words) <= _TERSE_WORDS)
    order = sorted(range(len(READINGS)), key=chances.__getitem__, reverse=True)
    if limits.fired:
        order.sort(key=lambda at: READINGS[at] not in limits.allowed)
    best, *others = [Alternative(*READINGS[at], round(chances[at], 3)) for at in order[: _ALTERNATIVES + 1]]
    gate = pooled(best, others, rules.workflows)
    return Ranking(parse, best, tuple(others), gate, limits.allowed, limits.fired, score, outline, pieces)


def wants_second_opinion(parse: Parse, context: Sequence[ContextTurn], rules: Rules) -> bool:
    limits = apply_guards(parse, has_context=bool(context), must_answer=False)
    return len(limits.allowed) > 1 and is_unsure(score_turn(parse, context, rules).probabilities)


def score_turn(parse: Parse, context: Sequence[ContextTurn], rules: Rules) -> Score:
    variant = variant_of(prolog=parse.prolog, rewritten=parse.rewrite is not None)
    return rules.scorer.score(features(parse, context), variant)


def _like(own: list[float], earlier: list[float]) -> list[float]:
    """A turn such as "same for the footer" asks for whatever work the earlier turn asked for."""
    leaning = 1 - own[READINGS.index(Reading("question"))]
    inherited = [leaning * chance for chance in earlier[:_WORK]]
    kept = 1 - sum(inherited)
    return [kept * now + then for now, then in zip_longest(own, inherited, fillvalue=0.0)]


def _led_by_one(chances: list[float], pieces: list[WorkItem], *, is_terse: bool) -> list[float]:
    """The pieces of a compound are not rivals: one leads, and gains what went to the others."""
    places = [WORK_TYPES.index(piece.work_type) for piece in pieces]
    main = places[0] if is_terse else max(places, key=chances.__getitem__)
    leader, rivals = pieces[places.index(main)], set(places) - {main}
    led = list(chances)
    for at in rivals:
        gained = chances[at] * leader.chance**2
        led[main] += gained
        led[at] -= gained
    return led


def _within(probabilities: list[float], limits: Limits) -> list[float]:
    """Give the probability of barred readings to those that remain.

    Where a guard leaves one reading, the scorer's figure stands: a guard settles the route, not the truth.
    """
    if "blank" in limits.fired:
        return [float(reading in limits.allowed) for reading in READINGS]
    if len(limits.allowed) == 1:
        return probabilities
    kept = [
        chance * (reading in limits.allowed) for chance, reading in zip(probabilities, READINGS, strict=True)
    ]
    barred = 1 - sum(kept)
    heir = Reading("remark" if {"only_forbidden", "refusal"} & {*limits.fired} else "unclear")
    kept[READINGS.index(heir)] += max(barred, 0.0)
    return kept
