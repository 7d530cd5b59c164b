"""What a thread remembers of a decision, for each of the people in it."""

from __future__ import annotations

from dataclasses import replace

from turnout.domain.thread import Clarification, Participant, Thread
from turnout.domain.verdict import Verdict
from turnout.policy.read_turn import ReadTurn


def dispatch_meant(thread: Thread, requester: str | None) -> str | None:
    """A person's own last dispatch. Someone who has none can only mean the thread's."""
    own = thread.participant(requester)
    return (own and own.last_dispatch) or thread.last_dispatch


def clarification_meant(thread: Thread, requester: str | None, *, is_stop: bool) -> Clarification | None:
    """Only the one who was asked can answer, but anyone with no work of their own can stop it."""
    own, asked = thread.participant(requester), thread.clarification_for(requester)
    return thread.clarification if is_stop and not asked and not (own and own.last_dispatch) else asked


def remember(
    thread: Thread,
    read: ReadTurn,
    verdict: Verdict,
    closed: Clarification | None,
    opened: Clarification | None,
    *,
    declines: bool,
) -> Thread:
    own = read.own
    # Which mentions are taken off depends on the agent's names, and context must not.
    after = thread.after(read.turn, None if own.addressees or own.to_agent or own.command else own.text)
    if closed or opened:
        still_open = [each for each in after.clarifications if each is not closed]
        after = after.with_clarifications([*still_open, opened] if opened else still_open)
    dispatch = verdict.id if verdict.route == "dispatch" else None
    return Thread(
        after.context,
        after.recent_turns,
        dispatch or after.last_dispatch,
        after.clarification,
        after.earlier_clarifications,
        _participants(after, read, verdict, declines=declines and not read.offer.is_anothers),
        (verdict.requester,) if declines and verdict.requester in after.addressed else after.addressed,
        verdict.turn_id if verdict.interrupts else after.last_stop,
    )


def _participants(
    thread: Thread, read: ReadTurn, verdict: Verdict, *, declines: bool
) -> tuple[Participant, ...]:
    own, route = thread.participant(verdict.requester), verdict.route
    if own is None or (route == "note" and not declines):
        return thread.participants
    # An offer that is accepted, refused or stopped is over, for all to whom it was made.
    is_over = declines or route in ("proceed", "stop") or (route == "dispatch" and not read.offer.is_anothers)
    ended = read.offer.text if is_over else None
    others = [each for each in thread.participants if each is not own]
    if route == "dispatch":
        own = Participant(own.requester, verdict.id, own.offer)
    participants = (replace(it, offer=None) if ended and it.offer == ended else it for it in (*others, own))
    return tuple(participants)
