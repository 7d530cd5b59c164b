"""Fits a scorer to labelled turns, and calibrates it on requesters that it has not seen."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from turnout.domain.kinds import READINGS
from turnout.domain.turn import OFF
from turnout.engine.pipeline import Pipeline
from turnout.evaluation.labelled import Example
from turnout.reading.features import Group, features, word_features
from turnout.reading.grammar.clauses import Parse
from turnout.reading.grammar.lexer import Word
from turnout.reading.scorer import VARIANTS, WEIGHT_UNIT, Head, Layout, Scorer, Variant, variant_of
from turnout.training.regression import Floats, Mask, fit_calibration, fit_weights
from turnout.training.splits import split_by_person
from turnout.training.targets import counts_of, target_of
from turnout.training.teacher import TeacherExample

MIN_REQUESTERS = 3
"""A feature is kept only if this many requesters typed it, so that a scorer gives away nobody's words."""

_WRITTEN = Group("context", 3.0, ["written:"])
"""No live turn has this feature, so it takes up the model-written turns' excess of stops and refusals."""
_RESTATED_COUNTS = 0.5
_TEACHER_WEIGHT = 0.4
_PENALTY = 2.0
_PENALTY_BESIDE_A_REWRITE = 8.0
"""Of the turn's own words, which then add more noise than sense."""
_MIN_TURNS_TO_CALIBRATE = 200
_MAX_NEW_FEATURES = 60_000


@dataclass(frozen=True, slots=True)
class Sample:
    example: Example
    groups: Mapping[Variant, list[Group]]
    restated: Mapping[Variant, list[Group]]
    """The rewrite, taken for a turn of its own: a second way of saying the same."""


@dataclass(frozen=True, slots=True)
class Fitted:
    scorer: Scorer
    held_out: list[tuple[Scorer, list[Example]]]
    """Each fold's turns, with a scorer that saw nothing of their requesters."""


def sample(example: Example, pipelines: Sequence[Pipeline]) -> Sample:
    """What each variant of the scorer would see of a turn. `pipelines` are with Prolog and without."""
    groups, restated = {}, {}
    text = pipelines[0].own_words(example.turn).text
    rewrite = (
        pipelines[0].recorded_rewrite(example.turn, example.context, example.rewrite)
        if example.rewrite
        else OFF
    )
    for pipeline in pipelines:
        parse = pipeline.parser.parse_turn(text, example.context, rewrite.text)
        bare = variant_of(prolog=parse.prolog, rewritten=False)
        groups[bare] = features(replace(parse, rewrite=None), example.context)
        if parse.rewrite is not None:
            groups[variant_of(prolog=parse.prolog, rewritten=True)] = features(parse, example.context)
            restated[bare] = features(Parse(parse.rewrite, parse.prolog), example.context)
    if not example.is_real:
        for each in (*groups.values(), *restated.values()):
            each.append(_WRITTEN)
    return Sample(example, groups, restated)


def fit(
    samples: Sequence[Sample],
    base: Scorer | None,
    folds: int,
    advance: Callable[[], None],
    teacher_examples: Sequence[TeacherExample] = (),
) -> Fitted:
    """With a `base`, weights move from its own only as far as the turns demand.

    Only the final scorer gets `teacher_examples`, since the teacher may have seen the held-out turns.
    """
    typed = _features_by_requester(samples)
    known = list(base.layout.names) if base else []
    taken = set(known)
    layout = Layout(known + [name for name in _common(typed) if name not in taken][:_MAX_NEW_FEATURES])
    tables = {variant: _table(variant, layout, samples, teacher_examples) for variant in VARIANTS}
    # Folds serve to calibrate and to compare, and Prolog changes too little to run them twice.
    checked = VARIANTS[:2] if any(VARIANTS[0] in each.groups for each in samples) else VARIANTS[2:]
    parts, predictions = [], defaultdict(list)
    for held in split_by_person([each.example for each in samples], folds):
        absent = {each.requester for each in held}
        common = taken.union(_common({who: names for who, names in typed.items() if who[1] not in absent}))
        is_common = np.array([name in common for name in layout.names], bool)
        heads = {}
        for variant in checked:
            table = tables[variant]
            is_held = np.array([who in absent for who in table.requesters], bool)
            heads[variant] = _head(variant, layout, table, base, ~is_held & table.is_labelled, is_common)
            predictions[variant].append(table.predict(heads[variant], is_held & table.is_turn))
        parts.append((heads, held))
        advance()
    whole = {variant: _head(variant, layout, tables[variant], base) for variant in VARIANTS}
    advance()
    calibration = [_calibrate(predictions[variant]) for variant in checked] * 2

    def calibrated(heads: Mapping[Variant, Head]) -> Scorer:
        own = [heads.get(variant, whole[variant]) for variant in VARIANTS]
        own = [
            Head(head.weights, *found) if found else head
            for head, found in zip(own, calibration, strict=True)
        ]
        return Scorer(layout, dict(zip(VARIANTS, own, strict=True)))

    return Fitted(calibrated(whole), [(calibrated(heads), held) for heads, held in parts])


_Prediction = tuple[Floats, Floats, Mask]
"""The sums of some rows, their unknown shares, and which readings are right."""


class _Table(NamedTuple):
    """All that one variant can learn from, a row for each text."""

    matrix: csr_matrix
    unknown: Floats
    targets: Floats
    counts: Floats
    requesters: list[str | None]
    is_labelled: Mask
    is_turn: Mask

    def predict(self, head: Head, rows: Mask) -> _Prediction:
        return self.matrix[rows] @ (head.weights * WEIGHT_UNIT), self.unknown[rows], self.targets[rows] > 0


def _table(
    variant: Variant, layout: Layout, samples: Sequence[Sample], taught: Sequence[TeacherExample]
) -> _Table:
    rows: list[tuple[list[Group], list[float], float, str | None, bool]] = [
        (each.groups[variant], each.target, _TEACHER_WEIGHT, None, False)
        for each in taught
        if variant in each.groups
    ]
    for each, count in zip(samples, counts_of([each.example for each in samples]), strict=True):
        target = target_of(each.example.label)
        for groups, share in ((each.groups, 1.0), (each.restated, _RESTATED_COUNTS)):
            if variant in groups and any(target):
                rows.append(
                    (groups[variant], target, count * share, each.example.requester, groups is each.groups)
                )
    located = [layout.locate(row[0]) for row in rows]
    columns = np.concatenate([np.zeros(0, np.intc), *(each.rows for each in located)])
    shares = np.concatenate([np.zeros(0), *(each.shares for each in located)], dtype=np.float32)
    starts = np.cumsum([0, *(len(each.rows) for each in located)])
    return _Table(
        csr_matrix((shares, columns, starts), (len(rows), len(layout.names))),
        np.array([each.unknown for each in located]),
        np.array([row[1] for row in rows]).reshape(-1, len(READINGS)),
        np.array([row[2] for row in rows]),
        [row[3] for row in rows],
        np.array([row[3] is not None for row in rows], bool),
        np.array([row[4] for row in rows], bool),
    )


def _head(
    variant: Variant,
    layout: Layout,
    table: _Table,
    base: Scorer | None,
    rows: Mask | slice = slice(None),
    columns: Mask | None = None,
) -> Head:
    weights: Floats = np.zeros((len(layout.names), len(READINGS)), np.float32)
    head = base.heads[variant] if base else Head(weights.astype(np.int16), 1.0, 0.0)
    weights[: len(head.weights)] = head.weights * WEIGHT_UNIT
    matrix = table.matrix[rows]
    if columns is not None:
        matrix.data *= columns[matrix.indices]
        matrix.eliminate_zeros()
    if matrix.nnz:
        weights = fit_weights(
            matrix, table.targets[rows], table.counts[rows], weights, _penalties(variant, layout)
        )
    return replace(head, weights=np.round(weights / WEIGHT_UNIT).clip(-32767, 32767).astype(np.int16))


def _penalties(variant: Variant, layout: Layout) -> Floats:
    own = _PENALTY_BESIDE_A_REWRITE if variant.endswith("+rewrite") else _PENALTY
    return np.array([own if name.startswith("turn/") else _PENALTY for name in layout.names])


def _features_by_requester(samples: Sequence[Sample]) -> dict[tuple[bool, str], set[str]]:
    """Keyed by whether the requester is a person, and who."""
    names: dict[tuple[bool, str, str], set[str]] = defaultdict(set)
    words: dict[tuple[bool, str, str], set[Word]] = defaultdict(set)
    for each in samples:
        for groups in each.groups.values():
            for group in groups:
                key = (each.example.is_real, each.example.requester, group.source)
                names[key].update(group.names)
                words[key].update(group.words)
    typed: dict[tuple[bool, str], set[str]] = defaultdict(set)
    for (is_real, requester, source), found in names.items():
        found.update(*map(word_features, words[is_real, requester, source]))
        typed[is_real, requester].update(f"{source}/{name}" for name in found)
    return typed


def _common(typed: Mapping[tuple[bool, str], set[str]]) -> list[str]:
    """The most widely typed first. Model-written voices never make up the number for a person's word."""
    people: Counter[str] = Counter()
    voices: Counter[str] = Counter()
    for (is_real, _), names in typed.items():
        (people if is_real else voices).update(names)
    common = [(-count, name) for name, count in (people | voices).items() if count >= MIN_REQUESTERS]
    return [name for _, name in sorted(common)]


def _calibrate(predictions: Sequence[_Prediction]) -> tuple[float, float] | None:
    if sum(len(sums) for sums, _, _ in predictions) < _MIN_TURNS_TO_CALIBRATE:
        return None
    return fit_calibration(*map(np.concatenate, zip(*predictions, strict=True)))
