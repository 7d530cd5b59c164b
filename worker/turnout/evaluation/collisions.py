"""Finds the examples of a team's work types that would not be routed as they are meant."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from turnout.domain.kinds import Reading
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Turn
from turnout.domain.verdict import reading_of
from turnout.engine.own_types import example_vectors, load_background
from turnout.engine.pipeline import Pipeline
from turnout.reading.encoder import shipped_encoder
from turnout.reading.example_heads import fit_heads


class Collision(NamedTuple):
    work_type: str
    example: str
    read_as: Reading


def collisions(pipeline: Pipeline) -> Iterator[Collision]:
    """Those that are read as something else, or are nearer to another type's than to their own."""
    examples = pipeline.settings.examples
    if not examples:
        return
    encoder = shipped_encoder()
    vectors, background = (
        example_vectors(examples, encoder, pipeline.rules.calibration.version),
        load_background(encoder),
    )
    for name, texts in examples.items():
        for at, text in enumerate(texts):
            meant, read_as = (
                Reading("request", name),
                reading_of(pipeline.decide(Turn(text), NEW_THREAD).verdict),
            )
            if read_as == meant and len(texts) > 1 and len(examples) > 1:
                heads = fit_heads({**vectors, name: np.delete(vectors[name], at, axis=0)}, background)
                shares = heads.shares(vectors[name][at])
                read_as = Reading("request", heads.names[shares.argmax()]) if shares.max() > 0.5 else meant
            if read_as != meant:
                yield Collision(name, text, read_as)
