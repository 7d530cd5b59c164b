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
) -> Thread:
    # Which mentions are taken off depends on the agent's names, and context must not.
    after = thread.after(read.turn, None if read.own.addressees or read.own.to_agent else read.own.text)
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
        _participants(after, read, verdict, dispatch),
    )


def _participants(
    thread: Thread, read: ReadTurn, verdict: Verdict, dispatch: str | None
) -> tuple[Participant, ...]:
    own = thread.participant(verdict.requester)
    declines = "refusal" in verdict.evidence.guards and not read.offer.is_anothers
    if own is None or (verdict.route == "note" and not declines):
        return thread.participants
    # An offer that is accepted, refused or stopped is over, for all to whom it was made.
    ends_offer = declines or verdict.route in ("proceed", "stop") or (dispatch and not read.offer.is_anothers)
    ended = read.offer.text if ends_offer else None
    others = [each for each in thread.participants if each is not own]
    if dispatch:
        own = Participant(own.requester, dispatch, own.offer)
    return tuple(
        replace(each, offer=None) if ended and each.offer == ended else each for each in (*others, own)
    )
