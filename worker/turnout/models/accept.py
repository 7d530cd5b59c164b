"""Decides whether a model's reply can stand as a turn's rewrite: it must be bounded and grounded."""

import re
from collections.abc import Sequence

from turnout.domain.thread import ContextTurn
from turnout.domain.turn import Rewrite
from turnout.models.english import is_english

_WORD = re.compile(r"[^\W_]{3,}")
_TOKEN = re.compile(r"[^\W_]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_FENCE = re.compile(r"```[\w-]*")
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "«": "»", "„": "“", "「": "」"}
_DEEPEST_QUOTE = 3


def accept_rewrite(reply: str, text: str, context: Sequence[ContextTurn], max_chars: int) -> Rewrite:
    """The reply's sentence as the rewrite of `text`, or a passthrough that says why not."""
    sentence = _unquoted(_first_line(reply))
    if not sentence:
        return Rewrite.passthrough("empty")
    if len(sentence) > max_chars:
        return Rewrite.passthrough("too_long")
    if not _is_grounded(sentence, text, context):
        return Rewrite.passthrough("ungrounded")
    return Rewrite(sentence, "rewritten")


def printable(text: str) -> str:
    """A model's words on one line, as valid Unicode and without control characters."""
    return _UNPRINTABLE.sub(" ", _SURROGATE.sub("\ufffd", text)).strip()


def _first_line(reply: str) -> str:
    lines = map(printable, reply.splitlines())
    return next((line for line in lines if line and not _FENCE.fullmatch(line)), "")


def _unquoted(line: str) -> str:
    for _ in range(_DEEPEST_QUOTE):
        closing = _QUOTES.get(line[:1])
        if closing is None or not line.endswith(closing):
            break
        inside = line[1:-1]
        # In `a.py` imports `b.py`, the outer marks are not a pair.
        if f"{closing} " in inside and not inside.endswith(closing) and _closes_first(inside, closing):
            break
        line = inside.strip()
    return line


def _closes_first(inside: str, mark: str) -> bool:
    at = inside.index(mark)
    return at > 0 and not inside[at - 1].isspace() and not inside[at + 1].isalnum()


def _is_grounded(sentence: str, text: str, context: Sequence[ContextTurn]) -> bool:
    restated = set(_words(sentence))
    own = _words(text)
    if not restated.isdisjoint(own):
        return True
    earlier = [word for turn in context for word in _words(turn.text)]
    if not restated.isdisjoint(earlier):
        return True
    if own:
        return not is_english(own)
    # "B" may become "I choose option B", and a turn like it has only its context to show its language.
    repeated = set(_TOKEN.findall(text.casefold())) & set(_TOKEN.findall(sentence.casefold()))
    return bool(repeated) or not text.isascii() or not is_english(earlier)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
