"""Learns a team's work types from their examples as a worker starts, and caches the result by content."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from zipfile import BadZipFile

import numpy as np

from turnout.domain.digest import digest
from turnout.reading.encoder import BACKGROUND_FILE, Encoder, Vector, vector_of
from turnout.reading.encoder_input import encoder_text
from turnout.reading.example_heads import Background, ExampleHeads, fit_heads
from turnout.resources import cache_dir
from turnout.text.segments import segment


def example_heads(examples: Mapping[str, Sequence[str]], encoder: Encoder, version: str) -> ExampleHeads:
    return fit_heads(example_vectors(examples, encoder, version), load_background(encoder))


def example_vectors(
    examples: Mapping[str, Sequence[str]], encoder: Encoder, version: str
) -> dict[str, Vector]:
    """A row for each example. Encoding them is the slow part, so that is what is cached."""
    path = cache_dir() / "work-types" / f"{digest([version, list(examples.items())], 32)}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as stored:
        return {name: stored[f"arr_{at}"] for at, name in enumerate(examples)}
    vectors = {name: vectors_of(texts, encoder) for name, texts in examples.items()}
    # A worker may have no folder to write to, and another may be starting at the same moment.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{os.getpid()}.partial.npz")
        np.savez(partial, *vectors.values())
        partial.replace(path)
    return vectors


def vectors_of(texts: Sequence[str], encoder: Encoder) -> Vector:
    return np.stack([vector_of(list(encoder.exits(encoder_text(segment(text))))) for text in texts])


def load_background(encoder: Encoder) -> Background:
    with np.load(encoder.folder / BACKGROUND_FILE) as stored:
        return Background(*(stored[name].astype(np.float32) for name in Background._fields))
