"""The closed sets of words that a verdict is made of."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple, cast, get_args

Role = Literal["user", "assistant", "system", "tool"]
Act = Literal["request", "question", "stop", "proceed", "remark", "unclear"]
Route = Literal["dispatch", "answer", "clarify", "stop", "proceed", "note"]
WorkType = str
"""A built-in work type, or one that a team has added."""
BuiltInWorkType = Literal[
    "fix",
    "feature",
    "refactor",
    "documentation",
    "test",
    "review",
    "analysis",
    "performance",
    "dependency",
    "spec",
    "operations",
]
Action = Literal["modify", "create", "write", "execute", "review", "analyze", "plan"]
Target = Literal[
    "file",
    "code",
    "database",
    "api",
    "system",
    "directory",
    "command",
    "git",
    "network",
    "impact",
    "architecture",
]
Priority = Literal["low", "normal", "high", "critical"]
Tier = Literal["grammar", "vocabulary", "clarifier"]
Relation = Literal["and", "but", "because", "comma"]
Guard = Literal[
    "blank",
    "stop_order",
    "restated_stop",
    "only_forbidden",
    "refusal",
    "not_own_words",
    "off_topic",
    "strict_question",
]

ROLES: tuple[Role, ...] = get_args(Role)
ACTS: tuple[Act, ...] = get_args(Act)
ROUTES: tuple[Route, ...] = get_args(Route)
WORK_TYPES: tuple[WorkType, ...] = get_args(BuiltInWorkType)
TARGETS: tuple[Target, ...] = get_args(Target)
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
TIERS: tuple[Tier, ...] = get_args(Tier)
RELATIONS: tuple[Relation, ...] = get_args(Relation)
GUARDS: tuple[Guard, ...] = get_args(Guard)

ROUTE_OF: Mapping[Act, Route] = {
    "request": "dispatch",
    "question": "answer",
    "stop": "stop",
    "proceed": "proceed",
    "remark": "note",
    "unclear": "clarify",
}

WORK_TYPE_DESCRIPTIONS: Mapping[str, str] = {
    "fix": "repair what fails or is not as it was asked for",
    "feature": "build something, or change how it behaves or looks",
    "refactor": "reorganize or tidy code without changing what it does",
    "documentation": "write docs, comments or notes",
    "test": "write or run tests, or try the software out",
    "review": "look over existing work for faults",
    "analysis": "read, search or research, changing nothing",
    "performance": "measure or improve speed or memory use",
    "dependency": "install, upgrade or remove a package or tool",
    "spec": "plan or design work before it is built",
    "operations": "use git, run a script or server, build or deploy",
}
"""What a model is told of each work type."""

ACTION_OF: Mapping[WorkType, Action] = {
    "fix": "modify",
    "feature": "create",
    "refactor": "modify",
    "documentation": "write",
    "test": "execute",
    "review": "review",
    "analysis": "analyze",
    "performance": "analyze",
    "dependency": "modify",
    "spec": "plan",
    "operations": "execute",
}


class Reading(NamedTuple):
    """What a turn means: its act and, for a request alone, its work type."""

    act: Act
    work_type: WorkType | None = None

    def __str__(self) -> str:
        return f"request/{self.work_type}" if self.work_type else self.act


READINGS: tuple[Reading, ...] = (
    *(Reading("request", work_type) for work_type in WORK_TYPES),
    *(Reading(act) for act in ACTS if act != "request"),
)
PLACE_OF_ACT: Mapping[Act, int] = {it.act: at for at, it in enumerate(READINGS) if not it.work_type}
"""Where each act but `request` stands in READINGS."""

Flag = Literal["stops", "withholds", "off_topic"]
FLAGS: tuple[Flag, ...] = get_args(Flag)
"""What may be true of a turn whatever its act: it wants the running work halted; it refuses or delays
what was offered; it asks for something that is not software work."""


def reading_named(name: str) -> Reading:
    """The reading that `str` gives this name."""
    act, _, work_type = name.partition("/")
    return Reading(cast(Act, act), work_type or None)
