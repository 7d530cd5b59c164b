"""Decides one turn. The same inputs always give the same verdict."""

from __future__ import annotations

from turnout.domain.thread import Thread
from turnout.domain.turn import Assessment
from turnout.domain.verdict import Decision, NeedsAssessment
from turnout.policy.clarifying.case import Case
from turnout.policy.clarifying.settle import settle, take_up
from turnout.policy.fields.verdict import build_verdict, ends_in_a_question_mark, inputs_of
from turnout.policy.gate import choose
from turnout.policy.guards import apply_guards, settled_unread
from turnout.policy.memory import clarification_meant, remember
from turnout.policy.ranking import rank
from turnout.policy.read_turn import ReadTurn
from turnout.policy.rules import Rules
from turnout.policy.stop import Halt, judge_halt


def decide(
    read: ReadTurn,
    thread: Thread,
    assessment: Assessment | None = None,
    *,
    rules: Rules,
    overdue: bool = False,
    can_assess: bool = False,
) -> Decision | NeedsAssessment:
    """The verdict and the thread's next state; or, only if `can_assess`, the need for an assessment."""
    # 1. Some turns are not the person's prose to the agent, and their words decide nothing.
    limits = settled_unread(read, thread, rules)

    # 2. Does it halt the running work?
    halt = Halt("none") if limits else judge_halt(read, rules.calibration)

    # 3. Bar what it forbids, refuses or only quotes.
    must_answer = rules.strict_questions and ends_in_a_question_mark(read)
    limits = limits or apply_guards(read, thread, halt, rules, must_answer=must_answer)

    # 4. Rank the readings that are left, and take the route that is expected to cost least.
    ranking = rank(read, limits, rules)
    case = Case(ranking, choose(ranking, rules, halts=halt.kind == "beside_work"), ranking)

    # 5. If a question to this person is open, see whether the turn answers it.
    pending = clarification_meant(thread, read.turn.requester, is_stop=case.choice.reading.act == "stop")
    if pending and rules.clarifier != "off":
        take_up(case, read, halt, pending, thread, rules)

    # 6. What is still in doubt goes to the clarifier, and then to the person.
    overdue = overdue or thread.was_stopped_after(read.turn.replaces)
    if need := settle(case, read, thread, assessment, rules, overdue=overdue, can_assess=can_assess):
        return need

    # 7. Write the verdict, and what the thread remembers.
    verdict = build_verdict(
        case, read, halt, thread, inputs_of(read, thread, pending, assessment, overdue), rules
    )
    declines = limits.withholds and case.route == "note"
    return Decision(verdict, remember(thread, read, verdict, pending, case.left_open, declines=declines))
