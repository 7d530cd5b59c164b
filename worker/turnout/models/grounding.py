"""Checks that a rewrite is about the turn that it restates."""

import re
from collections.abc import Iterable, Sequence

from turnout.domain.thread import ContextTurn
from turnout.models.language import is_foreign

_WORD = re.compile(r"[^\W_]{3,}")
_TOKEN = re.compile(r"[^\W_]+")
# Nearly every sentence has one of these, so sharing one shows nothing.
_STOP_WORDS = frozenset(
    "the and for with that this from into are was has have its you your not but all any".split()  # noqa: SIM905
)
_PREFIX_CHARS = 5
_MAX_WORD_CHARS = 20


def is_grounded(sentence: str, text: str, context: Sequence[ContextTurn]) -> bool:
    """Whether `sentence` shares a word with the turn or its context, or may be a translation."""
    restated, typed = content_words(sentence), content_words(text)
    earlier = " ".join(turn.text for turn in context)
    if sentence == text.strip() or restated & (typed | content_words(earlier)):
        return True
    if typed:
        return bool(_typo_keys(restated) & _typo_keys(typed)) or is_foreign(text, earlier)
    # "B" may become "I choose option B", and "??" or a thumbs-up leaves nothing to compare.
    repeated = set(_TOKEN.findall(text.casefold())) & set(_TOKEN.findall(sentence.casefold()))
    return bool(repeated) or not text.isascii() or not earlier or is_foreign(earlier)


def content_words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - _STOP_WORDS


def _typo_keys(words: Iterable[str]) -> set[str]:
    """Two words share a key if they start alike, or differ by one wrong, missing or swapped letter."""
    keys = set()
    for word in words:
        keys.add("".join(sorted(word)) if len(word) == 3 else word[:_PREFIX_CHARS] + "*")
        keys.add(word)
        if 3 < len(word) <= _MAX_WORD_CHARS:
            keys.update(word[:at] + word[at + 1 :] for at in range(len(word)))
    return keys
