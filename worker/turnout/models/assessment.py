"""Reads the clarifier's reply. It is untrusted, so anything malformed counts as a confidence of 0."""

from collections.abc import Iterable, Mapping

from turnout.domain.kinds import WORK_TYPE_DESCRIPTIONS
from turnout.domain.turn import MAX_QUESTION_CHARS, MAX_QUESTIONS, Assessment
from turnout.models.structured import Schema, own_object, printable, read_reading, reply_schema
from turnout.text.clip import shorten

MAX_RATIONALE_CHARS = 400


def assessment_schema(work_types: Mapping[str, str] = WORK_TYPE_DESCRIPTIONS) -> Schema:
    questions = {"type": "array", "items": {"type": "string"}}
    return reply_schema("rationale", work_types, confidence={"type": "number"}, questions=questions)


def read_assessment(
    reply: str, users_words: Iterable[str] = (), work_types: Mapping[str, str] = WORK_TYPE_DESCRIPTIONS
) -> Assessment:
    fields = own_object(reply, users_words)
    if fields is None:
        return Assessment(failure="error" if reply.strip() else "empty")
    act, work_type = read_reading(fields, work_types)
    return Assessment(
        confidence=_confidence(fields.get("confidence")),
        questions=_questions(fields.get("questions")),
        rationale=_sentence(fields.get("rationale"), MAX_RATIONALE_CHARS),
        act=act,
        work_type=work_type,
    )


def _confidence(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value <= 1:
        return float(value)
    return 0.0


def _questions(value: object) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else [value]
    sentences = (_sentence(each, MAX_QUESTION_CHARS) for each in listed)
    return tuple(dict.fromkeys(each for each in sentences if any(map(str.isalpha, each))))[:MAX_QUESTIONS]


def _sentence(value: object, limit: int) -> str:
    return shorten(printable(value), limit) if isinstance(value, str) else ""
