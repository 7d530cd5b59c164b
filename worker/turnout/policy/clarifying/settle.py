"""Settles a turn's route: the gate, the clarifier's assessment, and the clarifying conversation."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from turnout.domain.kinds import ROUTE_OF, Reading, Route
from turnout.domain.thread import Clarification, Exchange, Option, Thread
from turnout.domain.turn import MAX_QUESTION_CHARS, MAX_QUESTIONS, Assessment, Turn
from turnout.domain.verdict import Alternative, ClarificationReport, ClarificationStatus, NeedsAssessment
from turnout.policy.clarifying import questions
from turnout.policy.clarifying.answers import bearing, read_answer
from turnout.policy.ranking import Ranking, rank
from turnout.policy.rules import Rules
from turnout.reading.grammar.clauses import Parse
from turnout.text.clip import clip, clip_bytes, shorten

SETTLED = 0.98
MAX_ROUNDS = 3
_MAX_REQUEST_BYTES = 8_000
_MAX_ANSWER_BYTES = 2_000


@dataclass(slots=True)
class Case:
    """The matter being settled: this turn, or the open request that it answers."""

    parse: Parse
    ranking: Ranking
    reading: Alternative
    sure: bool
    subject: Ranking
    """Of the text whose clauses the verdict reports. Answers are no clauses of their request."""
    answered: Clarification | None = None
    """The open request, with this turn as its latest answer."""
    route: Route = "clarify"
    by_clarifier: bool = False
    questions: tuple[str, ...] = ()
    report: ClarificationReport | None = None
    left_open: Clarification | None = None
    reasons: list[str] = field(default_factory=list)


def settle(
    turn: Turn,
    thread: Thread,
    parse: Parse,
    assessment: Assessment | None,
    rules: Rules,
    *,
    is_question: bool,
    overdue: bool,
    can_assess: bool,
) -> Case | NeedsAssessment:
    ranking = rank(parse, thread.context, rules, must_answer=is_question and rules.strict_questions)
    case = Case(parse, ranking, ranking.best, ranking.passes(rules), ranking)
    if thread.clarification and rules.clarifier != "off":
        _take_up(case, thread.clarification, turn, thread, rules)
    if overdue and case.reading.act in ("request", "proceed"):
        case.reasons.append("Withheld: the turn is older than max_turn_age.")
        return _ask(case, turn, thread, rules, stale=True)
    gate_holds = rules.clarifier == "gate" and case.reading.act == "request"
    if case.sure and not gate_holds:
        return _release(case)
    if not case.sure:
        case.reasons.append(_why_unsure(case, rules))
    if rules.clarifier != "off" and "blank" not in case.ranking.guards:
        if assessment is None and can_assess:
            return _brief(case, turn, thread)
        if assessment is not None and _accept(case, assessment):
            return _release(case)
    if gate_holds:
        case.reasons.append("Withheld: only the clarifier can release a request.")
    return _ask(case, turn, thread, rules, assessment=assessment)


def _take_up(case: Case, pending: Clarification, turn: Turn, thread: Thread, rules: Rules) -> None:
    """Make the case that of the open request, if this turn answers it."""
    own, ranking = case.parse.raw, case.ranking
    if ranking.best.act == "stop":
        _close(case, pending, "cancelled", "The stop order cancels the open clarification.")
    elif turn.requester != pending.requester or not own.words:
        case.left_open = pending
    elif (how := bearing(pending, ranking)) == "superseded":
        _close(case, pending, how, "The turn is about something else, so the open clarification ends.")
    elif how == "cancelled":
        case.reading, case.sure = Alternative("remark", None, 1.0), True
        _close(case, pending, how, "The user declined, so the open clarification ends.")
    else:
        exchange = Exchange(pending.questions, clip_bytes(clip(turn.text), _MAX_ANSWER_BYTES))
        case.answered = replace(pending, exchanges=(*pending.exchanges, exchange), questions=(), options=())
        answer = read_answer(pending, ranking, thread.context, rules)
        case.parse, case.ranking, case.subject = answer.whole, answer.ranking, answer.subject
        case.reading, case.sure = answer.reading, answer.sure
        if answer.picked:
            case.reasons.append("The user picked this reading from those offered.")


def _close(case: Case, pending: Clarification, status: ClarificationStatus, reason: str) -> None:
    case.report = _report(status, pending)
    case.reasons.append(reason)


def _why_unsure(case: Case, rules: Rules) -> str:
    if case.reading.act == "unclear" or case.ranking.pooled >= rules.min_confidence:
        return "Withheld: it is not clear what is wanted."
    return f"Withheld: {case.ranking.pooled:g} is under min_confidence {rules.min_confidence:g}."


def _brief(case: Case, turn: Turn, thread: Thread) -> NeedsAssessment:
    answered = case.answered
    request, exchanges = (answered.request, answered.exchanges) if answered else (clip(turn.text), ())
    readings = (case.reading, *[other for other in case.ranking.others if other != case.reading])
    return NeedsAssessment(turn.thread_id, request, thread.context, exchanges, readings)


def _accept(case: Case, assessment: Assessment) -> bool:
    """Take the clarifier's reading, if it is sure and no guard bars it."""
    if assessment.failure:
        case.reasons.append(f"The clarifier gave no answer ({assessment.failure}).")
        return False
    if not SETTLED <= assessment.confidence <= 1:
        case.reasons.append(f"The clarifier's confidence, {assessment.confidence:g}, is under {SETTLED}.")
        return False
    guessed = case.reading.work_type or (case.answered and case.answered.work_type)
    act = assessment.act or ("request" if guessed else case.reading.act)
    if act == "proceed" and guessed:
        # A model that calls a request a go-ahead means to let it through, not to lose it.
        act = "request"
    reading = Reading(act, (assessment.work_type or guessed or None) if act == "request" else None)
    if act == "unclear" or (act == "request" and reading.work_type is None):
        case.reasons.append("The clarifier named no reading.")
        return False
    if reading not in case.ranking.allowed:
        case.reasons.append(f"A guard bars the clarifier's reading, {reading}.")
        return False
    case.reading = Alternative(*reading, round(assessment.confidence, 3))
    case.by_clarifier = True
    case.reasons = [reason for reason in case.reasons if not reason.startswith("Withheld")]
    case.reasons.append(
        f"The clarifier settled it: {shorten(assessment.rationale, 200) or 'no rationale given'}"
    )
    return True


def _release(case: Case) -> Case:
    case.route = ROUTE_OF[case.reading.act]
    if case.answered:
        case.report = _report("settled", case.answered)
    return case


def _ask(
    case: Case,
    turn: Turn,
    thread: Thread,
    rules: Rules,
    *,
    assessment: Assessment | None = None,
    stale: bool = False,
) -> Case:
    if case.answered and len(case.answered.exchanges) >= MAX_ROUNDS:
        case.route = "note"
        _close(
            case, case.answered, "dropped", f"Dropped: still unclear after {MAX_ROUNDS} rounds of questions."
        )
        return case
    if "blank" in case.ranking.guards:
        case.questions = (questions.BLANK,)
        return case
    matter = case.answered or _opened(turn, thread, case.reading)
    if stale:
        options: tuple[Option, ...] = (Option(case.reading.act, case.reading.work_type),)
        case.questions = (questions.still_wanted(matter.request),)
    else:
        case.questions, options = _questions(case, matter, assessment)
    case.report = _report("asked", matter)
    if rules.clarifier != "off":
        if case.left_open:
            case.reasons.append("This replaces another requester's open clarification.")
        case.left_open = replace(matter, questions=case.questions, options=options)
    return case


def _opened(turn: Turn, thread: Thread, reading: Alternative) -> Clarification:
    request = clip_bytes(clip(turn.text), _MAX_REQUEST_BYTES)
    return Clarification(
        request, turn.turn_id, turn.requester, work_type=reading.work_type, offer=thread.offer
    )


def _questions(
    case: Case, matter: Clarification, assessment: Assessment | None
) -> tuple[tuple[str, ...], tuple[Option, ...]]:
    """What to ask, and the readings that it offers."""
    if assessment is not None and not assessment.failure:
        asked = [
            shorten(question, MAX_QUESTION_CHARS) for question in assessment.questions if question.strip()
        ]
        return tuple(asked[:MAX_QUESTIONS]) or (questions.GENERAL,), ()
    if "off_topic" in case.ranking.guards:
        return (questions.OFF_TOPIC,), ()
    options = () if case.sure else questions.options(case.ranking, has_offer=matter.offer is not None)
    return (questions.choice(matter.request, options) if options else questions.GENERAL,), options


def _report(status: ClarificationStatus, matter: Clarification) -> ClarificationReport:
    return ClarificationReport(status, matter.request, matter.turn_id, matter.exchanges)
