"""What a parser says of a text. The grammar and the keyword tier both give this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from turnout.domain.kinds import WorkType
from turnout.domain.verdict import Vote
from turnout.reading.grammar.lexer import Word
from turnout.reading.grammar.word_classes import WordClass
from turnout.text.segments import Segment

Mood = Literal[
    "order",  # add a retry
    "polite",  # could you add a retry?
    "wish",  # I'd like a retry; it should retry
    "report",  # the retry doesn't fire
    "question",  # why does it retry
    "forbid",  # don't retry
    "stop",  # stop
    "cease",  # stop editing
    "wait",  # hold on
    "goahead",  # yes
    "refusal",  # no
    "aside",  # thanks
    "withdrawn",  # add a retry [no, don't]
    "described",  # I added a retry
    "solved",  # the error is gone
    "statement",
    "paste",
]
Link = Literal["start", "sentence", "item", "comma", "and", "then", "but", "because", "before", "after"]

ASKING = frozenset({"order", "polite", "wish"})
HALTING = frozenset({"stop", "cease", "wait"})
RULED_OUT = frozenset({"forbid", "withdrawn"})
INTERJECTIONS = frozenset({"goahead", "refusal", "aside"})


class Clause(NamedTuple):
    start: int
    end: int
    link: Link
    """How it joins the clause before. `before` and `after` also lead a sentence: "before you push, ..."."""
    mood: Mood
    head: int
    """Where its first word that counts stands, past fillers and forms of asking."""
    voters: list[int]
    """Where the words stand that name work and are not negated."""


@dataclass(frozen=True, slots=True)
class TextParse:
    segments: list[Segment]
    tokens: list[str]
    words: list[Word]
    clauses: list[Clause]
    by_grammar: bool
    pasted_words: list[Word]
    """The first and last words of what was pasted or quoted."""
    votes: tuple[Vote, ...]
    winner: WorkType | None

    def text_of(self, start: int, end: int) -> str:
        return "".join(self.tokens[start:end]).strip()

    @property
    def own_text(self) -> str:
        return " ".join(text for origin, text in self.segments if origin == "own")

    @property
    def is_all_own(self) -> bool:
        return all(origin == "own" for origin, _ in self.segments)

    @property
    def said(self) -> str:
        """The text without the blocks that a tool added."""
        return "".join([text for origin, text in self.segments if origin != "injected"]).strip()

    def words_outside(self, clauses: Iterable[Clause]) -> list[Word]:
        """All words but those of `clauses`, which must be in order."""
        kept, start = [], 0
        for clause in clauses:
            kept += self.words[start : clause.head]
            start = clause.end
        return kept + self.words[start:] if start else self.words

    def has(self, word_class: WordClass) -> bool:
        return any(word.word_class == word_class for word in self.words)


@dataclass(frozen=True, slots=True)
class Parse:
    """A turn, and the texts that it is read beside."""

    raw: TextParse
    prolog: bool
    rewrite: TextParse | None = None
    earlier: TextParse | None = None
    """The user's previous turn, parsed only where this one leans on it."""
    offer: TextParse | None = None
    """The end of the agent's last message, likewise."""
    pending: TextParse | None = None
    """The thread's open request."""
    joined: TextParse | None = None
    """The open request with all its answers, where this turn may be one."""


def votes_of(words: list[Word], clauses: Iterable[Clause]) -> tuple[Vote, ...]:
    """A word that names no work votes only as a negated behaviour ("doesn't load"), which reports a fault."""
    voters = (words[at] for clause in clauses for at in clause.voters)
    return tuple(
        Vote(word.path or word.spelling, word.entry.work_type, word.entry.decisive)
        if word.entry.work_type
        else Vote(word.spelling, "fix", True)
        for word in voters
    )


def elect(votes: tuple[Vote, ...]) -> WorkType | None:
    """Decisive words outrank generic ones; most votes win, and the leftmost breaks a tie."""
    counted = [vote.work_type for vote in votes if vote.decisive] or [vote.work_type for vote in votes]
    if len(counted) <= 2:
        return counted[0] if counted else None
    tally = Counter(counted)
    return max(tally, key=tally.__getitem__)


def asks_for_work(text: TextParse, clause: Clause) -> bool:
    """Some clauses have the form of asking, and name no work: "I need a minute"."""
    if clause.mood not in ASKING:
        return False
    head = text.words[clause.head]
    return (
        bool(clause.voters) or head.word_class in ("halt", "likewise", "behaviour") or head.spelling == "use"
    )


def changes_the_product(words: list[Word]) -> bool:
    """Whether a prohibition binds the software, not the agent, as "don't show the banner" does."""
    verbs = [word for word in words if word.word_class in ("verb", "nounverb", "behaviour")]
    return bool(verbs) and verbs[0].word_class == "behaviour" and verbs[0].spelling != "work"


def only_halts(text: TextParse) -> bool:
    """Whether a clause halts, and none asks for work or says to go on."""
    moods = {clause.mood for clause in text.clauses}
    is_halting = not moods.isdisjoint(HALTING) and "goahead" not in moods
    return is_halting and not any(asks_for_work(text, clause) for clause in text.clauses)
