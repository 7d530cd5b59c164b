"""Builds the models that ship, from a trained encoder: the scorer, the blend and the background."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
import orjson

from turnout.domain.kinds import Act
from turnout.engine.own_types import vectors_of
from turnout.engine.pipeline import Pipeline
from turnout.evaluation.labelled import Example
from turnout.formats.scorers import encode_scorer
from turnout.reading.blend import Weights
from turnout.reading.encoder import BACKGROUND_FILE, CALIBRATION_FILE, EXITS, Encoder, layers_file
from turnout.reading.encoder_input import encoder_text, situation_of
from turnout.reading.opinions import scorer_opinions
from turnout.reading.scorer import Scorer
from turnout.settings import Settings
from turnout.training.calibration import fit_blend
from turnout.training.fit import fit, sample
from turnout.training.splits import hold_out

_FOLDS = 4
_BACKGROUND_TURNS = 4_500
_BACKGROUND_AXES = 448


def build_beside_encoder(examples: Sequence[Example], data: Path, say: Callable[[str], None]) -> None:
    """The encoder in `data` must have been trained without the people that `hold_out` keeps back."""
    folder = data / "encoder"
    pipelines = [Pipeline(Settings(encoder=False, prolog=prolog)) for prolog in ("required", "off")]
    samples = [sample(each, pipelines) for each in examples]
    _, held = hold_out(examples)
    absent = {each.requester for each in held}
    say("Fitting the scorer without the held-out people, and the blend on them ...")
    stranger = fit(
        [each for each in samples if each.example.requester not in absent], None, _FOLDS, lambda: None
    )
    encoder, mix = Encoder(folder), Counter(each.label.act for each in examples if each.is_real)
    write_calibration(folder, fit_blends(held, pipelines[0], stranger.scorer, encoder, mix))
    write_background(
        folder,
        [each for each in examples if each.is_real and each.label.act == "request"],
        pipelines[0],
        encoder,
    )
    say("Fitting the scorer on everyone ...")
    (data / "scorer.json.gz").write_bytes(encode_scorer(fit(samples, None, _FOLDS, lambda: None).scorer))


def fit_blends(
    held: Sequence[Example], pipeline: Pipeline, scorer: Scorer, encoder: Encoder, mix: Counter[Act]
) -> dict[str, Weights]:
    by_exit, restated, restated_labels = [], [], []
    for each in held:
        rewrite = pipeline.recorded_rewrite(each.turn, each.context, each.rewrite)
        parse = pipeline.parser.parse_turn(pipeline.own_words(each.turn).text, each.context, rewrite.text)
        scored = scorer_opinions(parse, each.context, scorer)
        exits = list(encoder.exits(encoder_text(parse.raw.segments), situation_of(each.context)))
        by_exit.append([(scored.of_turn, found.chances) for found in exits])
        if parse.rewrite and scored.with_rewrite:
            *_, last = encoder.exits(encoder_text(parse.rewrite.segments))
            restated.append((scored.with_rewrite, exits[-1].chances, last.chances))
            restated_labels.append(each.label)
    labels = [each.label for each in held]
    blends = {
        f"layer {layers}": fit_blend([turn[at] for turn in by_exit], labels, mix)
        for at, layers in enumerate(EXITS)
    }
    even = Weights([1 / 3] * 3, blends[f"layer {EXITS[-1]}"].bias, [1 / 3] * 3)
    return blends | {"rewrite": fit_blend(restated, restated_labels, mix) if restated else even}


def write_calibration(folder: Path, blends: dict[str, Weights]) -> None:
    stored = {name: weights._asdict() for name, weights in blends.items()}
    graphs = b"".join((folder / layers_file(each)).read_bytes() for each in EXITS)
    version = sha256(graphs + orjson.dumps(stored)).hexdigest()[:16]
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    (folder / CALIBRATION_FILE).write_bytes(orjson.dumps({"version": version, **stored}, option=options))


def write_background(folder: Path, real: Sequence[Example], pipeline: Pipeline, encoder: Encoder) -> None:
    """Only their mean and principal axes are kept, from which no turn can be read."""
    sampled = real[:: -(-len(real) // _BACKGROUND_TURNS)]
    vectors = vectors_of([pipeline.own_words(each.turn).text for each in sampled], encoder)
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    np.savez(
        folder / BACKGROUND_FILE,
        mean=vectors.mean(axis=0),
        axes=axes.T[-_BACKGROUND_AXES:].astype(np.float16),
        variances=variances[-_BACKGROUND_AXES:].clip(1e-9),
    )
