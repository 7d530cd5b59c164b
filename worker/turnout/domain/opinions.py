"""What the encoder makes of a turn. A verdict records it, since another processor may round otherwise."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

Opinion = Mapping[str, float]
"""A probability for each reading, by its name. One that is left out has next to none."""


@dataclass(frozen=True, slots=True)
class EncoderOpinion:
    """All but its opinion of the turn's reading, which a verdict keeps as `second_opinion`."""

    layers: int
    """How many were run before it was sure."""
    stops: float
    withholds: float
    off_topic: float
    of_rewrite: Opinion | None = None
    own_types: Opinion | None = None
    """For each work type that a team gave examples of, the probability that the turn is of that kind."""
    adaptation: Mapping[str, float] | None = None
    """What a team's labels add to the log odds of each reading."""
