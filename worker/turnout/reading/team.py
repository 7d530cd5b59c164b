"""What a team has taught on top of the encoder: its own work types, and its labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from turnout.domain.opinions import Opinion
from turnout.reading.encoder import Vector
from turnout.reading.example_heads import ExampleHeads
from turnout.reading.scorer import Adapter

_LEAST = 0.001


class TeamModel(NamedTuple):
    heads: ExampleHeads | None
    adapter: Adapter | None

    def read(self, vector: Vector) -> tuple[Opinion | None, Mapping[str, float] | None]:
        """The shares of its own work types, and what its labels add to each reading's log odds."""
        own_types = adaptation = None
        if self.heads:
            shares = zip(self.heads.names, self.heads.shares(vector).tolist(), strict=True)
            own_types = {name: round(share, 4) for name, share in shares if share >= _LEAST}
        if self.adapter:
            log_odds = (adapter_features(vector) @ self.adapter.weights).tolist()
            adaptation = {
                name: round(each, 3) for name, each in zip(self.adapter.readings, log_odds, strict=True)
            }
        return own_types, adaptation


def adapter_features(vector: Vector) -> Vector:
    """With a constant, for the offsets."""
    return np.append(vector, np.float32(1))
