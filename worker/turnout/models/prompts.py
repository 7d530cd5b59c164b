"""What is sent to the model: the two prompts, and users' text masked and fenced as data."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from turnout.domain.kinds import Reading
from turnout.domain.thread import ContextTurn
from turnout.domain.verdict import NeedsAssessment
from turnout.errors import ConfigError
from turnout.models.masking import mask_secrets
from turnout.resources import DATA, read_text
from turnout.settings import Settings
from turnout.text.clip import clip

_OWN_TAG = re.compile(r"<(?=[\s/]*+(?:earlier_turn|latest_message|asked|answered|guesses)\b)", re.IGNORECASE)
_SPEAKER = {"user": "developer", "assistant": "agent"}


class Prompts(NamedTuple):
    rewrite: str
    clarify: str


def load_prompts(settings: Settings) -> Prompts:
    rewrite = read_text(settings.normalizer_prompt or DATA / "rewrite-prompt.txt")
    if not rewrite.strip():
        raise ConfigError(f"The normalizer_prompt file {settings.normalizer_prompt} is empty.")
    return Prompts(rewrite, read_text(DATA / "clarify-prompt.txt"))


def rewrite_message(text: str, context: Sequence[ContextTurn]) -> str:
    earlier = [_fence("earlier_turn", turn.text, f' by="{_SPEAKER.get(turn.role)}"') for turn in context]
    return "\n".join([*earlier, _fence("latest_message", text)])


def clarify_message(need: NeedsAssessment) -> str:
    parts = [rewrite_message(need.request, need.context)]
    for exchange in need.exchanges:
        parts += _fence("asked", "\n".join(exchange.questions)), _fence("answered", exchange.answer)
    guesses = (f"{Reading(each.act, each.work_type)}: {each.confidence:.2f}" for each in need.readings)
    return "\n".join([*parts, _fence("guesses", "\n".join(guesses))])


def _fence(tag: str, text: str, attributes: str = "") -> str:
    """Every piece of text leaves through here, so none is unmasked and none can close its own tag."""
    return f"<{tag}{attributes}>\n{_OWN_TAG.sub('&lt;', mask_secrets(clip(text)))}\n</{tag}>"
