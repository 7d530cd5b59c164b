"""Every reader's opinion of one turn, and what they come to together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from turnout.domain.kinds import READINGS
from turnout.domain.opinions import EncoderOpinion, Opinion
from turnout.domain.thread import ContextTurn
from turnout.reading.blend import Calibration, Chances, blend, chances_of, with_adaptation, with_own_types
from turnout.reading.features import features
from turnout.reading.grammar.clauses import Parse
from turnout.reading.scorer import Scorer, variant_of


class Opinions(NamedTuple):
    of_turn: list[float]
    """The scorer's, in the order of READINGS, with no sight of the rewrite."""
    with_rewrite: list[float] | None = None
    encoder: Opinion | None = None
    details: EncoderOpinion | None = None

    def blended(self, calibration: Calibration, *, use_rewrite: bool = True) -> Chances:
        scored = self.with_rewrite if use_rewrite and self.with_rewrite else self.of_turn
        details = self.details
        if self.encoder is None or details is None:
            return dict(zip(READINGS, scored, strict=True))
        readers, weights = [scored, chances_of(self.encoder)], calibration.by_exit[details.layers]
        if use_rewrite and details.of_rewrite:
            readers, weights = [*readers, chances_of(details.of_rewrite)], calibration.with_rewrite
        chances = dict(zip(READINGS, blend(readers, weights), strict=True))
        if details.own_types:
            chances = with_own_types(chances, details.own_types)
        return with_adaptation(chances, details.adaptation) if details.adaptation else chances


def scorer_opinions(parse: Parse, context: Sequence[ContextTurn], scorer: Scorer) -> Opinions:
    def score(read: Parse) -> list[float]:
        variant = variant_of(prolog=read.prolog, rewritten=read.rewrite is not None)
        return scorer.score(features(read, context), variant)

    if parse.rewrite is None:
        return Opinions(score(parse))
    return Opinions(score(replace(parse, rewrite=None)), score(parse))
