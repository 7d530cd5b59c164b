"""The fitted scorer: a linear model that gives a calibrated probability for each reading."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from math import exp
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnout.reading.features import Group, word_features
from turnout.reading.grammar.lexer import Word

Variant = Literal["grammar", "grammar+rewrite", "vocabulary", "vocabulary+rewrite"]
VARIANTS: tuple[Variant, ...] = ("grammar", "grammar+rewrite", "vocabulary", "vocabulary+rewrite")
SOURCES = ("context", "turn", "rewrite")

WEIGHT_UNIT = 1 / 1024
"""Weights are stored as whole multiples of this."""

_CACHED_WORDS = 32_768


def variant_of(*, prolog: bool, rewritten: bool) -> Variant:
    return VARIANTS[2 * (not prolog) + rewritten]


@dataclass(frozen=True, slots=True)
class Head:
    """The model for one variant."""

    weights: NDArray[np.int16]
    """A row for each feature, a column for each reading."""
    inverse_temperature: float
    unknown_discount: float
    """How much of the inverse temperature is lost on a turn whose phrasing is all unknown."""


class Located(NamedTuple):
    """The features of a turn that a scorer knows."""

    rows: NDArray[np.intc]
    shares: NDArray[np.float64]
    unknown: float
    """The share of the turn's phrasing that the scorer has never met."""


class Layout:
    """Which row of the weights each feature has."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        """`source/kind:detail`, in the order of the rows."""
        self._rows: dict[str, dict[str, int]] = {source: {} for source in SOURCES}
        for row, stored in enumerate(names):
            source, _, name = stored.partition("/")
            self._rows.setdefault(source, {})[name] = row
        self._word_rows: dict[str, Callable[[Word], bytes]] = {
            source: lru_cache(_CACHED_WORDS)(partial(_rows_of_word, rows))
            for source, rows in self._rows.items()
        }

    def locate(self, groups: Sequence[Group]) -> Located:
        rows, shares = array("i"), array("d")
        unknown = 0.0
        for source, share, names, words in groups:
            known = [row for row in map(self._rows[source].get, names) if row is not None]
            rows.fromlist(known)
            if words:
                rows.frombytes(b"".join(map(self._word_rows[source], words)))
                unknown = 1 - (len(known) + 1) / (len(names) + 1)
            shares += array("d", (share,)) * (len(rows) - len(shares))
        return Located(np.frombuffer(rows, np.intc), np.frombuffer(shares), unknown)


def _rows_of_word(rows: Mapping[str, int], word: Word) -> bytes:
    return array("i", [rows[name] for name in word_features(word) if name in rows]).tobytes()


@dataclass(frozen=True, slots=True)
class Adapter:
    """What a team's labels taught on top of the encoder: a linear model over its vectors."""

    encoder: str
    """The version of the encoder whose vectors it was fitted on."""
    readings: tuple[str, ...]
    weights: NDArray[np.float32]
    """A row for each dimension, a column for each reading."""


@dataclass(frozen=True, slots=True)
class Scorer:
    layout: Layout
    heads: Mapping[Variant, Head]
    version: str = ""
    adapter: Adapter | None = None

    def score(self, groups: Sequence[Group], variant: Variant) -> list[float]:
        """In the order of READINGS."""
        head = self.heads[variant]
        located = self.layout.locate(groups)
        weights = head.weights.take(located.rows, axis=0)
        sums = located.shares.dot(weights).tolist()
        scale = WEIGHT_UNIT * head.inverse_temperature * (1 - head.unknown_discount * located.unknown)
        top = max(sums)
        odds = [exp((value - top) * scale) for value in sums]
        total = sum(odds)
        return [value / total for value in odds]
