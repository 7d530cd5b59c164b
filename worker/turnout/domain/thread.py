"""What Turnout remembers of a thread."""

from __future__ import annotations

import re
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
    """The agent's last message to them, until it is accepted or refused."""
    has_spoken: bool = True
    """False for a name that only the agent has mentioned, which may be its own."""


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
    addressed: tuple[str, ...] = ()
    """Those whom the agent's last message was for."""
    last_stop: str | None = None
    """The id of the last turn that halted."""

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
        own = self.participant(requester)
        if own and own.offer is not None:
            return Offer(own.offer)
        addressed = self.addressed or _speakers_before_the_offer(self)
        if requester is None or not addressed or requester in addressed:
            return Offer(self.offer)
        anothers = self.participant(addressed[0])
        return Offer((anothers and anothers.offer) or self.offer, True)

    def has_seen(self, turn: Turn) -> bool:
        if turn.turn_id is None:
            return False
        if turn.replaces is not None:
            # Only the latest edit can be repeated: going back to an earlier wording is a new edit.
            plain = _mark(replace(turn, replaces=None))
            return [it for it in self.recent_turns if it.startswith(f"{plain}#")][-1:] == [_mark(turn)]
        return _mark(turn) in self.recent_turns or (
            turn.event_source is not None and _was_kept_without_source(self, turn)
        )

    def was_stopped_after(self, turn_id: str | None) -> bool:
        if turn_id is None or self.last_stop is None:
            return False
        return _place(self, turn_id) < _place(self, self.last_stop)

    def after(self, turn: Turn, said: str | None = None) -> Thread:
        """The thread with `turn` as its latest context. This depends on no decision.

        `said` spares finding the turn's own words again.
        """
        if said is None:
            # A slash command keeps its name, which may be all that marks what follows as a secret.
            said = own_words(clip(turn.text)).with_command if turn.role == "user" else turn.text
        latest = ContextTurn(turn.role, turn.requester, turn.turn_id, stored(said, MAX_CONTEXT_BYTES))
        recent, context = self.recent_turns, self.context
        if turn.turn_id is not None:
            recent = (*recent[1 - RECENT_TURNS :], _mark(turn))
        if turn.replaces is not None:
            context = tuple(it for it in context if (it.role, it.turn_id) != (turn.role, turn.replaces))
        participants, addressed = (
            _joined(self, turn.requester) if turn.role == "user" else _offered(self, turn, latest.text)
        )
        return Thread(
            (*context[1 - CONTEXT_TURNS :], latest),
            recent,
            self.last_dispatch,
            self.clarification,
            self.earlier_clarifications,
            participants,
            addressed,
            self.last_stop,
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


def _speakers_before_the_offer(thread: Thread) -> tuple[str, ...]:
    """State from a release that kept no participants shows whom the agent answered only in its context."""
    context = thread.context
    is_answered = len(context) > 1 and (context[-2].role, context[-1].role) == ("user", "assistant")
    return (context[-2].requester,) if is_answered and context[-2].requester else ()


def _joined(thread: Thread, requester: str | None) -> tuple[tuple[Participant, ...], tuple[str, ...]]:
    """A newcomer goes first: only a decision shows whether they spoke to the agent."""
    addressed, own = thread.addressed or _speakers_before_the_offer(thread), thread.participant(requester)
    known = thread.participants or tuple(map(Participant, addressed))
    if requester is None or (own and own.has_spoken) or (not own and addressed == (requester,)):
        return known, addressed
    if own:
        return tuple(replace(it, has_spoken=True) if it is own else it for it in known), addressed
    if len(known) == 1 and thread.context and thread.context[-1].role == "assistant":
        known = (replace(known[0], offer=thread.offer),)
    return (Participant(requester), *known[1 - MAX_PARTICIPANTS :]), addressed


def _offered(thread: Thread, turn: Turn, message: str) -> tuple[tuple[Participant, ...], tuple[str, ...]]:
    """Gives the agent's message to those whom it is for. Others keep theirs only if it asked something."""
    addressed = _addressees(thread, turn, message)
    new = [Participant(it, has_spoken=False) for it in addressed if not thread.participant(it)]
    everyone = (*new, *thread.participants[len(new) - MAX_PARTICIPANTS :])
    # Someone who is alone in a thread finds the message in its context, so it is not stored twice.
    kept = message if len(everyone) > 1 or _asks(message) else None
    offers = [kept if it.requester in addressed else it.offer if _asks(it.offer) else None for it in everyone]
    changed = (
        it if offer is it.offer else replace(it, offer=offer)
        for it, offer in zip(everyone, offers, strict=True)
    )
    return tuple(changed), addressed


def _addressees(thread: Thread, turn: Turn, message: str) -> tuple[str, ...]:
    """Those whom the agent mentions, or else the last who spoke to it."""
    names = mentioned(message)[: MAX_PARTICIPANTS // 2] if "@" in message or "<at" in message else ()
    spelt = {it.requester.casefold(): it.requester for it in thread.participants}
    named = [spelt.get(name.casefold(), name) for name in names]
    # A name that no requester has may be the display name of one. An id in brackets that opens it cannot.
    if any(name.casefold() in spelt or message.startswith(f"<@{name}") for name in names):
        return tuple(named)
    if turn.replaces is not None and thread.addressed:
        return thread.addressed
    speakers = [it.requester for it in thread.participants if it.has_spoken] or [
        it.requester for it in thread.context if it.role == "user" and it.requester
    ]
    return tuple(dict.fromkeys([*speakers[-1:], *named]))


def _asks(message: str | None) -> bool:
    return message is not None and ("?" in message or "？" in message)


def _mark(turn: Turn) -> str:
    """An edit may carry the id of the turn that it replaces, so its text tells it apart."""
    edit = "" if turn.replaces is None else f"#{digest(clip(turn.text), 8)}"
    return f"{turn.role[0]}:{full_id(turn.turn_id, turn.event_source)}{edit}"


def _place(thread: Thread, turn_id: str) -> int:
    """Where a user's turn stands among the recent ones; -1 if it is older."""
    marks = re.compile(rf"u:{re.escape(turn_id)}([@#].*)?")
    return next((at for at, mark in enumerate(thread.recent_turns) if marks.fullmatch(mark)), -1)


def _was_kept_without_source(thread: Thread, event: Turn) -> bool:
    """Earlier releases kept only an event's id, so its text must show that this is the same one."""
    plain = replace(event, event_source=None)
    return _mark(plain) in thread.recent_turns and NEW_THREAD.after(plain).context[0] in thread.context
