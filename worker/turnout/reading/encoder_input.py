"""What the encoder sees of a turn. Training and deciding share it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

from turnout.domain.thread import ContextTurn
from turnout.text.clip import clip
from turnout.text.segments import Segment

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

HEAD_TOKENS = 40
TAIL_TOKENS = 24
MAX_TOKENS = HEAD_TOKENS + TAIL_TOKENS + 2

_PASTE_CHARS = 60
_MAX_CHARS = 1_200
_QUESTION_WITHIN_CHARS = 200


class Situation(IntEnum):
    """What came just before the turn: "no no" refuses a question, and halts work that was announced."""

    UNKNOWN = 0
    AGENT_TOLD = 1
    AGENT_ASKED = 2


def situation_of(context: Sequence[ContextTurn]) -> Situation:
    if not context or context[-1].role != "assistant":
        return Situation.UNKNOWN
    ending = context[-1].text[-_QUESTION_WITHIN_CHARS:]
    return Situation.AGENT_ASKED if "?" in ending or "？" in ending else Situation.AGENT_TOLD


def encoder_text(segments: Sequence[Segment]) -> str:
    """Pastes are cut short, so that they do not crowd out what the person typed."""
    parts = [
        text if origin == "own" else f" [{origin}: {text.strip()[:_PASTE_CHARS]}] "
        for origin, text in segments
        if origin != "injected"
    ]
    return clip("".join(parts).strip(), _MAX_CHARS).lower()


def token_ids(tokenizer: SentencePieceProcessor, text: str) -> list[int]:
    ids: list[int] = tokenizer.encode(text)
    if len(ids) > HEAD_TOKENS + TAIL_TOKENS:
        ids = ids[:HEAD_TOKENS] + ids[-TAIL_TOKENS:]
    return [tokenizer.bos_id(), *ids, tokenizer.eos_id()]
