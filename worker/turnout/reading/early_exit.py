"""When to stop reading: most turns are settled before the encoder's last layer, and some before its first."""

from __future__ import annotations

from collections.abc import Sequence

from turnout.domain.kinds import PLACE_OF_ACT, WORK_TYPES
from turnout.reading.grammar.clauses import HALTING, RULED_OUT, TextParse

_WORK = len(WORK_TYPES)
_RISKY_MOODS = HALTING | RULED_OUT | {"refusal"}

# Chosen on people whom no model had met, for the fewest layers that cost little accuracy.
_SCORER_SURE = 0.9
_ACT_SURE = 0.88
_WORK_SURE = 0.55
_FLAG_ABSENT = 0.015
_FLAG_ABSENT_IF_SHORT = 0.005
_SHORT_WORDS = 20
_STOP_UNLIKELY = 0.003


def scorer_settles(chances: Sequence[float], text: TextParse) -> bool:
    """Only a plain request or question. Stops and consents need the encoder's own outputs."""
    is_sure = max(*chances[:_WORK], chances[PLACE_OF_ACT["question"]]) >= _SCORER_SURE
    return (
        is_sure
        and _names_software(text)
        and not _is_risky(text)
        and chances[PLACE_OF_ACT["stop"]] < _STOP_UNLIKELY
    )


def exit_settles(blended: Sequence[float], flags: Sequence[float], text: TextParse) -> bool:
    """A short turn costs little to read on, and is likelier to be a stop or a refusal."""
    request = sum(blended[:_WORK])
    if text.has("halt") or max(flags) >= (
        _FLAG_ABSENT if len(text.words) > _SHORT_WORDS else _FLAG_ABSENT_IF_SHORT
    ):
        return False
    if request >= _ACT_SURE:
        return max(blended[:_WORK]) >= _WORK_SURE * request
    return max(blended[_WORK:]) >= _ACT_SURE


def _names_software(text: TextParse) -> bool:
    """Only the encoder can tell "fix my kitchen sink" from work."""
    return len(text.words) > _SHORT_WORDS or any(
        word.entry.topic or word.entry.target or word.path for word in text.words
    )


def _is_risky(text: TextParse) -> bool:
    return text.has("halt") or any(clause.mood in _RISKY_MOODS for clause in text.clauses)


def may_be_stop(chances: Sequence[float], text: TextParse) -> bool:
    """For a reader in a hurry, which cannot ask the encoder about every turn."""
    return chances[PLACE_OF_ACT["stop"]] >= _STOP_UNLIKELY or text.has("halt") or text.has("wait")
