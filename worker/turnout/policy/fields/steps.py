"""What a verdict says of a turn's clauses: those left over, and the steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turnout.domain.kinds import WORK_TYPES, Relation, WorkType
from turnout.domain.thread import ContextTurn
from turnout.domain.verdict import Alternative, Step
from turnout.policy.fields.constraints import MAX_CLAUSE_CHARS, MAX_LISTED
from turnout.policy.fields.intent import build_intent
from turnout.policy.gate import pooled
from turnout.policy.ranking import Ranking
from turnout.policy.rules import Rules
from turnout.policy.work_items import Outline, WorkItem
from turnout.reading.grammar.clauses import ASKING, HALTING, Clause, Link, Parse, TextParse, elect, votes_of
from turnout.text.clip import shorten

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


def split(
    ranking: Ranking, main: WorkType | None, context: Sequence[ContextTurn], rules: Rules, *, dispatched: bool
) -> Compound:
    text, clauses = ranking.outline
    if len(clauses) < 2:
        return Compound(work_types=(main,) if main else ())
    chain = tuple([_RELATION_OF.get(clause.link, "comma") for clause in clauses[1 : MAX_LISTED + 1]])
    if main is None:
        return Compound(len(clauses), chain)
    items, steps = ranking.work_items, []
    if rules.compound_dispatch and dispatched and items:
        steps = [_step(at, item, text, ranking.parse, context, rules) for at, item in enumerate(items, 1)]
        carried = [clause for item in items for clause in item.clauses]
    else:
        leading = next((item for item in items if item.work_type == main), None)
        carried = leading.clauses if leading else [_main_clause(ranking.outline, main)]
    dropped = [
        shorten(text.text_of(clause.start, clause.end), MAX_CLAUSE_CHARS)
        for clause in clauses
        if clause.mood != "forbid" and clause.mood not in HALTING and clause not in carried
    ]
    work_types = tuple(dict.fromkeys([main, *[item.work_type for item in items]]))
    return Compound(len(clauses), chain, tuple(dropped[:MAX_LISTED]), tuple(steps), work_types)


def _main_clause(outline: Outline, main: WorkType) -> Clause:
    def claim(clause: Clause) -> tuple[bool, bool, bool, bool]:
        wants = clause.mood in ASKING or clause.mood == "report"
        names_it = elect(votes_of(outline.text.words, [clause])) == main
        return clause.link != "because", wants, names_it, clause.mood in ASKING

    return max(outline.clauses[:MAX_LISTED], key=claim)


def _step(
    number: int, item: WorkItem, text: TextParse, parse: Parse, context: Sequence[ContextTurn], rules: Rules
) -> Step:
    readings = [
        Alternative("request", work_type, round(chance, 3))
        for work_type, chance in zip(WORK_TYPES, item.chances, strict=True)
    ]
    own = readings.pop(WORK_TYPES.index(item.work_type))
    passes = pooled(own, readings, rules.workflows) >= rules.min_confidence
    words = [word for clause in item.clauses for word in text.words[clause.start : clause.end]]
    intent = build_intent(item.work_type, parse, context, rules, words)
    workflow, stages = rules.workflows.plan(intent) if passes else (None, ())
    said = "; ".join(_step_text(text, clause) for clause in item.clauses)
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
