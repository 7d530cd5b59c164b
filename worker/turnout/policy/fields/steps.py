"""What a verdict says of a turn's clauses: constraints, those left over, and the steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turnout.domain.kinds import WORK_TYPES, Relation, WorkType
from turnout.domain.thread import ContextTurn
from turnout.domain.verdict import Alternative, Step
from turnout.policy.fields.intent import build_intent
from turnout.policy.gate import pooled
from turnout.policy.ranking import Ranking
from turnout.policy.rules import Rules
from turnout.policy.work_items import Outline, WorkItem
from turnout.reading.grammar.clauses import ASKING, HALTING, Clause, Link, Parse, TextParse, elect, votes_of
from turnout.text.clip import shorten

_MAX_LISTED = 24
_MAX_CLAUSE_CHARS = 300
_MAX_STEP_CHARS = 1_000
_RELATION_OF: Mapping[Link, Relation] = {
    "and": "and",
    "then": "and",
    "before": "and",
    "after": "and",
    "but": "but",
    "because": "because",
}


class Compound(NamedTuple):
    clause_count: int = 1
    relation_chain: tuple[Relation, ...] = ()
    dropped_clauses: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    work_types: tuple[WorkType, ...] = ()


def constraints_of(text: TextParse) -> tuple[str, ...]:
    """Each prohibition, in the user's own words. An item under "Do not:" is given with those words."""
    said, heading = [], ""
    for clause in text.clauses:
        if clause.mood == "forbid":
            words = shorten(text.text_of(clause.head, clause.end), _MAX_CLAUSE_CHARS)
            if clause.end - clause.head <= 2 and text.words[clause.head].word_class == "dont":
                heading = words
            if heading.endswith(":") and words == heading:
                continue
            is_item = clause.link == "item" and text.words[clause.head].word_class != "dont"
            said.append(f"{heading} {words}".lstrip() if is_item else words)
    return tuple(dict.fromkeys(said))[:_MAX_LISTED]


def split(
    ranking: Ranking, main: WorkType | None, context: Sequence[ContextTurn], rules: Rules, *, dispatched: bool
) -> Compound:
    text, clauses = ranking.outline
    if len(clauses) < 2:
        return Compound(work_types=(main,) if main else ())
    chain = tuple([_RELATION_OF.get(clause.link, "comma") for clause in clauses[1 : _MAX_LISTED + 1]])
    if main is None:
        return Compound(len(clauses), chain)
    pieces, steps = ranking.pieces, []
    if rules.compound_dispatch and dispatched and pieces:
        steps = [_step(at, piece, text, ranking.parse, context, rules) for at, piece in enumerate(pieces, 1)]
        carried = [clause for piece in pieces for clause in piece.clauses]
    else:
        leading = next((piece for piece in pieces if piece.work_type == main), None)
        carried = leading.clauses if leading else [_main_clause(ranking.outline, main)]
    dropped = [
        shorten(text.text_of(clause.start, clause.end), _MAX_CLAUSE_CHARS)
        for clause in clauses
        if clause.mood != "forbid" and clause.mood not in HALTING and clause not in carried
    ]
    work_types = tuple(dict.fromkeys([main, *[piece.work_type for piece in pieces]]))
    return Compound(len(clauses), chain, tuple(dropped[:_MAX_LISTED]), tuple(steps), work_types)


def _main_clause(outline: Outline, main: WorkType) -> Clause:
    def claim(clause: Clause) -> tuple[bool, bool, bool, bool]:
        wants = clause.mood in ASKING or clause.mood == "report"
        names_it = elect(votes_of(outline.text.words, [clause])) == main
        return clause.link != "because", wants, names_it, clause.mood in ASKING

    return max(outline.clauses[:_MAX_LISTED], key=claim)


def _step(
    number: int, piece: WorkItem, text: TextParse, parse: Parse, context: Sequence[ContextTurn], rules: Rules
) -> Step:
    readings = [
        Alternative("request", work_type, round(chance, 3))
        for work_type, chance in zip(WORK_TYPES, piece.chances, strict=True)
    ]
    own = readings.pop(WORK_TYPES.index(piece.work_type))
    passes = pooled(own, readings, rules.workflows) >= rules.min_confidence
    words = [word for clause in piece.clauses for word in text.words[clause.start : clause.end]]
    intent = build_intent(piece.work_type, parse, context, rules.agents, words)
    workflow, stages = rules.workflows.plan(intent) if passes else (None, ())
    said = "; ".join(_step_text(text, clause) for clause in piece.clauses)
    return Step(
        id=f"s{number}",
        text=shorten(said, _MAX_STEP_CHARS),
        intent=intent,
        confidence=own.confidence,
        route="dispatch" if passes else "clarify",
        workflow=workflow,
        stages=stages,
        after=(f"s{number - 1}",) if number > 1 else (),
    )


def _step_text(text: TextParse, clause: Clause) -> str:
    return text.text_of(clause.head if clause.link in ("before", "after") else clause.start, clause.end)
