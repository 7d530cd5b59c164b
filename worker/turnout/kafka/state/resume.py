"""Where a partition resumes, given its state, its group's offset and what the topic still holds."""

from dataclasses import dataclass

from turnout.errors import TurnoutError
from turnout.formats.state import Position
from turnout.kafka.compat.admin import GroupOffset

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


def resume(
    position: Position | None, committed: GroupOffset | None, topic_id: str, first: int, end: int
) -> Resumption:
    """The topic holds offsets from `first` up to `end`. Raises TurnoutError if an operator must say."""
    offset, warning, rewound = _wanted(position, committed, topic_id, first)
    warnings = (warning,) if warning else ()
    if offset > end:
        raise TurnoutError(
            f"The group is at offset {offset}, but the partition ends at {end}: it has lost records. {_RESET}"
        )
    if offset < first:
        aged_out = f"Offsets {offset} to {first - 1} aged out unread. Their turns get no verdict."
        return Resumption(first, (*warnings, aged_out), rewound, lost=first - offset)
    return Resumption(offset, warnings, rewound)


def _wanted(
    position: Position | None, committed: GroupOffset | None, topic_id: str, first: int
) -> tuple[int, str | None, bool]:
    by_operator = committed is not None and committed.metadata != OWN_COMMIT
    if position is None:
        if committed is None:
            return first, None, False
        lost_state = "The state topic has lost its records, so threads start with no context."
        return committed.offset, None if by_operator else lost_state, False
    if position.topic_id != topic_id:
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
