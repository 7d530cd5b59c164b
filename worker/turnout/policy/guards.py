"""Rules over the parse that no score, rewrite or model can overturn."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from turnout.domain.kinds import READINGS, Guard, Reading, WorkType
from turnout.reading.grammar.clauses import (
    ASKING,
    HALTING,
    INTERJECTIONS,
    RULED_OUT,
    Parse,
    TextParse,
    changes_the_product,
)
from turnout.reading.grammar.halting import is_plain_stop_order, is_stop_order
from turnout.reading.grammar.lexer import Word

_ALL = frozenset(READINGS)
_REQUESTS = frozenset(reading for reading in READINGS if reading.work_type)
_STARTS_WORK = _REQUESTS | {Reading("proceed")}
_FIX = Reading("request", "fix")
_NOT_WORDS = frozenset({"end", "query", "line", "item", "comma", "colon", "symbol"})
_BORROWED = frozenset({"quote", "pasted", "error"})
_NO_STANCE = frozenset({"filler", "please", "so", "symbol", "social"})
_NO_MATTER = HALTING | INTERJECTIONS | RULED_OUT
_REPLY_WORDS = 12
_FEW_CLAUSES = 2
_ERRAND_WORDS = 20


class Limits(NamedTuple):
    """The readings that the guards leave open, and the guards that closed the others."""

    allowed: frozenset[Reading] = _ALL
    fired: tuple[Guard, ...] = ()

    def bar(self, guard: Guard, readings: frozenset[Reading]) -> Limits:
        return Limits(self.allowed - readings, (*self.fired, guard)) if readings else self


def apply_guards(parse: Parse, *, has_context: bool, must_answer: bool) -> Limits:
    text = parse.raw
    if is_blank(text):
        return _only("blank", Reading("unclear"))
    if is_stop_order(text):
        return _only("stop_order", Reading("stop"))
    if must_answer:
        return _only("strict_question", Reading("question"))
    limits = Limits().bar("only_forbidden", _only_forbidden(text)).bar("not_own_words", _not_own(text))
    # The model knows more ways to say stop than the vocabulary does.
    if parse.rewrite is not None and is_stop_order(parse.rewrite):
        limits = limits.bar("restated_stop", _STARTS_WORK)
    if _refuses(text):
        limits = limits.bar("refusal", frozenset({Reading("proceed")}))
    return limits.bar("off_topic", _REQUESTS) if _is_off_topic(text, has_context) else limits


def is_blank(text: TextParse) -> bool:
    return not any(word.spelling for word in text.words) and text.is_all_own


def needs_no_rewrite(text: TextParse) -> bool:
    return is_blank(text) or is_plain_stop_order(text)


def _only(guard: Guard, reading: Reading) -> Limits:
    return Limits(frozenset({reading}), (guard,))


def _only_forbidden(text: TextParse) -> frozenset[Reading]:
    forbidding = [clause for clause in text.clauses if clause.mood in RULED_OUT]
    if not forbidding:
        return frozenset()
    words = [word for clause in forbidding for word in text.words[clause.head : clause.end]]
    others = [clause for clause in text.clauses if clause.mood not in _NO_MATTER and clause.link != "because"]
    if not others and any(clause.mood == "withdrawn" for clause in forbidding):
        return _STARTS_WORK
    if not others:
        return frozenset() if changes_the_product(words) else _REQUESTS
    wanted = [clause for clause in others if clause.mood in ASKING or clause.mood == "report"]
    if len(wanted) > _FEW_CLAUSES:
        return frozenset()
    asked = {text.words[at].entry.work_type or "fix" for clause in wanted for at in clause.voters}
    named = {
        word.entry.work_type
        for word in words
        if word.entry.work_type and word.word_class != "symptom" and (word.entry.decisive or not wanted)
    }
    return _requests_for(named - asked - ({"feature"} if wanted or len(others) > 1 else set()))


def _refuses(text: TextParse) -> bool:
    """Whether a short reply's last word on the matter is no: "yeah no", "absolutely not", "not ok"."""
    if len(text.words) > _REPLY_WORDS:
        return False
    classes = [word.word_class for word in text.words if word.word_class not in _NO_STANCE]
    agreed = max((at for at, each in enumerate(classes) if each in ("goahead", "okay")), default=None)
    if agreed is None:
        return bool(classes) and {*classes} <= {"no", "not", *_NOT_WORDS} and "no" in classes
    after = {*classes[agreed + 1 :]} - {"end", "comma", "line", "wait"}
    if after - {"query"} and after <= {"no", "not", "dont", "query"}:
        return classes[-1] != "query"
    leading = takewhile(lambda each: each not in _NOT_WORDS, reversed(classes[:agreed][-2:]))
    return any(each in ("not", "dont") for each in leading)


def _not_own(text: TextParse) -> frozenset[Reading]:
    if not text.pasted_words and text.is_all_own:
        return frozenset()
    if all(word.word_class in _NOT_WORDS or word.word_class in _BORROWED for word in text.words):
        shows_fault = text.has("error") or _names_a_symptom(text.pasted_words)
        return (_STARTS_WORK | {Reading("stop")}) - ({_FIX} if shows_fault else set())
    if any(clause.mood in ASKING for clause in text.clauses):
        return frozenset()
    ordered = {
        word.entry.work_type for word in text.pasted_words if word.entry.decisive and word.form == "base"
    }
    return _requests_for(ordered - {vote.work_type for vote in text.votes} - {"fix", "feature", None})


def _names_a_symptom(words: list[Word]) -> bool:
    """A count of none, as in "0 failed", names none."""
    return any(
        word.word_class == "symptom" and not (at and words[at - 1].spelling in ("0", "no"))
        for at, word in enumerate(words)
    )


def _requests_for(work_types: set[WorkType | None] | set[WorkType]) -> frozenset[Reading]:
    return frozenset(Reading("request", work_type) for work_type in work_types)


def _is_off_topic(text: TextParse, has_context: bool) -> bool:
    if len(text.words) > _ERRAND_WORDS:
        return False
    entries = [word.entry for word in text.words]
    errand = any(text.words[clause.head].word_class == "errand" for clause in text.clauses)
    if not errand and (has_context or not any(entry.topic == "everyday" for entry in entries)):
        return False
    return not any(
        entry.topic in ("ui", "software")
        or entry.target
        or entry.word_class in ("path", "error", "pasted", "noun")
        for entry in entries
    )
