"""Fits a scorer to labelled turns, and calibrates it on requesters that it has not seen."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix

from turnout.domain.kinds import READINGS
from turnout.engine.pipeline import Pipeline
from turnout.evaluation.labelled import Example
from turnout.reading.features import Group, features, word_features
from turnout.reading.grammar.clauses import Parse
from turnout.reading.grammar.lexer import Word
from turnout.reading.scorer import VARIANTS, WEIGHT_UNIT, Head, Layout, Scorer, Variant, variant_of
from turnout.training.regression import Floats, fit_calibration, fit_weights
from turnout.training.targets import counts_of, target_of
from turnout.training.teacher import TeacherExample

MIN_REQUESTERS = 3
"""A feature is kept only if this many requesters typed it, so that a scorer gives away nobody's words."""

_RESTATED_COUNTS = 0.5
_TEACHER_WEIGHT = 0.4
_PENALTY = 3.0
_PENALTY_BESIDE_A_REWRITE = 12.0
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
    for pipeline in pipelines:
        rewrite = pipeline.recorded_rewrite(example.turn, example.context, example.rewrite)
        parse = pipeline.parse(example.turn, example.thread, rewrite)
        bare = variant_of(prolog=parse.prolog, rewritten=False)
        groups[bare] = features(replace(parse, rewrite=None), example.context)
        if parse.rewrite is not None:
            groups[variant_of(prolog=parse.prolog, rewritten=True)] = features(parse, example.context)
            restated[bare] = features(Parse(parse.rewrite, parse.prolog), example.context)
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
    parts = []
    for held in _folds(samples, folds):
        absent = {each.example.requester for each in held}
        common = _common({who: names for who, names in typed.items() if who[1] not in absent})
        others = [each for each in samples if each.example.requester not in absent]
        parts.append((_fit_once(others, common, base), held))
        advance()
    whole = _fit_once(samples, _common(typed), base, teacher_examples)
    advance()
    calibration = {variant: _calibrate(variant, parts) for variant in VARIANTS}

    def calibrated(scorer: Scorer) -> Scorer:
        heads = dict(scorer.heads)
        for variant, found in calibration.items():
            if found:
                heads[variant] = Head(heads[variant].weights, *found)
        return replace(scorer, heads=heads)

    held_out = [(calibrated(scorer), [each.example for each in held]) for scorer, held in parts]
    return Fitted(calibrated(whole), held_out)


def _folds(samples: Sequence[Sample], count: int) -> list[list[Sample]]:
    """Folds of like size that share no requester. Model-written turns are held out only if all are."""
    by_requester = defaultdict(list)
    for each in [each for each in samples if each.example.is_real] or samples:
        by_requester[each.example.requester].append(each)
    folds: list[list[Sample]] = [[] for _ in range(min(count, len(by_requester)))]
    if len(folds) < 2:
        return []
    for turns in sorted(by_requester.values(), key=len, reverse=True):
        min(folds, key=len).extend(turns)
    return folds


def _fit_once(
    samples: Sequence[Sample],
    common: list[str],
    base: Scorer | None,
    teacher_examples: Sequence[TeacherExample] = (),
) -> Scorer:
    known = list(base.layout.names) if base else []
    taken = set(known)
    layout = Layout(known + [name for name in common if name not in taken][:_MAX_NEW_FEATURES])
    heads = {}
    for variant in VARIANTS:
        weights: Floats = np.zeros((len(layout.names), len(READINGS)))
        head = base.heads[variant] if base else Head(weights.astype(np.int16), 1.0, 0.0)
        weights[: len(head.weights)] = head.weights * WEIGHT_UNIT
        if rows := _rows(variant, samples, teacher_examples):
            groups, targets, counts = zip(*rows, strict=True)
            matrix, _ = _matrix(layout, groups)
            weights = fit_weights(
                matrix, np.array(targets), np.array(counts), weights, _penalties(variant, layout)
            )
        heads[variant] = replace(
            head, weights=np.round(weights / WEIGHT_UNIT).clip(-32767, 32767).astype(np.int16)
        )
    return Scorer(layout, heads)


def _rows(
    variant: Variant, samples: Sequence[Sample], teacher_examples: Sequence[TeacherExample]
) -> list[tuple[list[Group], list[float], float]]:
    """What one variant learns from: each row's features, its target and how much it counts."""
    rows = [
        (each.groups[variant], each.target, _TEACHER_WEIGHT)
        for each in teacher_examples
        if variant in each.groups
    ]
    for each, count in zip(samples, counts_of([each.example for each in samples]), strict=True):
        for groups, share in ((each.groups, 1.0), (each.restated, _RESTATED_COUNTS)):
            if variant in groups:
                rows.append((groups[variant], target_of(each.example.label), count * share))
    return rows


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


def _matrix(layout: Layout, turns: Sequence[list[Group]]) -> tuple[csr_matrix, Floats]:
    rows, shares, unknown = zip(*map(layout.locate, turns), strict=True)
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_matrix(
        (np.concatenate(shares), np.concatenate(rows), starts), (len(turns), len(layout.names))
    )
    matrix.sum_duplicates()
    return matrix, np.array(unknown)


def _calibrate(variant: Variant, parts: Sequence[tuple[Scorer, list[Sample]]]) -> tuple[float, float] | None:
    sums, unknown, right = [], [], []
    for scorer, held in parts:
        if rows := [each for each in held if variant in each.groups]:
            matrix, strange = _matrix(scorer.layout, [each.groups[variant] for each in rows])
            sums.append(matrix @ (scorer.heads[variant].weights * WEIGHT_UNIT))
            unknown.append(strange)
            right += [np.array(target_of(each.example.label)) > 0 for each in rows]
    if len(right) < _MIN_TURNS_TO_CALIBRATE:
        return None
    return fit_calibration(np.vstack(sums), np.concatenate(unknown), np.array(right))
