"""The encoder as a teacher: it labels text that nobody did, and the scorer learns from that too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from turnout.engine.pipeline import Pipeline
from turnout.evaluation.labelled import Example
from turnout.reading.encoder import Encoder
from turnout.reading.encoder_input import encoder_text
from turnout.reading.features import Group, features
from turnout.reading.grammar.clauses import Parse
from turnout.reading.scorer import Variant, variant_of

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n+|(?<=[。？！，])")
_LENGTHS = range(9, 300)


class TeacherExample(NamedTuple):
    groups: Mapping[Variant, list[Group]]
    target: list[float]


def unlabelled_texts(examples: Iterable[Example]) -> list[str]:
    """The first and last sentences of longer turns, and the start of each real turn of context."""
    texts: set[str] = set()
    for example in examples:
        sentences = [part.strip() for part in _SENTENCE_END.split(example.turn.text)]
        sentences = [sentence for sentence in sentences if len(sentence) in _LENGTHS]
        if len(sentences) > 1:
            texts.update(sentences[:4], sentences[-3:])
        if example.is_real:
            texts.update(turn.text[: _LENGTHS.stop] for turn in example.context)
    return sorted(texts)


def teacher_example(text: str, teacher: Encoder, pipelines: Sequence[Pipeline]) -> TeacherExample:
    parses = [Parse(pipeline.parser.parse(text), pipeline.has_prolog) for pipeline in pipelines]
    groups = {variant_of(prolog=parse.prolog, rewritten=False): features(parse) for parse in parses}
    *_, last = teacher.exits(encoder_text(parses[0].raw.segments))
    return TeacherExample(groups, last.chances)
