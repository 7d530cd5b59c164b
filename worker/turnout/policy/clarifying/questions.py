"""The questions that Turnout asks when no model supplies one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from turnout.domain.kinds import Reading
from turnout.domain.thread import Option
from turnout.policy.ranking import Ranking
from turnout.text.clip import shorten

GENERAL = "What exactly should be done, and where?"
BLANK = "Your message was empty. What would you like me to do?"
OFF_TOPIC = "That does not look like software work. Is there something in the project that you want done?"

_QUOTED_CHARS = 80
_DOING: Mapping[str, str] = {
    "fix": "fix something that is broken",
    "feature": "add or change a feature",
    "refactor": "refactor the code, keeping its behaviour",
    "documentation": "write documentation",
    "test": "write or run tests",
    "review": "review the existing work",
    "analysis": "investigate, changing nothing",
    "performance": "improve performance",
    "dependency": "install or upgrade a dependency",
    "spec": "plan the work first",
    "operations": "run, commit or deploy something",
    "question": "only answer, changing nothing",
    "stop": "stop",
    "proceed": "carry on",
    "remark": "only take note",
}


def options(ranking: Ranking, *, has_offer: bool) -> tuple[Option, ...]:
    """The two best readings that are worth asking about."""
    senseless = ("unclear",) if has_offer else ("unclear", "proceed")
    return tuple(
        Option(reading.act, reading.work_type)
        for reading in (ranking.best, *ranking.others)
        if reading.act not in senseless and Reading(reading.act, reading.work_type) in ranking.allowed
    )[:2]


def choice(request: str, offered: Sequence[Option]) -> str:
    """Worded so that a plain "yes" means the first option."""
    first, *rest = (_DOING[option.work_type or option.act] for option in offered)
    about = f'About "{shorten(request, _QUOTED_CHARS)}": '
    return (
        f"{about}should I {first} (1)? Or did you want me to {rest[0]} (2)?"
        if rest
        else f"{about}should I {first}?"
    )


def still_wanted(request: str) -> str:
    return f'"{shorten(request, _QUOTED_CHARS)}" was sent a while ago. Do you still want it done?'
