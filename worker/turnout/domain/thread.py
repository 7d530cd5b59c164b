"""What Turnout remembers of a thread."""

from __future__ import annotations

from dataclasses import dataclass, replace

from turnout.domain.digest import full_id
from turnout.domain.kinds import Act, Role, WorkType
from turnout.domain.turn import Turn
from turnout.text.clip import clip_bytes

CONTEXT_TURNS = 2
MAX_CONTEXT_BYTES = 1_500
RECENT_TURNS = 64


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
class Thread:
    context: tuple[ContextTurn, ...] = ()
    recent_turns: tuple[str, ...] = ()
    """`u:<turn_id>` or `a:<turn_id>`, since some platforms give a message and its reply one id."""
    last_dispatch: str | None = None
    clarification: Clarification | None = None

    @property
    def offer(self) -> str | None:
        """The agent's last message, which is what a go-ahead accepts."""
        return next((turn.text for turn in reversed(self.context) if turn.role == "assistant"), None)

    def has_seen(self, turn: Turn) -> bool:
        if turn.turn_id is not None and _mark(turn) in self.recent_turns:
            return True
        return turn.event_source is not None and _was_kept_without_source(self, turn)

    def after(self, turn: Turn) -> Thread:
        """The thread with `turn` as its latest context. This depends on no decision."""
        latest = ContextTurn(
            turn.role, turn.requester, turn.turn_id, clip_bytes(turn.text, MAX_CONTEXT_BYTES)
        )
        recent = self.recent_turns
        if turn.turn_id is not None:
            recent = (*recent[1 - RECENT_TURNS :], _mark(turn))
        context = (*self.context[1 - CONTEXT_TURNS :], latest)
        return Thread(context, recent, self.last_dispatch, self.clarification)


NEW_THREAD = Thread()


def erase_requester(thread: Thread, requester: str) -> Thread:
    """The thread without their words, and without the agent's beside them, which may quote them."""
    asked = thread.clarification
    if not any(each and each.requester == requester for each in (*thread.context, asked)):
        return thread
    return replace(
        thread,
        context=tuple(it for it in thread.context if it.role == "user" and it.requester != requester),
        clarification=replace(asked, offer=None) if asked and asked.requester != requester else None,
    )


def _mark(turn: Turn) -> str:
    return f"{turn.role[0]}:{full_id(turn.turn_id, turn.event_source)}"


def _was_kept_without_source(thread: Thread, event: Turn) -> bool:
    """Earlier releases kept only an event's id, so its text must show that this is the same one."""
    plain = replace(event, event_source=None)
    return _mark(plain) in thread.recent_turns and NEW_THREAD.after(plain).context[0] in thread.context
