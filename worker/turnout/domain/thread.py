"""What Turnout remembers of a thread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from turnout.domain.digest import digest, full_id
from turnout.domain.kinds import Act, Role, WorkType
from turnout.domain.turn import Turn
from turnout.text.clip import clip, clip_bytes
from turnout.text.own_words import mentioned, own_words
from turnout.text.secrets import mask_secrets

CONTEXT_TURNS = 2
MAX_CONTEXT_BYTES = 1_500
RECENT_TURNS = 64
MAX_PARTICIPANTS = 8


@dataclass(frozen=True, slots=True)
class ContextTurn:
    role: Role
    requester: str | None
    turn_id: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Exchange:
    """One round of a clarification."""

    questions: tuple[str, ...]
    answer: str


@dataclass(frozen=True, slots=True)
class Option:
    """A reading that a question offered, so that "the second" can pick it."""

    act: Act
    work_type: WorkType | None
    label: str = ""
    """For a button. A turn that says just this picks the option."""


@dataclass(frozen=True, slots=True)
class Clarification:
    """A turn that was asked about, and the answers so far."""

    request: str
    turn_id: str | None
    requester: str | None
    exchanges: tuple[Exchange, ...] = ()
    questions: tuple[str, ...] = ()
    """Asked, and not answered yet."""
    options: tuple[Option, ...] = ()
    work_type: WorkType | None = None
    """The best guess at the time, if it was read as a request."""
    offer: str | None = None
    """What the agent had last said, which is the task if the turn proves to be a go-ahead."""


@dataclass(frozen=True, slots=True)
class Offer:
    """What a requester's go-ahead would accept."""

    text: str | None
    is_anothers: bool = False
    """The agent's word is for someone else."""


@dataclass(frozen=True, slots=True)
class Participant:
    requester: str
    last_dispatch: str | None = None
    offer: str | None = None
    """The agent's last message to them. Someone who is alone in a thread has theirs in its context."""


@dataclass(frozen=True, slots=True)
class Thread:
    context: tuple[ContextTurn, ...] = ()
    recent_turns: tuple[str, ...] = ()
    """`u:<turn_id>` or `a:<turn_id>`, since some platforms give a message and its reply one id."""
    last_dispatch: str | None = None
    clarification: Clarification | None = None
    """The newest that is open."""
    earlier_clarifications: tuple[Clarification, ...] = ()
    """Other requesters' that are still open, oldest first."""
    participants: tuple[Participant, ...] = ()
    """The last is the one whom the agent is taken to answer."""

    @property
    def offer(self) -> str | None:
        """The agent's last message, if it is still in the context."""
        return next((turn.text for turn in reversed(self.context) if turn.role == "assistant"), None)

    @property
    def clarifications(self) -> tuple[Clarification, ...]:
        return (*self.earlier_clarifications, self.clarification) if self.clarification else ()

    def clarification_for(self, requester: str | None) -> Clarification | None:
        return next((each for each in self.clarifications if each.requester == requester), None)

    def participant(self, requester: str | None) -> Participant | None:
        return next((each for each in self.participants if each.requester == requester), None)

    def offer_for(self, requester: str | None) -> Offer:
        others = [each for each in self.participants if each.requester != requester]
        if requester is None or not others:
            return Offer(self.offer)
        own = self.participant(requester)
        if own and own.offer is not None:
            return Offer(own.offer)
        if anothers := next((each.offer for each in reversed(others) if each.offer is not None), None):
            return Offer(anothers, True)
        return Offer(self.offer, self.offer is not None and own is not self.participants[-1])

    def has_seen(self, turn: Turn) -> bool:
        if turn.turn_id is not None and _mark(turn) in self.recent_turns:
            return True
        return turn.event_source is not None and _was_kept_without_source(self, turn)

    def after(self, turn: Turn, said: str | None = None) -> Thread:
        """The thread with `turn` as its latest context. This depends on no decision.

        `said` spares finding the turn's own words again.
        """
        if said is None:
            said = own_words(clip(turn.text)).text if turn.role == "user" else turn.text
        latest = ContextTurn(turn.role, turn.requester, turn.turn_id, stored(said, MAX_CONTEXT_BYTES))
        recent, context = self.recent_turns, self.context
        if turn.turn_id is not None:
            recent = (*recent[1 - RECENT_TURNS :], _mark(turn))
        if turn.replaces is not None:
            context = tuple(it for it in context if (it.role, it.turn_id) != (turn.role, turn.replaces))
        return Thread(
            (*context[1 - CONTEXT_TURNS :], latest),
            recent,
            self.last_dispatch,
            self.clarification,
            self.earlier_clarifications,
            _joined(self, turn.requester) if turn.role == "user" else _offered(self, latest.text),
        )

    def with_clarifications(self, clarifications: Sequence[Clarification]) -> Thread:
        kept = tuple(clarifications[-MAX_PARTICIPANTS:])
        return replace(self, clarification=kept[-1] if kept else None, earlier_clarifications=kept[:-1])


NEW_THREAD = Thread()


def stored(text: str, max_bytes: int) -> str:
    """Text as a thread may hold it. It is masked before it is cut, since half a secret may go unnoticed."""
    return clip_bytes(mask_secrets(clip(text)), max_bytes)


def erase_requester(thread: Thread, requester: str) -> Thread:
    """The thread without their words, and without the agent's beside them, which may quote them."""
    known = thread.participant(requester) or thread.clarification_for(requester)
    if not known and not any(each.requester == requester for each in thread.context):
        return thread
    return replace(
        thread,
        context=tuple(it for it in thread.context if it.role == "user" and it.requester != requester),
        participants=tuple(
            replace(it, offer=None) for it in thread.participants if it.requester != requester
        ),
    ).with_clarifications(
        [replace(it, offer=None) for it in thread.clarifications if it.requester != requester]
    )


def _joined(thread: Thread, *requesters: str | None) -> tuple[Participant, ...]:
    """Newcomers go first: only a decision shows whether they spoke to the agent."""
    known = thread.participants
    if not known and thread.context:
        # State from a release that kept no participants has them only in its context.
        earlier = dict.fromkeys(it.requester for it in thread.context if it.role == "user" and it.requester)
        known = tuple(Participant(each) for each in earlier)
    new = [Participant(it) for it in requesters if it and all(each.requester != it for each in known)]
    if new and len(known) == 1 and thread.context and thread.context[-1].role == "assistant":
        known = (replace(known[0], offer=thread.offer),)
    return (*new, *known[len(new) - MAX_PARTICIPANTS :]) if new else known


def _offered(thread: Thread, message: str) -> tuple[Participant, ...]:
    """The agent speaks to those whom it mentions, or else to the last who spoke to it."""
    names = mentioned(message)[: MAX_PARTICIPANTS // 2] if "@" in message or "<at" in message else ()
    spelt = {each.requester.casefold(): each.requester for each in thread.participants}
    addressed = [spelt.get(name.casefold(), name) for name in names]
    participants = _joined(thread, *addressed)
    if len(participants) < 2:
        return participants
    # A name that no requester has may be the display name of one. An id in brackets cannot.
    if not any(name.casefold() in spelt or f"<@{name}" in message for name in names):
        addressed.append(participants[-1].requester)
    return tuple(
        replace(each, offer=message) if each.requester in addressed else each for each in participants
    )


def _mark(turn: Turn) -> str:
    """An edit may carry the id of the turn that it replaces, so its text tells it apart."""
    edit = "" if turn.replaces is None else f"#{digest(clip(turn.text), 8)}"
    return f"{turn.role[0]}:{full_id(turn.turn_id, turn.event_source)}{edit}"


def _was_kept_without_source(thread: Thread, event: Turn) -> bool:
    """Earlier releases kept only an event's id, so its text must show that this is the same one."""
    plain = replace(event, event_source=None)
    return _mark(plain) in thread.recent_turns and NEW_THREAD.after(plain).context[0] in thread.context
