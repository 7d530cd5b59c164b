"""Reads a turn against the thread's open clarification: an answer to it, or something else."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from turnout.domain.kinds import Reading
from turnout.domain.thread import Clarification, ContextTurn, Option
from turnout.domain.verdict import Alternative
from turnout.policy.ranking import Ranking, rank
from turnout.policy.rules import Rules
from turnout.reading.grammar.clauses import INTERJECTIONS, Parse, TextParse, asks_for_work
from turnout.reading.grammar.halting import interrupts

Bearing = Literal["answer", "cancelled", "superseded"]

_PLAINLY = 0.7
_SHORT_ANSWER_WORDS = 8
_ORDINALS = (
    re.compile(r"\b(?:1|1st|first|former)\b|^\W*(?:one|a)\W*$|\b(?:option|number) (?:one|a)\b"),
    re.compile(r"\b(?:2|2nd|second|latter)\b|^\W*(?:two|b)\W*$|\b(?:option|number) (?:two|b)\b"),
)
_AROUND_AN_ORDINAL = frozenset(
    {"1st", "2nd", "second", "former", "latter", "option", "number", "one", "two", "b"}
    | {"go", "do", "meant", "mean"}
)
_CONTENT = frozenset({"other", "service", "activity", "noun"})


class Answer(NamedTuple):
    whole: Parse
    """The request with all its answers."""
    ranking: Ranking
    subject: Ranking
    reading: Alternative
    sure: bool
    picked: bool


def bearing(pending: Clarification, ranking: Ranking) -> Bearing:
    own = ranking.parse.raw
    if "strict_question" in ranking.guards:
        return "superseded"
    if _declines(pending, own):
        return "cancelled"
    if _picked_option(pending, own):
        return "answer"
    moods = {clause.mood for clause in own.clauses}
    if moods == {"aside"} and own.has("social") and not own.has("okay"):
        return "superseded"
    if ranking.best.act == "question" and ranking.best.confidence >= _PLAINLY and "question" in moods:
        return "superseded"
    return "superseded" if _is_other_work(pending, own, ranking) else "answer"


def read_answer(pending: Clarification, own: Ranking, context: Sequence[ContextTurn], rules: Rules) -> Answer:
    """What the open request means, now that the turn ranked in `own` has answered it."""
    parse = own.parse
    assert parse.joined is not None and parse.pending is not None
    # A rewrite of the bare answer would outweigh the request that it answers.
    restated = parse.rewrite if parse.rewrite and _asks(parse.rewrite) else None
    whole = Parse(parse.joined, parse.prolog, restated)
    ranking, request = rank(whole, context, rules), rank(Parse(parse.pending, parse.prolog), context, rules)
    subject = own if own.pieces or (_asks(parse.raw) and not _asks(parse.pending)) else request
    option = _picked_option(pending, parse.raw) or _named_option(pending, parse.raw)
    if option and Reading(option.act, option.work_type) in ranking.allowed:
        return Answer(whole, ranking, subject, Alternative(option.act, option.work_type, 1.0), True, True)
    names_work = own.best.work_type is not None and bool(parse.raw.votes) and own.passes(rules)
    if (
        names_work
        and own.pooled > ranking.pooled
        and Reading("request", own.best.work_type) in ranking.allowed
    ):
        ranking = own
    # Only the user or the clarifier may decide that a request was none.
    sure = ranking.passes(rules) and (ranking.best.act == "request" or pending.work_type is None)
    # A shrug adds nothing, whatever it does to the score.
    adds = any(clause.mood not in INTERJECTIONS for clause in parse.raw.clauses)
    return Answer(whole, ranking, subject, ranking.best, sure and adds, False)


def _asks(text: TextParse) -> bool:
    return any(asks_for_work(text, clause) for clause in text.clauses)


def _declines(pending: Clarification, own: TextParse) -> bool:
    """A plain no to the readings offered, or a prohibition of the very work that was asked about."""
    moods = {clause.mood for clause in own.clauses}
    if not moods <= {"aside", "refusal", "forbid"}:
        return False
    if "forbid" not in moods:
        return "refusal" in moods and bool(pending.options)
    named = {word.entry.work_type for word in own.words if word.entry.work_type}
    has_object = any(word.word_class in _CONTENT or word.path for word in own.words)
    return pending.work_type in named or not (has_object or any(word.entry.decisive for word in own.words))


def _picked_option(pending: Clarification, own: TextParse) -> Option | None:
    """The offered reading that the answer picks, by its number or with a plain yes."""
    said = [clause for clause in own.clauses if clause.mood != "forbid"]
    if not pending.options or not said:
        return None
    opening = own.words[: said[0].end]
    if len(opening) <= _SHORT_ANSWER_WORDS and all(
        word.spelling in _AROUND_AN_ORDINAL
        or word.word_class not in ("other", "not", "verb", "nounverb", "noun")
        for word in opening
    ):
        text = " ".join(own.text_of(clause.start, clause.end) for clause in said[:2]).lower()
        named = [
            option
            for option, ordinal in zip(pending.options, _ORDINALS, strict=False)
            if ordinal.search(text)
        ]
        if len(named) == 1 and not own.has("not"):
            return named[0]
    moods = {clause.mood for clause in said}
    agrees = "goahead" in moods or own.has("okay")
    return pending.options[0] if agrees and moods <= {"goahead", "aside"} else None


def _named_option(pending: Clarification, own: TextParse) -> Option | None:
    """The offered kind of work that a short answer names: "it's a bug". A long turn may do so by chance."""
    if len(own.words) > _SHORT_ANSWER_WORDS:
        return None
    decisive = {vote.work_type for vote in own.votes if vote.decisive}
    named = decisive or ({own.winner} if own.winner else set())
    matches = [option for option in pending.options if option.work_type and option.work_type in named]
    return matches[0] if len(matches) == 1 and len(named) == 1 else None


def _is_other_work(pending: Clarification, own: TextParse, ranking: Ranking) -> bool:
    """A request that stands alone, and takes up nothing from the open one or its questions."""
    if ranking.best.act != "request" or not _asks(own):
        return False
    if interrupts(own) or any(
        word.word_class == "instead" and word.spelling != "rather" for word in own.words[:2]
    ):
        return True
    if pending.work_type is None or ranking.best.confidence < _PLAINLY or own.has("pronoun"):
        return False
    if ranking.best.work_type in {pending.work_type, *(option.work_type for option in pending.options)}:
        return False
    assert ranking.parse.pending is not None
    was_about, is_about = _subjects(ranking.parse.pending), _subjects(own)
    asked = "" if pending.options else " ".join(pending.questions).lower()
    was_vague = not was_about and not any(vote.decisive for vote in ranking.parse.pending.votes)
    return (
        bool(is_about) and not was_vague and not any(each in was_about or each in asked for each in is_about)
    )


def _subjects(text: TextParse) -> set[str]:
    return {word.path or word.stem for word in text.words if word.path or word.word_class in _CONTENT}
