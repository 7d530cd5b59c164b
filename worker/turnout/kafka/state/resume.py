"""Where a partition resumes, given its state, its group's offset and what the topic still holds."""

from dataclasses import dataclass, replace

from turnout.errors import TurnoutError
from turnout.formats.state import Position
from turnout.kafka.compat.admin import NO_TOPIC_ID, GroupOffset

OWN_COMMIT = "turnout"
"""The metadata on the worker's offsets. An offset without it was set by an operator."""

_RESET = "With the workers stopped, reset the group's offsets to say where to begin."


@dataclass(frozen=True, slots=True)
class Resumption:
    offset: int
    warnings: tuple[str, ...] = ()
    rewound: bool = False
    """Threads that include turns from `offset` on must be forgotten."""
    lost: int = 0
    """Offsets that were deleted before they were read."""
    read_to: int = 0
    pending: tuple[int, ...] = ()
    """As in `Position`."""


def resume(
    position: Position | None, committed: GroupOffset | None, topic_id: str, first: int, end: int
) -> Resumption:
    """The topic holds offsets from `first` up to `end`. Raises TurnoutError if an operator must say."""
    offset, warning, rewound = _wanted(position, committed, topic_id, first)
    warnings = (warning,) if warning else ()
    read_to = 0
    pending: tuple[int, ...] = ()
    if position is not None and _is_same_topic(position, topic_id) and not rewound:
        read_to, pending = position.read_to, position.pending
    if (reached := offset if _by_operator(committed) else max(offset, read_to)) > end:
        raise TurnoutError(
            f"The group is at offset {reached}, but the partition ends at {end}: it has lost records. "
            + _RESET
        )
    pending = tuple(at for at in pending if at < end)
    resumption = Resumption(offset, warnings, rewound, read_to=min(read_to, end), pending=pending)
    if offset < first:
        aged_out = f"Offsets {offset} to {first - 1} aged out unread. Their turns get no verdict."
        return replace(resumption, offset=first, warnings=(*warnings, aged_out), lost=first - offset)
    return resumption


def _by_operator(committed: GroupOffset | None) -> bool:
    return committed is not None and committed.metadata != OWN_COMMIT


def _is_same_topic(position: Position, topic_id: str) -> bool:
    return position.topic_id == topic_id or NO_TOPIC_ID in (position.topic_id, topic_id)


def _wanted(
    position: Position | None, committed: GroupOffset | None, topic_id: str, first: int
) -> tuple[int, str | None, bool]:
    by_operator = _by_operator(committed)
    if position is None:
        if committed is None:
            return first, None, False
        lost_state = "The state topic has lost its records, so threads start with no context."
        return committed.offset, None if by_operator else lost_state, False
    if not _is_same_topic(position, topic_id):
        if committed is not None and not by_operator:
            raise TurnoutError(
                f"The topic was made again, and the group's offset may be the old one's. {_RESET}"
            )
        offset = first if committed is None else committed.offset
        return (
            offset,
            "The topic was deleted and made again. Turns left in the old one get no verdict.",
            False,
        )
    if committed is None:
        return position.offset, "The group has no offset, so the state topic's position is used.", False
    if committed.offset == position.offset or (committed.offset < position.offset and not by_operator):
        return position.offset, None, False  # a coordinator may show a commit late; the state is never behind
    if not by_operator:
        return (
            committed.offset,
            "The state topic is behind the group, so threads may lack recent turns.",
            False,
        )
    moved = f"The group's offset was reset from {position.offset} to {committed.offset}."
    if committed.offset > position.offset:
        return committed.offset, f"{moved} The turns between get no verdict.", False
    return committed.offset, f"{moved} Turns from there are decided again, under the same ids.", True
