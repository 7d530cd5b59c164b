"""A turn as the readers hand it to the policy."""

from __future__ import annotations

from typing import NamedTuple

from turnout.domain.thread import Offer
from turnout.domain.turn import Rewrite, Turn
from turnout.reading.grammar.clauses import Parse
from turnout.reading.opinions import Opinions
from turnout.text.own_words import OwnWords


class ReadTurn(NamedTuple):
    turn: Turn
    own: OwnWords
    offer: Offer
    rewrite: Rewrite
    parse: Parse
    opinions: Opinions
