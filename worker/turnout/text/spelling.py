"""One spelling for the many ways that a word is typed."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections.abc import Iterator

import Stemmer

_UNSPELT = re.compile("[-'’‘´\u0300-\u036f\ufe0f\u00ad\u200b-\u200f\u2060\ufeff]")
_PLAIN_LETTERS = str.maketrans("ıłø", "ilo")
_REPEATS = re.compile(r"(.)\1+")
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()


def fold(word: str) -> str:
    """Without case, accents, apostrophes, hyphens or invisible characters."""
    if word.isascii() and word.isalnum():
        return word.lower()
    plain = _UNSPELT.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", plain).translate(_PLAIN_LETTERS)


def stem(folded: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(folded))


def squeeze(folded: str) -> str:
    """Each run of a letter once, so that "stoooop" and "comit" can be found."""
    return _REPEATS.sub(r"\1", folded)


def slips(word: str) -> Iterator[str]:
    """Likely mistypings of `word`. Short words get few, since their neighbours are other words."""
    if len(word) >= 5:
        for at in range(1, len(word) - 1):
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    if len(word) >= 7:
        for at in range(1, len(word)):
            yield word[:at] + word[at + 1 :]
