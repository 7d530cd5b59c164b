"""What the scorer sees of a turn: named features, each `kind:detail`.

Fitted scorers store weights by these names. Add kinds freely, but never change what a name means.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from turnout.domain.thread import ContextTurn
from turnout.reading.grammar.clauses import (
    ASKING,
    INTERJECTIONS,
    RULED_OUT,
    Clause,
    Parse,
    TextParse,
    changes_the_product,
    elect,
    only_halts,
    votes_of,
)
from turnout.reading.grammar.lexer import FILLERS, Word

_CUE_SHARE = 0.5
_SHORT_WORDS = 8
_TELLING = ASKING | {"question", "report"}
_UNWANTED = RULED_OUT | {"described", "solved"}
_NOT_OBJECTS = FILLERS | {"determiner", "pronoun", "preposition", "to", "subject", "comma", "number", "quote"}


class Group(NamedTuple):
    """Features that count for the same `share` in the sum. `source` starts the stored name of each."""

    source: str
    share: float
    names: Sequence[str] = ()
    words: Sequence[Word] = ()
    """Each stands for its `word_features`, which a scorer can look up once and remember."""


def features(parse: Parse, context: Sequence[ContextTurn] = ()) -> list[Group]:
    groups = [Group("context", _CUE_SHARE, _context(parse, context)), *text_features(parse.raw, "turn")]
    if parse.rewrite is not None:
        groups += text_features(parse.rewrite, "rewrite")
    return groups


def text_features(text: TextParse, source: str) -> list[Group]:
    """Clauses and words count for less as they grow in number, so that a long turn keeps its cues."""
    words = _wanted_words(text)
    clauses, phrasing = _clauses(text), _phrasing(text)
    each = 1.5 / sqrt(len(words) + len(text.pasted_words) + 2)
    return [
        Group(source, _CUE_SHARE, _outline(text)),
        Group(source, 1.8 / sqrt(len(clauses) + 4), clauses),
        Group(source, each, phrasing, words),
    ]


def word_features(word: Word) -> list[str]:
    """The first is the word itself; the rest let a word that was never seen borrow from those like it."""
    names = [f"word:{word.sense}", f"class:{word.word_class} {word.form}"]
    if word.path:
        names.append(f"file:{_extension(word.path)}")
    elif len(word.spelling) > 3 and word.spelling[0] != "<":
        edged = f"<{word.spelling}>"
        names += [f"letters:{edged[at : at + 4]}" for at in range(len(edged) - 3)]
    if word.spelling != word.sense:
        names.append(f"spelt:{word.spelling}")
    if subject := word.entry.topic or word.entry.target:
        names.append(f"topic:{subject}")
    return names


def _extension(path: str) -> str:
    return path.rpartition(".")[2][-5:].lower()


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _wanted_words(text: TextParse) -> list[Word]:
    """Words of work that is forbidden, taken back or already done would be taken for asking."""
    unwanted = [
        clause._replace(head=clause.head + (clause.mood == "forbid"))
        for clause in text.clauses
        if clause.mood in _UNWANTED
        and not (clause.mood == "forbid" and changes_the_product(text.words[clause.head : clause.end]))
    ]
    return list({word.spelling: word for word in text.words_outside(unwanted)}.values())


def _phrasing(text: TextParse) -> list[str]:
    words = text.words
    names = [f"pair:{first.sense} {second.sense}" for first, second in pairwise(words)]
    names += [f"pasted:{word.sense}" for word in text.pasted_words]
    for clause in text.clauses:
        if clause.mood in ASKING or clause.mood == "forbid":
            kind = "forbidden" if clause.mood == "forbid" else "asked"
            names += [f"{kind}:{word.sense}" for word in words[clause.head : clause.end]]
    return _distinct(names)


def _clauses(text: TextParse) -> list[str]:
    words = text.words
    names: list[str] = []
    for clause in text.clauses:
        head, mood = words[clause.head], _plain_mood(clause)
        shape = " ".join([word.word_class for word in words[clause.head : min(clause.head + 3, clause.end)]])
        names += (f"head:{mood} {head.sense}", f"head_work:{mood} {_work(head)}", f"shape:{shape}")
        names += [f"clause_vote:{mood} {_work(words[at])}" for at in clause.voters]
        if mood == "ask":
            following = words[clause.head + 1 : min(clause.head + 8, clause.end)]
            for word in [word for word in following if word.word_class not in _NOT_OBJECTS][:3]:
                entry = word.entry
                kind = entry.work_type or entry.topic or entry.target or (word.path and _extension(word.path))
                names += (f"object:{word.sense}", f"verb_object:{head.entry.work_type} {kind}")
    return _distinct(names)


def _outline(text: TextParse) -> list[str]:
    words = text.words
    names = ["bias:", f"winner:{text.winner}", f"length:{len(words).bit_length()}"]
    names += [f"mood:{clause.mood}" for clause in text.clauses]
    names += [
        f"marked:{clause.mood}" for clause in text.clauses if words[clause.end - 1].word_class == "query"
    ]
    names += [f"vote:{vote.work_type} {'decisive' if vote.decisive else 'generic'}" for vote in text.votes]
    names += [f"pasted_vote:{word.entry.work_type}" for word in text.pasted_words if word.entry.decisive]
    if kinds := {vote.work_type for vote in text.votes if vote.decisive}:
        names.append(f"{'undisputed' if len(kinds) == 1 else 'disputed'}:{text.winner}")
    if only_halts(text):
        names.append("stop_order:")
    if len(words) <= 4:
        names.append("whole:" + " ".join([word.sense for word in words]))
    if counted := [clause for clause in text.clauses if clause.mood not in INTERJECTIONS] or text.clauses:
        names += _edges(words, counted[0], counted[-1])
        names += _balance(words, counted)
    return _distinct(names)


def _edges(words: list[Word], first: Clause, last: Clause) -> list[str]:
    return [
        f"first:{words[0].sense}",
        f"last:{words[-1].sense}",
        f"first_mood:{first.mood}",
        f"last_mood:{last.mood}",
        f"first_head:{words[first.head].sense}",
        f"last_head:{words[last.head].sense}",
        "opening:" + " ".join([word.sense for word in words[first.head : first.head + 2]]),
        "ending:" + " ".join([word.sense for word in words[-2:]]),
    ]


def _balance(words: list[Word], clauses: list[Clause]) -> list[str]:
    """How the asking, the questions and the reports in a turn stand to each other."""
    telling = [clause for clause in clauses if clause.mood in _TELLING]
    asks = [clause for clause in telling if clause.mood in ASKING]
    moods = [_plain_mood(clause) for clause in telling]
    mark = " ?" if words[-1].word_class == "query" else ""
    names = [
        f"moods:{' '.join(sorted(set(moods)))}{mark}",
        f"balance:{min(moods.count('question'), 3)} {min(len(asks), 3)}",
    ]
    if telling:
        names.append(f"first_tell:{telling[0].mood} {elect(votes_of(words, telling[:1]))}")
        names.append(f"last_tell:{telling[-1].mood} {elect(votes_of(words, telling[-1:]))}")
    if asks:
        names.append(f"first_ask:{words[asks[0].head].sense}")
        names.append(f"first_ask_work:{elect(votes_of(words, asks[:1]))}")
        names.append(f"ask_winner:{elect(votes_of(words, asks))}")
    return names


def _plain_mood(clause: Clause) -> str:
    return "ask" if clause.mood in ASKING else clause.mood


def _work(word: Word) -> str:
    return f"{word.entry.work_type} {'decisive' if word.entry.decisive else 'generic'}"


def _context(parse: Parse, context: Sequence[ContextTurn]) -> list[str]:
    size = "short" if len(parse.raw.words) <= _SHORT_WORDS else "long"
    names = [f"after:{context[-1].role if context else None} {size}"]
    if context and context[-1].role == "assistant" and "?" in context[-1].text[-100:]:
        names.append(f"was_asked:{size}")
    if parse.earlier:
        names.append(f"earlier:{parse.earlier.winner}")
    if parse.offer:
        names.append(f"offer:{parse.offer.winner}")
    return names
