"""Asks each reader for its opinion of a turn: the scorer always, and the encoder as far as it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from cachetools import LRUCache

from turnout.domain.opinions import EncoderOpinion, Opinion
from turnout.domain.thread import ContextTurn
from turnout.reading.blend import Calibration, blend, opinion_of
from turnout.reading.early_exit import exit_settles, scorer_settles
from turnout.reading.encoder import EXITS, Encoder, Exit, vector_of
from turnout.reading.encoder_input import Situation, encoder_text, situation_of
from turnout.reading.grammar.clauses import RULED_OUT, Parse, TextParse
from turnout.reading.opinions import Opinions, scorer_opinions
from turnout.reading.scorer import Scorer
from turnout.reading.team import TeamModel
from turnout.text.segments import Segment

Recorded = tuple[Opinion, EncoderOpinion]

_RECENT_TEXTS = 256


class Reader:
    def __init__(
        self, scorer: Scorer, encoder: Encoder | None, calibration: Calibration, team: TeamModel | None = None
    ) -> None:
        self._scorer = scorer
        self._encoder = encoder
        self._calibration = calibration
        self._team = team
        # A turn is read again after the clarifier has replied, and "yes" comes all the time.
        self.recent: LRUCache[tuple[str, Situation], list[Exit]] = LRUCache(_RECENT_TEXTS)

    def read(
        self, parse: Parse, context: Sequence[ContextTurn], recorded: Recorded | None = None
    ) -> Opinions:
        """What was `recorded` stands in for the encoder."""
        opinions = scorer_opinions(parse, context, self._scorer)
        if recorded:
            return opinions._replace(encoder=recorded[0], details=recorded[1])
        runs_all = self._team is not None or parse.rewrite is not None
        if self._encoder is None or (not runs_all and scorer_settles(opinions.of_turn, parse.raw)):
            return opinions
        exits = self.exits(parse.raw, situation_of(context), None if runs_all else opinions.of_turn)
        last = exits[-1]
        details = EncoderOpinion(last.layers, *[round(flag, 4) for flag in last.flags])  # type: ignore[arg-type]
        restated = self.exits(parse.rewrite, Situation.UNKNOWN) if parse.rewrite else None
        if restated:
            details = replace(details, of_rewrite=opinion_of(restated[-1].chances))
        if self._team:
            own_types, adaptation = self._team.read(vector_of(exits))
            if own_types and (wanted := _without_prohibitions(parse.raw)) is not None:
                own_types, _ = self._team.read(vector_of(list(self._encoder.exits(wanted))))
            details = replace(details, own_types=own_types, adaptation=adaptation)
        return opinions._replace(encoder=opinion_of(last.chances), details=details)

    def exits(
        self, text: TextParse, situation: Situation, scored: Sequence[float] | None = None
    ) -> list[Exit]:
        """Every exit; or, beside the scorer's opinion, those up to the first that settles the turn."""
        assert self._encoder is not None
        key = (encoder_text(text.segments), situation)
        for known in (self.recent.get(key, ()), self._encoder.exits(*key)):
            exits = []
            for each in known:
                exits.append(each)
                if each.layers == EXITS[-1] or (scored and self._settles(scored, each, text)):
                    self.recent[key] = exits
                    return exits
        raise AssertionError("the last exit settles any turn")

    def _settles(self, scored: Sequence[float], found: Exit, text: TextParse) -> bool:
        blended = blend((scored, found.chances), self._calibration.by_exit[found.layers])
        return exit_settles(blended, found.flags, text)


def _without_prohibitions(text: TextParse) -> str | None:
    """A vector does not tell "deploy" from "don't deploy". None if the text forbids nothing."""
    if all(clause.mood not in RULED_OUT for clause in text.clauses):
        return None
    kept = (text.text_of(it.start, it.end) for it in text.clauses if it.mood not in RULED_OUT)
    return encoder_text([Segment("own", ". ".join(kept))])
