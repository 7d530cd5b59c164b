"""Ranks a turn's readings: the readers' probabilities, within what the guards and settings allow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from turnout.domain.kinds import READINGS, WORK_TYPES, Reading
from turnout.domain.thread import ContextTurn
from turnout.domain.verdict import Alternative
from turnout.policy.guards import Limits, limits_of_text
from turnout.policy.read_turn import ReadTurn
from turnout.policy.rules import Rules
from turnout.policy.work_items import Outline, WorkItem, find_work_items, outline_of
from turnout.reading.blend import Chances, by_act, normalized, with_model
from turnout.reading.grammar.clauses import Parse
from turnout.reading.opinions import scorer_opinions

_TERSE_WORDS = 20
"""In a longer turn, the first piece is too often only a preliminary: "read the notes, then ..."."""
_BUILT_IN_REQUESTS = READINGS[: len(WORK_TYPES)]
_WORTH_REPORTING = 0.05
_OF_CONSENT = ("refusal", "not_asked", "factual_answer")


class Ranking(NamedTuple):
    parse: Parse
    chances: Chances
    """The likeliest first."""
    acts: dict[str, float]
    limits: Limits
    outline: Outline
    work_items: list[WorkItem]

    def best(self, act: str | None = None) -> Alternative:
        """The likeliest reading, or the likeliest of one act."""
        reading = next(each for each in self.chances if act in (None, each.act))
        return self.alternative(reading)

    def alternative(self, reading: Reading) -> Alternative:
        return Alternative(*reading, round(min(self.chances.get(reading, 0.0), 1.0), 3))


def rank(read: ReadTurn, limits: Limits, rules: Rules) -> Ranking:
    parse, chances = read.parse, read.opinions.blended(rules.calibration)
    if read.rewrite.opinion and read.rewrite.opinion.act:
        chances = with_model(chances, read.rewrite.opinion, rules.opinion_reliability)
    if parse.earlier and parse.raw.has("likewise") and not any(vote.decisive for vote in parse.raw.votes):
        chances = _like(chances, _scored(Parse(parse.earlier, parse.prolog), (), rules))
    return _ranked(parse, chances, limits, rules)


def rank_text(parse: Parse, context: Sequence[ContextTurn], rules: Rules) -> Ranking:
    """By the scorer alone, for text that is no turn of its own, such as a request with its answers."""
    return _ranked(parse, _scored(parse, context, rules), limits_of_text(parse.raw), rules)


def _scored(parse: Parse, context: Sequence[ContextTurn], rules: Rules) -> Chances:
    return scorer_opinions(parse, context, rules.scorer).blended(rules.calibration)


def _ranked(parse: Parse, chances: Chances, limits: Limits, rules: Rules) -> Ranking:
    in_use = rules.workflows.of_work_type
    if any(reading.work_type and reading.work_type not in in_use for reading in chances):
        chances = _without_unused(chances, rules)
    if limits.fired:
        chances, limits = _within(chances, limits)
    acts, outline, items = by_act(chances), outline_of(parse), []
    if len(outline.clauses) > 1 and not limits.only and acts["request"] == max(acts.values()):
        whole = [chances.get(reading, 0.0) for reading in _BUILT_IN_REQUESTS]
        is_built_in = max(whole) == max(chance for reading, chance in chances.items() if reading.work_type)
        items = find_work_items(outline, whole, rules.scorer, parse.prolog) if is_built_in else []
        if items:
            chances = _led_by_one(chances, items, is_terse=len(parse.raw.words) <= _TERSE_WORDS)
    order = sorted(chances, key=chances.__getitem__, reverse=True)
    if limits.fired:
        order.sort(key=lambda reading: not limits.allows(reading))
    return Ranking(parse, {reading: chances[reading] for reading in order}, acts, limits, outline, items)


def _like(own: Chances, earlier: Chances) -> Chances:
    """A turn such as "same for the footer" asks for whatever work the earlier turn asked for."""
    leaning = 1 - own[Reading("question")]
    inherited = {reading: leaning * earlier[reading] for reading in _BUILT_IN_REQUESTS}
    kept = 1 - sum(inherited.values())
    return {reading: kept * chance + inherited.get(reading, 0.0) for reading, chance in own.items()}


def _without_unused(chances: Chances, rules: Rules) -> Chances:
    """A request of a type that is switched off is still a request, of the next likeliest type."""
    requests = sum(chance for reading, chance in chances.items() if reading.work_type)
    in_use = [Reading("request", work_type) for work_type in rules.workflows.of_work_type]
    shares = normalized({reading: chances.get(reading, 0.0) + 1e-9 for reading in in_use})
    others = {reading: chance for reading, chance in chances.items() if not reading.work_type}
    return {reading: requests * share for reading, share in shares.items()} | others


def _led_by_one(chances: Chances, items: list[WorkItem], *, is_terse: bool) -> Chances:
    """The work items of a compound are not rivals: one leads, and gains what went to the others."""
    readings = [Reading("request", item.work_type) for item in items]
    main = readings[0] if is_terse else max(readings, key=chances.__getitem__)
    leader, led = items[readings.index(main)], dict(chances)
    for rival in dict.fromkeys(each for each in readings if each != main):
        gained = chances[rival] * leader.chance**2
        led[main] += gained
        led[rival] -= gained
    return led


def _within(chances: Chances, limits: Limits) -> tuple[Chances, Limits]:
    """Gives the probability of barred readings to those that remain.

    Where a rule leaves one reading of the words, the readers' figure stands: it settles only the route.
    """
    if limits.only:
        is_of_words = limits.fired[0] in ("stop_order", "restated_stop", "strict_question")
        return (chances if is_of_words else dict.fromkeys(chances, 0.0) | {limits.only: 1.0}), limits
    kept = {reading: chance * limits.allows(reading) for reading, chance in chances.items()}
    barred = max(1 - sum(kept.values()), 0.0)
    kept[limits.heir] += barred
    if barred < _WORTH_REPORTING:
        # Most turns are no go-ahead anyway, and saying why they could not be one would mislead.
        limits = limits._replace(fired=tuple(it for it in limits.fired if it not in _OF_CONSENT))
    return kept, limits
