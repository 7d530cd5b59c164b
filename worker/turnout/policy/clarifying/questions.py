"""The questions that Turnout asks when no model supplies one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from turnout.domain.kinds import Reading
from turnout.domain.thread import Option
from turnout.policy.ranking import Ranking
from turnout.reading.grammar.clauses import TextParse
from turnout.text.clip import shorten

GENERAL = "What exactly should be done, and where?"
BLANK = "Your message was empty. What would you like me to do?"
ONLY_BORROWED = "What would you like me to do with this?"
OFF_TOPIC = "That does not look like software work. Is there something in the project that you want done?"

_QUOTED_CHARS = 80
_NAME_WORDS = 4
_WORTH_OFFERING = 0.1
_IN_A_NAME = frozenset(
    {"determiner", "other", "noun", "nounverb", "path", "service", "activity", "number", "end"}
)
_DOING: Mapping[str, str] = {
    "fix": "fix it",
    "feature": "make that change",
    "refactor": "tidy up the code",
    "documentation": "write it up",
    "test": "test it",
    "review": "look it over",
    "analysis": "look into it",
    "performance": "speed it up",
    "dependency": "update the packages",
    "spec": "draft a plan",
    "operations": "run it now",
    "question": "just answer",
    "stop": "stop",
    "proceed": "go ahead as I proposed",
    "remark": "leave things as they are",
}


class Question(NamedTuple):
    text: str
    options: tuple[Option, ...] = ()


def question_about(request: str, ranking: Ranking, *, has_offer: bool, of_work_type: bool) -> Question:
    """Asks for what is missing, or offers the two likeliest things to do. A plain yes means the first."""
    if "off_topic" in ranking.limits.fired:
        return Question(OFF_TOPIC)
    quoted = f'"{shorten(request, _QUOTED_CHARS)}"'
    if _only_names_something(ranking.parse.raw):
        return Question(f"What should I do with {quoted}?")
    readings = _rivals(ranking, has_offer=has_offer, of_work_type=of_work_type)
    if not readings or ranking.best().act == "unclear":
        return Question(f"What would you like me to do about {quoted}?")
    first, second = options = tuple(map(option_for, readings))
    return Question(
        f"About {quoted}: should I {_lower(first.label)} (1), or {_lower(second.label)} (2)?", options
    )


def still_wanted(request: str, reading: Reading) -> Question:
    text = f'"{shorten(request, _QUOTED_CHARS)}" was sent a while ago. Do you still want it done?'
    return Question(text, (Option(*reading, "Yes, do it"), option_for(Reading("remark"))))


def option_for(reading: Reading) -> Option:
    name = reading.work_type or reading.act
    return Option(
        *reading, _DOING.get(name, f"treat it as {name.replace('_', ' ')}").capitalize().replace(" i ", " I ")
    )


def _lower(label: str) -> str:
    return label[0].lower() + label[1:]


def _only_names_something(text: TextParse) -> bool:
    """As "the invoice thing" does. An English article or a path shows that it is a name."""
    words = text.words
    is_name = 0 < len(words) <= _NAME_WORDS and words[0].word_class in ("determiner", "path")
    return is_name and all(word.word_class in _IN_A_NAME for word in words)


def _rivals(ranking: Ranking, *, has_offer: bool, of_work_type: bool) -> list[Reading]:
    """Two readings with different routes; or, if only the work is in doubt, two kinds of work."""
    senseless = ("unclear",) if has_offer else ("unclear", "proceed")
    allowed = [it for it in ranking.chances if it.act not in senseless and ranking.limits.allows(it)]
    if not allowed or ranking.acts[allowed[0].act] < _WORTH_OFFERING:
        return []
    first = allowed[0]
    if of_work_type and first.work_type:
        return [first, next((it for it in allowed[1:] if it.work_type), Reading("remark"))]
    others = sorted((it for it in allowed if it.act != first.act), key=lambda it: -ranking.acts[it.act])
    return [first, others[0]] if others else []
