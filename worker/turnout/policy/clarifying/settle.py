"""The clarifying conversation: taking up an open question, the clarifier's assessment, and asking."""

from __future__ import annotations

from dataclasses import replace

from turnout.domain.kinds import ROUTE_OF, Reading
from turnout.domain.thread import Clarification, Exchange, Thread, stored
from turnout.domain.turn import MAX_QUESTION_CHARS, MAX_QUESTIONS, Assessment
from turnout.domain.verdict import Alternative, NeedsAssessment
from turnout.policy.clarifying import questions
from turnout.policy.clarifying.answers import bearing, labelled_option, read_answer
from turnout.policy.clarifying.case import Case
from turnout.policy.consent import edits_an_older_turn
from turnout.policy.gate import Choice, alternatives, pooled
from turnout.policy.guards import is_blank
from turnout.policy.read_turn import ReadTurn
from turnout.policy.rules import Rules
from turnout.policy.stop import Halt
from turnout.text.clip import shorten

SETTLED = 0.98
MAX_ROUNDS = 3
_MAX_REQUEST_BYTES = 8_000
_MAX_ANSWER_BYTES = 2_000
_NOT_SAID_TO_THE_AGENT = frozenset({"harness", "other_addressee"})


def take_up(
    case: Case, read: ReadTurn, halt: Halt, pending: Clarification, thread: Thread, rules: Rules
) -> None:
    """Makes the case that of the open request, if this turn answers it."""
    own = read.parse.raw
    if case.choice.reading.act == "stop":
        case.record("cancelled", pending, "The stop order cancels the open clarification.")
    elif not _NOT_SAID_TO_THE_AGENT.isdisjoint(case.ranking.limits.fired) or (
        not own.words and case.choice.reading.act in ("remark", "unclear")
    ):
        case.left_open = pending
    elif read.turn.replaces is not None and read.turn.replaces == pending.turn_id:
        case.record("superseded", pending, "The edit replaces the turn of the open clarification.")
    elif edits_an_older_turn(read, thread):
        case.left_open = pending
    elif halt.kind != "none" and not labelled_option(pending, own):
        case.record("cancelled", pending, "It may be a stop order, so the open clarification ends.")
    elif (how := bearing(pending, case.ranking, case.choice)) == "superseded":
        case.record(how, pending, "The turn is about something else, so the open clarification ends.")
    elif how == "put_off":
        case.choice, case.left_open = Choice(case.ranking.best("remark")), pending
        case.reasons.append("It refuses or puts off the work, so nothing starts and the question stays open.")
    elif how == "cancelled":
        case.choice, case.by_person = Choice(Alternative("remark", None, 1.0)), True
        case.record(how, pending, "The user declined, so the open clarification ends.")
    else:
        exchange = Exchange(pending.questions, stored(read.own.with_command, _MAX_ANSWER_BYTES))
        case.answered = replace(pending, exchanges=(*pending.exchanges, exchange), questions=(), options=())
        answer = read_answer(pending, case.ranking, case.choice, thread.context, rules)
        case.ranking, case.subject, case.choice, case.by_person = answer
        if answer.picked:
            case.reasons.append("The user picked this reading from those offered.")


def settle(
    case: Case,
    read: ReadTurn,
    thread: Thread,
    assessment: Assessment | None,
    rules: Rules,
    *,
    overdue: bool,
    can_assess: bool,
) -> NeedsAssessment | None:
    """Gives the case its route, unless it must wait for the clarifier."""
    reading = case.choice.reading
    if overdue and reading.act in ("request", "proceed"):
        why = (
            "it edits a turn from before a stop"
            if read.turn.replaces
            else "the turn is older than max_turn_age"
        )
        case.reasons.append(f"Withheld: {why}.")
        _ask(case, read, rules, stale=True)
        return None
    gate_holds = rules.clarifier == "gate" and reading.act == "request"
    is_held = bool(case.choice.doubt) or gate_holds
    if is_held and rules.clarifier != "off" and not is_blank(case.ranking.parse.raw):
        if assessment is None and can_assess:
            return _brief(case, read, thread)
        is_held = assessment is None or not _accept(case, assessment, rules)
    if is_held:
        case.reasons.append(f"Withheld: {_why_held(case, rules)}.")
        _ask(case, read, rules, assessment=assessment)
    else:
        case.route = ROUTE_OF[case.choice.reading.act]
        if case.answered:
            case.record("settled", case.answered)
    return None


def _why_held(case: Case, rules: Rules) -> str:
    reading, doubt = case.choice.reading, case.choice.doubt
    if doubt == "min_confidence":
        chance = pooled(reading, alternatives(case.ranking, reading), rules.workflows)
        return f"{chance:g} is under min_confidence {rules.min_confidence:g}"
    if doubt == "work_type":
        return 'the kind of work is in doubt, and unsure_work_type = "ask"'
    if doubt == "route":
        return "a wrong route is likely enough that asking costs less"
    return "it is not clear what is wanted" if doubt else "only the clarifier can release a request"


def _brief(case: Case, read: ReadTurn, thread: Thread) -> NeedsAssessment:
    answered, reading = case.answered, case.choice.reading
    request, exchanges = (answered.request, answered.exchanges) if answered else (read.own.text, ())
    readings = (reading, *alternatives(case.ranking, reading))
    return NeedsAssessment(read.turn.thread_id, request, thread.context, exchanges, readings)


def _accept(case: Case, assessment: Assessment, rules: Rules) -> bool:
    """Takes the clarifier's reading, if it is sure and no guard bars it."""
    if assessment.failure:
        case.reasons.append(f"The clarifier gave no answer ({assessment.failure}).")
        return False
    if not SETTLED <= assessment.confidence <= 1:
        case.reasons.append(f"The clarifier's confidence, {assessment.confidence:g}, is under {SETTLED}.")
        return False
    guessed = case.choice.reading.work_type or (case.answered and case.answered.work_type)
    act = assessment.act or ("request" if guessed else case.choice.reading.act)
    if act == "proceed" and guessed:
        # A model that calls a request a go-ahead means to let it through, not to lose it.
        act = "request"
    reading = Reading(act, (assessment.work_type or guessed or None) if act == "request" else None)
    if act == "unclear" or (act == "request" and reading.work_type not in rules.workflows.of_work_type):
        case.reasons.append("The clarifier named no reading.")
        return False
    if not case.ranking.limits.allows(reading):
        case.reasons.append(f"A guard bars the clarifier's reading, {reading}.")
        return False
    case.choice, case.by_clarifier = Choice(Alternative(*reading, round(assessment.confidence, 3))), True
    case.reasons.append(
        f"The clarifier settled it: {shorten(assessment.rationale, 200) or 'no rationale given'}"
    )
    return True


def _ask(
    case: Case, read: ReadTurn, rules: Rules, *, assessment: Assessment | None = None, stale: bool = False
) -> None:
    if case.answered and len(case.answered.exchanges) >= MAX_ROUNDS:
        case.route = "note"
        case.record(
            "dropped", case.answered, f"Dropped: still unclear after {MAX_ROUNDS} rounds of questions."
        )
        return
    if case.choice.reading.act == "unclear" and is_blank(case.ranking.parse.raw):
        case.questions = (
            questions.BLANK if "blank" in case.ranking.limits.fired else questions.ONLY_BORROWED,
        )
        return
    turn, reading = read.turn, case.choice.reading
    offer = None if read.offer.is_anothers and not rules.anyone_consents else read.offer.text
    request = stored(read.own.with_command or turn.text, _MAX_REQUEST_BYTES)
    matter = case.answered or Clarification(
        request, turn.turn_id, turn.requester, work_type=reading.work_type, offer=offer
    )
    if assessment is not None and not assessment.failure:
        asked = [
            shorten(question, MAX_QUESTION_CHARS) for question in assessment.questions if question.strip()
        ]
        case.questions = tuple(asked[:MAX_QUESTIONS]) or (questions.GENERAL,)
    else:
        text, case.options = _own_question(case, matter, stale=stale)
        case.questions = (text,)
    case.record("asked", matter)
    if rules.clarifier != "off":
        case.left_open = replace(matter, questions=case.questions, options=case.options)


def _own_question(case: Case, matter: Clarification, *, stale: bool) -> questions.Question:
    reading, doubt, _ = case.choice
    if stale:
        return questions.still_wanted(matter.request, Reading(reading.act, reading.work_type))
    if doubt is None:
        return questions.Question(questions.GENERAL)
    is_of_work = doubt in ("work_type", "min_confidence")
    return questions.question_about(
        matter.request, case.ranking, has_offer=matter.offer is not None, of_work_type=is_of_work
    )
