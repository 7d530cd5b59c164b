"""Decides one turn. The same inputs always give the same verdict."""

from __future__ import annotations

from typing import Any

from turnout.domain.digest import trace_hash, verdict_id
from turnout.domain.kinds import WorkType
from turnout.domain.thread import Thread
from turnout.domain.turn import Assessment, Rewrite, Turn
from turnout.domain.verdict import SCHEMA, Decision, Evidence, Inputs, NeedsAssessment, Verdict
from turnout.policy.clarifying.settle import Case, settle
from turnout.policy.fields.intent import build_intent
from turnout.policy.fields.reasons import reasons
from turnout.policy.fields.steps import constraints_of, split
from turnout.policy.fields.task import task_of
from turnout.policy.rules import Rules
from turnout.reading.grammar.clauses import Parse
from turnout.reading.grammar.halting import interrupts
from turnout.text.clip import clip, shorten

_TITLE_CHARS = 80
_MAX_VOTES = 16
_QUESTION_MARKS = ("?", "？", "؟")


def decide(
    turn: Turn,
    thread: Thread,
    rewrite: Rewrite,
    parse: Parse,
    assessment: Assessment | None = None,
    *,
    rules: Rules,
    overdue: bool = False,
    can_assess: bool = False,
) -> Decision | NeedsAssessment:
    """The verdict and the thread's next state; or, only if `can_assess`, the need for an assessment."""
    text = clip(turn.text)
    is_question = text.rstrip().endswith(_QUESTION_MARKS)
    case = settle(
        turn,
        thread,
        parse,
        assessment,
        rules,
        is_question=is_question,
        overdue=overdue,
        can_assess=can_assess,
    )
    if isinstance(case, NeedsAssessment):
        return case
    reading, dispatched = case.reading, case.route == "dispatch"
    intent = reading.work_type and build_intent(reading.work_type, case.parse, thread.context, rules.agents)
    workflow, stages = rules.workflows.plan(intent) if intent and dispatched else (None, ())
    compound = split(case.subject, reading.work_type, thread.context, rules, dispatched=dispatched)
    evidence = _evidence(case, compound.work_types)
    constraints = constraints_of(case.parse.raw)
    ranked = (case.ranking.best, *case.ranking.others)
    fields: dict[str, Any] = {
        "schema": SCHEMA,
        "id": verdict_id(turn),
        "thread_id": turn.thread_id,
        "turn_id": turn.turn_id,
        "requester": turn.requester,
        "repo": turn.repo,
        "sent_at": turn.sent_at,
        "metadata": turn.metadata,
        "source": turn.source,
        "route": case.route,
        "act": reading.act,
        "confidence": reading.confidence,
        "alternatives": tuple(
            [it for it in ranked if (it.act, it.work_type) != (reading.act, reading.work_type)]
        ),
        "is_question": is_question,
        "needs_disambiguation": case.route == "clarify",
        "title": shorten(
            (parse.raw.said or text.lstrip()).partition("\n")[0][: 4 * _TITLE_CHARS], _TITLE_CHARS
        ),
        "text": turn.text,
        "text_truncated": False,
        "context": thread.context,
        "task": task_of(case, thread),
        "constraints": constraints,
        "interrupts": case.route == "stop" or interrupts(parse.raw),
        "refers_to": thread.last_dispatch,
        "normalized_text": rewrite.text,
        "normalization": rewrite.normalization,
        "intent": intent,
        "workflow": workflow,
        "stages": stages,
        "questions": case.questions,
        "clarification": case.report,
        "clause_count": compound.clause_count,
        "relation_chain": compound.relation_chain,
        "dropped_clauses": compound.dropped_clauses,
        "steps": compound.steps,
        "evidence": evidence,
        "reasons": (*reasons(reading, case.ranking, evidence, rules.scorer, parse.prolog), *case.reasons),
        "inputs": Inputs(assessment, thread.clarification, overdue, parse.prolog, parse.second_opinion),
        "versions": rules.versions,
        "event_source": turn.event_source,
    }
    verdict = Verdict(**fields, trace_hash=trace_hash(fields))
    after = thread.after(turn)
    last_dispatch = verdict.id if dispatched else thread.last_dispatch
    return Decision(verdict, Thread(after.context, after.recent_turns, last_dispatch, case.left_open))


def _evidence(case: Case, work_types: tuple[WorkType, ...]) -> Evidence:
    parse = case.parse
    text = parse.rewrite if parse.rewrite and parse.rewrite.votes else parse.raw
    grammar_hit = parse.raw.by_grammar or bool(parse.rewrite and parse.rewrite.by_grammar)
    decisive = [vote for vote in text.votes if vote.decisive]
    return Evidence(
        tier="clarifier" if case.by_clarifier else "grammar" if grammar_hit else "vocabulary",
        grammar_hit=grammar_hit,
        decisive_hits=len(decisive),
        winning_hits=sum(vote.work_type == text.winner for vote in decisive or text.votes),
        votes=text.votes[:_MAX_VOTES],
        guards=case.ranking.guards,
        work_types=work_types,
    )
