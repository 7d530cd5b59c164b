"""Reads a turn against the thread's open clarification: an answer to it, or something else."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from turnout.domain.kinds import WORK_TYPES, Reading
from turnout.domain.thread import Clarification, ContextTurn, Option
from turnout.domain.verdict import Alternative
from turnout.policy.gate import Choice, choose
from turnout.policy.ranking import Ranking, rank_text
from turnout.policy.rules import Rules
from turnout.reading.grammar.clauses import INTERJECTIONS, Parse, TextParse, asks_for_work

Bearing = Literal["answer", "cancelled", "superseded", "put_off"]

_SHORT_ANSWER_WORDS = 8
_LONG_ANSWER_WORDS = 30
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
    ranking: Ranking
    """Of the request with all its answers."""
    subject: Ranking
    choice: Choice
    picked: bool = False


def bearing(pending: Clarification, ranking: Ranking, choice: Choice) -> Bearing:
    """A turn is the answer only if it reads as one. Most people simply go on to their next message."""
    own, act = ranking.parse.raw, choice.reading.act
    if ranking.limits.only:
        return "superseded"
    if labelled_option(pending, own):
        return "answer"
    if _declines(pending, own):
        return "cancelled"
    # A model's question may take a plain "no" for an answer, and a bare number is no refusal.
    is_bare = len(own.words) == 1 and (own.has("no") or _number(pending, own))
    if (
        ranking.limits.withholds
        and not is_bare
        and (act != "request" or choice.doubt or _number(pending, own))
    ):
        return "superseded" if act == "question" else "put_off"
    if _picked_option(pending, ranking) or choice.doubt:
        return "answer"
    if act == "request":
        return "answer" if _takes_up(pending, ranking, choice) else "superseded"
    is_social = own.has("social") and all(clause.mood == "aside" for clause in own.clauses)
    is_reply = len(own.words) <= _SHORT_ANSWER_WORDS or not (pending.options or pending.work_type is None)
    return "answer" if act != "question" and is_reply and not is_social else "superseded"


def read_answer(
    pending: Clarification, own: Ranking, own_choice: Choice, context: Sequence[ContextTurn], rules: Rules
) -> Answer:
    """What the open request means, now that the turn ranked in `own` has answered it."""
    parse = own.parse
    assert parse.joined is not None and parse.pending is not None
    # A rewrite of the bare answer would outweigh the request that it answers.
    restated = parse.rewrite if parse.rewrite and _asks(parse.rewrite) else None
    whole = rank_text(Parse(parse.joined, parse.prolog, restated), context, rules)
    names_work = _asks(parse.raw) and not _asks(parse.pending)
    subject = (
        own if own.work_items or names_work else rank_text(Parse(parse.pending, parse.prolog), context, rules)
    )
    option = (
        labelled_option(pending, parse.raw)
        or _picked_option(pending, own)
        or _named_option(pending, parse.raw)
    )
    if option and _is_open(Reading(option.act, option.work_type), whole, rules):
        return Answer(whole, subject, Choice(Alternative(option.act, option.work_type, 1.0)), True)
    work_type, adds_work = (
        own_choice.reading.work_type,
        parse.raw.votes or not (parse.pending.votes or pending.work_type),
    )
    if (
        work_type
        and adds_work
        and not own_choice.doubt
        and _is_open(Reading("request", work_type), whole, rules)
    ):
        return Answer(own._replace(parse=whole.parse), subject, own_choice)
    choice = choose(whole, rules)
    # Only the user or the clarifier may decide that a request was none, and a shrug adds nothing.
    adds = any(clause.mood not in INTERJECTIONS for clause in parse.raw.clauses)
    is_settled = adds and (choice.reading.act == "request" or pending.work_type is None)
    # The scorer does not know a team's own types, so one stands unless the answer names other work.
    is_own_type = pending.work_type not in (None, *WORK_TYPES) and not parse.raw.votes
    if (
        is_own_type
        and choice.reading.work_type
        and _is_open(Reading("request", pending.work_type), whole, rules)
    ):
        choice = choice._replace(reading=replace(choice.reading, work_type=pending.work_type))
    return Answer(whole, subject, choice if is_settled else choice._replace(doubt=choice.doubt or "route"))


def labelled_option(pending: Clarification, own: TextParse) -> Option | None:
    said = own.own_text.strip(" .!").casefold()
    return next((option for option in pending.options if said and option.label.casefold() == said), None)


def _is_open(reading: Reading, whole: Ranking, rules: Rules) -> bool:
    """A work type may have been switched off since it was offered."""
    return whole.limits.allows(reading) and reading.work_type in (None, *rules.workflows.of_work_type)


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


def _picked_option(pending: Clarification, ranking: Ranking) -> Option | None:
    """The offered reading that the answer picks, by its number or with a plain yes."""
    own = ranking.parse.raw
    if not pending.options:
        return None
    moods = {clause.mood for clause in own.clauses} - {"forbid"}
    says_yes = ("goahead" in moods or own.has("okay")) and moods <= {"goahead", "aside"}
    agrees = (says_yes or ranking.best().act == "proceed") and not ranking.limits.withholds
    return _number(pending, own) or (pending.options[0] if agrees else None)


def _number(pending: Clarification, own: TextParse) -> Option | None:
    said = [clause for clause in own.clauses if clause.mood != "forbid"]
    opening = own.words[: said[0].end] if said else []
    if len(opening) > _SHORT_ANSWER_WORDS or own.has("not") or own.own_text.lstrip().startswith("-"):
        return None
    if any(
        word.spelling not in _AROUND_AN_ORDINAL and word.word_class in ("other", "verb", "nounverb", "noun")
        for word in opening
    ):
        return None
    text = " ".join(own.text_of(clause.start, clause.end) for clause in said[:2]).lower()
    named = [
        option for option, ordinal in zip(pending.options, _ORDINALS, strict=False) if ordinal.search(text)
    ]
    return named[0] if len(named) == 1 else None


def _named_option(pending: Clarification, own: TextParse) -> Option | None:
    """The offered kind of work that a short answer names: "it's a bug". A long turn may do so by chance."""
    if len(own.words) > _SHORT_ANSWER_WORDS:
        return None
    decisive = {vote.work_type for vote in own.votes if vote.decisive}
    named = decisive or ({own.winner} if own.winner else set())
    matches = [option for option in pending.options if option.work_type and option.work_type in named]
    return matches[0] if len(matches) == 1 and len(named) == 1 else None


def _takes_up(pending: Clarification, ranking: Ranking, choice: Choice) -> bool:
    """Whether a request carries on the open one, or stands alone."""
    own, asked = ranking.parse.raw, ranking.parse.pending
    assert asked is not None
    if any(word.word_class == "instead" and word.spelling != "rather" for word in own.words[:2]):
        return False
    if len(own.words) > _LONG_ANSWER_WORDS and pending.options:
        return False
    was_about, is_about = _subjects(asked), _subjects(own)
    questions = "" if pending.options else " ".join(pending.questions).lower()
    if not _asks(own) or not is_about or any(each in was_about or each in questions for each in is_about):
        return True
    # "What should I do with it?" asks for a request, so any is taken for the answer.
    return not pending.options or own.has("pronoun") or choice.reading.work_type == pending.work_type


def _subjects(text: TextParse) -> set[str]:
    return {word.path or word.stem for word in text.words if word.path or word.word_class in _CONTENT}
