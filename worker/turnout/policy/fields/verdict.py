"""Writes a settled case as a verdict."""

from __future__ import annotations

from turnout.domain.digest import trace_hash, verdict_id
from turnout.domain.kinds import ROUTE_OF, WorkType
from turnout.domain.thread import Clarification, Thread
from turnout.domain.turn import Assessment
from turnout.domain.verdict import SCHEMA, Evidence, Inputs, Verdict
from turnout.policy.clarifying.case import Case
from turnout.policy.fields.constraints import constraints_of
from turnout.policy.fields.intent import build_intent
from turnout.policy.fields.reasons import reasons
from turnout.policy.fields.steps import split
from turnout.policy.fields.task import task_of
from turnout.policy.gate import alternatives
from turnout.policy.memory import dispatch_meant
from turnout.policy.read_turn import ReadTurn
from turnout.policy.rules import Rules
from turnout.policy.stop import Halt
from turnout.text.clip import clip, shorten

_TITLE_CHARS = 80
_MAX_VOTES = 16
_QUESTION_MARKS = ("?", "？", "؟")


def ends_in_a_question_mark(read: ReadTurn) -> bool:
    return read.own.text.endswith(_QUESTION_MARKS)


def inputs_of(
    read: ReadTurn,
    thread: Thread,
    pending: Clarification | None,
    assessment: Assessment | None,
    overdue: bool,
) -> Inputs:
    return Inputs(
        assessment=assessment,
        open_clarification=pending,
        overdue=overdue,
        prolog=read.parse.prolog,
        second_opinion=read.opinions.encoder,
        encoder=read.opinions.details,
        model_opinion=read.rewrite.opinion,
        offer=read.offer if read.offer.is_anothers or read.offer.text != thread.offer else None,
        addressees=read.own.addressees,
    )


def build_verdict(
    case: Case, read: ReadTurn, halt: Halt, thread: Thread, inputs: Inputs, rules: Rules
) -> Verdict:
    turn, parse, reading = read.turn, case.ranking.parse, case.choice.reading
    dispatched = case.route == "dispatch"
    as_sent = clip(turn.text) if read.own.to_agent else ""
    intent = (
        build_intent(reading.work_type, parse, thread.context, rules, None, as_sent)
        if reading.work_type
        else None
    )
    workflow, stages = (
        rules.workflows.plan(intent, triage=case.choice.triage) if intent and dispatched else (None, ())
    )
    compound = split(case.subject, reading.work_type, thread.context, rules, dispatched=dispatched)
    evidence = _evidence(case, compound.work_types)
    said = read.parse.raw.said or clip(turn.text).lstrip()
    verdict = Verdict(
        schema=SCHEMA,
        id=verdict_id(turn),
        thread_id=turn.thread_id,
        turn_id=turn.turn_id,
        requester=turn.requester,
        repo=turn.repo,
        sent_at=turn.sent_at,
        metadata=turn.metadata,
        source=turn.source,
        route=case.route,
        act=reading.act,
        confidence=reading.confidence,
        alternatives=alternatives(case.ranking, reading),
        is_question=ends_in_a_question_mark(read),
        needs_disambiguation=case.route == "clarify",
        title=shorten(said.partition("\n")[0][: 4 * _TITLE_CHARS], _TITLE_CHARS),
        text=turn.text,
        text_truncated=False,
        context=thread.context,
        task=task_of(case, read),
        constraints=constraints_of(parse.raw, is_go_ahead=case.route == "proceed" or case.by_person),
        interrupts=case.route == "stop"
        or halt.kind == "beside_work"
        or (halt.kind == "maybe" and dispatched),
        refers_to=dispatch_meant(thread, turn.requester),
        normalized_text=read.rewrite.text,
        normalization=read.rewrite.normalization,
        intent=intent,
        workflow=workflow,
        stages=stages,
        questions=case.questions,
        clarification=case.report,
        clause_count=compound.clause_count,
        relation_chain=compound.relation_chain,
        dropped_clauses=compound.dropped_clauses,
        steps=compound.steps,
        evidence=evidence,
        reasons=(*reasons(case, read, halt, evidence), *case.reasons),
        inputs=inputs,
        versions=rules.versions,
        trace_hash="",
        event_source=turn.event_source,
        replaces=turn.replaces,
        route_confidence=_route_confidence(case),
        options=case.options,
    )
    # The hash covers the other fields, and nobody else has the verdict yet.
    object.__setattr__(verdict, "trace_hash", trace_hash(verdict))
    return verdict


def _route_confidence(case: Case) -> float:
    """The probability that the route is the one for the act that the person meant."""
    if case.by_person or case.by_clarifier:
        return case.choice.reading.confidence
    act = next(act for act, route in ROUTE_OF.items() if route == case.route)
    return round(min(case.ranking.acts[act], 1.0), 3)


def _evidence(case: Case, work_types: tuple[WorkType, ...]) -> Evidence:
    parse = case.ranking.parse
    text = parse.rewrite if parse.rewrite and parse.rewrite.votes else parse.raw
    grammar_hit = parse.raw.by_grammar or bool(parse.rewrite and parse.rewrite.by_grammar)
    decisive = [vote for vote in text.votes if vote.decisive]
    return Evidence(
        tier="clarifier" if case.by_clarifier else "grammar" if grammar_hit else "vocabulary",
        grammar_hit=grammar_hit,
        decisive_hits=len(decisive),
        winning_hits=sum(vote.work_type == text.winner for vote in decisive or text.votes),
        votes=text.votes[:_MAX_VOTES],
        guards=case.ranking.limits.guards,
        work_types=work_types,
    )
