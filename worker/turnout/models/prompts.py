"""What is sent to the model: the two prompts, and users' text masked and fenced as data."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turnout.domain.kinds import WORK_TYPE_DESCRIPTIONS, Reading
from turnout.domain.thread import ContextTurn
from turnout.domain.verdict import NeedsAssessment
from turnout.errors import ConfigError
from turnout.resources import DATA, read_text
from turnout.settings import Settings
from turnout.text.clip import clip
from turnout.text.secrets import mask_secrets

WORK_TYPES_TAG = "<work_types>"

_OWN_TAG = re.compile(
    r"<(?=[\s/]*+(?:earlier_turn|latest_message|asked|answered|guesses|work_types)\b)", re.IGNORECASE
)
_SPEAKER = {"user": "developer", "assistant": "agent"}


class Prompts(NamedTuple):
    rewrite: str
    clarify: str
    work_types: str
    """The list that both prompts refer to."""

    @property
    def asks_for_opinion(self) -> bool:
        """A team's own prompt gets the list and the JSON schema only if it refers to the list."""
        return WORK_TYPES_TAG in self.rewrite

    def rewrite_message(self, text: str, context: Sequence[ContextTurn]) -> str:
        turns = _turns(text, context)
        return "\n".join([*turns, self.work_types] if self.asks_for_opinion else turns)

    def clarify_message(self, need: NeedsAssessment) -> str:
        parts = _turns(need.request, need.context)
        for exchange in need.exchanges:
            parts += _fence("asked", "\n".join(exchange.questions)), _fence("answered", exchange.answer)
        guesses = (f"{Reading(each.act, each.work_type)}: {each.confidence:.2f}" for each in need.readings)
        return "\n".join([*parts, _fence("guesses", "\n".join(guesses)), self.work_types])


def load_prompts(settings: Settings, work_types: Mapping[str, str] = WORK_TYPE_DESCRIPTIONS) -> Prompts:
    rewrite = read_text(settings.normalizer_prompt or DATA / "rewrite-prompt.txt")
    if not rewrite.strip():
        raise ConfigError(f"The normalizer_prompt file {settings.normalizer_prompt} is empty.")
    listed = "".join(f"{name}: {description}\n" for name, description in work_types.items())
    return Prompts(
        rewrite, read_text(DATA / "clarify-prompt.txt"), f"{WORK_TYPES_TAG}\n{listed}</work_types>"
    )


def _turns(text: str, context: Sequence[ContextTurn]) -> list[str]:
    earlier = [_fence("earlier_turn", turn.text, f' by="{_SPEAKER.get(turn.role)}"') for turn in context]
    return [*earlier, _fence("latest_message", text)]


def _fence(tag: str, text: str, attributes: str = "") -> str:
    """Every piece of text leaves through here, so none is unmasked and none can close its own tag."""
    return f"<{tag}{attributes}>\n{_OWN_TAG.sub('&lt;', mask_secrets(clip(text)))}\n</{tag}>"
