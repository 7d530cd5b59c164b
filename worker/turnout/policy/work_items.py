"""Finds the separate pieces of work that a request asks for, in the order to do them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from turnout.domain.kinds import WORK_TYPES, WorkType
from turnout.reading.features import text_features
from turnout.reading.grammar.clauses import (
    INTERJECTIONS,
    Clause,
    Parse,
    TextParse,
    asks_for_work,
    elect,
    votes_of,
)
from turnout.reading.scorer import Scorer, variant_of

MAX_WORK_ITEMS = 8

# A clause is work of its own where its chance alone, times the turn's chance of that work, reaches this.
_APART = 0.002
_PLAIN_ALONE = 0.4


@dataclass(slots=True)
class WorkItem:
    """Neighbouring clauses that ask for one kind of work."""

    work_type: WorkType
    chances: list[float]
    """Of each work type, with its first clause scored as a turn of its own."""
    clauses: list[Clause]

    @property
    def chance(self) -> float:
        return self.chances[WORK_TYPES.index(self.work_type)]


class Outline(NamedTuple):
    """The text whose clauses a verdict reports: the rewrite, unless that has lost one of the turn's."""

    text: TextParse
    clauses: list[Clause]


def outline_of(parse: Parse) -> Outline:
    own = Outline(parse.raw, _counted(parse.raw))
    if parse.rewrite is None:
        return own
    restated = Outline(parse.rewrite, _counted(parse.rewrite))
    says = sum(clause.mood == "question" or asks_for_work(own.text, clause) for clause in own.clauses)
    return own if len(restated.clauses) < 2 <= says else restated


def find_work_items(outline: Outline, whole: list[float], scorer: Scorer, prolog: bool) -> list[WorkItem]:
    """`whole` is the turn's probability for each work type. A lone item is no compound: none is given."""
    text = outline.text
    clauses = _working(text, _in_running_order(outline))[:MAX_WORK_ITEMS]
    kinds = {elect(votes_of(text.words, [clause])) for clause in clauses}
    if len(kinds) < 2:
        return []
    main = max(range(len(WORK_TYPES)), key=whole.__getitem__)
    items: list[WorkItem] = []
    for clause in clauses:
        chances = _chances(text, clause, scorer, prolog)
        best = max(range(len(WORK_TYPES)), key=chances.__getitem__)
        is_apart = whole[best] > 0 and (
            chances[best] * whole[best] >= _APART or _is_plain(text, clause, best, chances)
        )
        work_type = WORK_TYPES[best if is_apart else main]
        if items and (items[-1].work_type == work_type or not is_apart):
            items[-1].clauses.append(clause)
        else:
            items.append(WorkItem(work_type, chances, [clause]))
    return items if len(items) > 1 else []


def _is_plain(text: TextParse, clause: Clause, best: int, chances: list[float]) -> bool:
    """Whether the clause's own verb names the work that it scores best for."""
    verb = text.words[clause.head].entry
    return chances[best] >= _PLAIN_ALONE and verb.decisive and verb.work_type == WORK_TYPES[best]


def _counted(text: TextParse) -> list[Clause]:
    """Thanks and go-aheads are not clauses of the request, and a paste is its attachment."""
    words = text.words
    return [
        clause
        for clause in text.clauses
        if clause.mood not in INTERJECTIONS and words[clause.head].word_class not in ("pasted", "error")
    ]


def _in_running_order(outline: Outline) -> list[Clause]:
    """Later work may come first: "before you push, test", "push after you test", "push, but first test"."""
    words, clauses = outline.text.words, outline.clauses
    places = [float(at) for at in range(len(clauses))]
    for at, clause in enumerate(clauses):
        leads = at + 1 < len(clauses) and clauses[at + 1].link == "comma"
        edges = [*words[clause.start : clause.head], words[clause.end - 1]]
        if clause.link == "before" and leads:
            joined = takewhile(lambda each: each.link in ("comma", "and", "then"), clauses[at + 1 :])
            places[at] += len(list(joined)) + 0.5
        elif clause.link == "after" and not leads:
            places[at] -= 1.5
        elif clause.link != "item" and any(word.spelling == "first" for word in edges):
            places[at] -= len(clauses)
    return [clauses[at] for at in sorted(range(len(clauses)), key=places.__getitem__)]


def _working(text: TextParse, clauses: list[Clause]) -> list[Clause]:
    """The clauses that ask for work. An opening report of a fault is one, unless another asks for the fix."""
    asking = [clause for clause in clauses if clause.link != "because" and asks_for_work(text, clause)]
    follows_report = asking and clauses[0].mood == "report" and asking[0].link in ("and", "then")
    if follows_report and all(elect(votes_of(text.words, [clause])) != "fix" for clause in asking):
        return [clauses[0], *asking]
    return asking


def _chances(text: TextParse, clause: Clause, scorer: Scorer, prolog: bool) -> list[float]:
    start = clause.head if clause.link in ("before", "after") else clause.start
    voters = [at - start for at in clause.voters if at >= start]
    alone = Clause(0, clause.end - start, "start", clause.mood, clause.head - start, voters)
    votes = votes_of(text.words, [clause])
    part = TextParse([], [], text.words[start : clause.end], [alone], True, [], votes, elect(votes))
    chances = scorer.score(text_features(part, "turn"), variant_of(prolog=prolog, rewritten=False))
    return chances[: len(WORK_TYPES)]
