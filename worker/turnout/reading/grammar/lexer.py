"""Turns text into words of the vocabulary: stems, phrases, typos, and marks for what is not a word."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

from turnout.reading.grammar.vocabulary import Entry, Vocabulary
from turnout.reading.grammar.word_classes import Mark, WordClass
from turnout.text.segments import Segment
from turnout.text.spelling import fold, slips, squeeze, stem
from turnout.text.tokens import ATTACHMENT, as_path, tokenize

Form = Literal["base", "ing", "inflected", "foreign"]

MARKS = {name: Entry(f"<{name}>", name) for name in get_args(Mark)}

FILLERS = frozenset({"filler", "please", "okay", "so", "symbol"})
"""The classes of words that add nothing to what a clause says."""

PUNCTUATION_CLASSES = frozenset({"end", "query", "line", "item", "comma", "colon", "symbol"})

_PUNCTUATION = {
    **dict.fromkeys(".!。！…;；।", "end"),
    **dict.fromkeys("?？؟", "query"),
    **dict.fromkeys(",，、،—–-", "comma"),
    **dict.fromkeys(":：", "colon"),
}
_OPENING_QUOTES = "`\"“「«'‘"
_UNFINISHED = frozenset({"dont", "to", "determiner", "or", "preposition", "polite", "without"})
_MISTYPED_CLASSES = frozenset({"verb", "nounverb", "noun", "symptom", "halt", "goahead", "wait", "please"})
_ANY_WORD = "*"
_CACHED_WORDS = 32_768
_MAX_WORD_CHARS = 40


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    spelling: str
    stem: str
    sense: str
    """What the scorer knows it by."""
    entry: Entry
    form: Form
    word_class: WordClass
    lexeme: tuple[str, Form]
    """What the grammar is told: a key of the lexicon, never the user's text."""
    starts_phrase: bool = False
    path: str | None = None


def _word(
    spelling: str, root: str, entry: Entry, form: Form, starts: bool = False, path: str | None = None
) -> Word:
    sense = entry.stands_for or root
    return Word(spelling, root, sense, entry, form, entry.word_class, (entry.key, form), starts, path)


def _mark(name: str, path: str | None = None) -> Word:
    return _word(f"<{name}>", f"<{name}>", MARKS[name], "base", path=path)


_LINE = _mark("line")


class Lexer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._entries = vocabulary.entries
        self._phrases: dict[tuple[str, str], list[tuple[list[str], Entry]]] = {}
        self._typos: dict[str, Entry] = {}
        self._stretched: dict[str, Entry] = {}
        for entry in sorted(vocabulary.entries.values(), key=lambda entry: -entry.key.count(" ")):
            parts = entry.key.removeprefix("=").split(" ")
            if len(parts) > 1:
                opening = (parts[0], _ANY_WORD if parts[1][-1] == "*" else parts[1])
                self._phrases.setdefault(opening, []).append((parts, entry))
            elif not entry.foreign and (entry.word_class in _MISTYPED_CLASSES or entry.word_class == "no"):
                self._learn_typos(entry)
        self._first_words = {first for first, _ in self._phrases}
        self._cached_word = lru_cache(_CACHED_WORDS)(self._read_token)
        # A scorer remembers words by identity, so a phrase must not be made anew each time.
        self._cached_phrase = lru_cache(_CACHED_WORDS)(self._read_phrase)

    def lex(self, segments: list[Segment]) -> tuple[list[str], list[Word]]:
        """Tokens, and the word that each one is. A paste is one token, on a line of its own."""
        tokens: list[str] = []
        words: list[Word] = []
        for origin, text in segments:
            if origin == "own":
                self._lex_own(text, tokens, words)
            elif origin != "injected":
                tokens += (" ", text, " ")
                words += (_LINE, _mark(origin), _LINE)
        return tokens, words

    def words_of(self, tokens: list[str]) -> list[Word]:
        """Each token alone, with no phrases."""
        cached, read = self._cached_word, self._read_token
        return [cached(token) if len(token) <= _MAX_WORD_CHARS else read(token) for token in tokens]

    def _lex_own(self, text: str, tokens: list[str], words: list[Word]) -> None:
        pieces = tokenize(text)
        singles = self.words_of(pieces)
        done = 0
        for at in [at for at, word in enumerate(singles) if word.starts_phrase or word is _LINE]:
            if at < done:
                continue
            joined = self._wrapped_line(singles, at) if singles[at] is _LINE else self._phrase(singles, at)
            if joined is not None:
                length, word = joined
                tokens += pieces[done:at]
                tokens.append("".join(pieces[at : at + length]))
                words += singles[done:at]
                words.append(word)
                done = at + length
                if singles[at] is _LINE and len(words) > 1 and words[-2].word_class not in _UNFINISHED:
                    words[-1] = _LINE
        tokens += pieces[done:]
        words += singles[done:]

    @staticmethod
    def _wrapped_line(singles: list[Word], at: int) -> tuple[int, Word] | None:
        """A line that ends in "don't" or "the" was only wrapped: its sentence goes on."""
        wrapped = at and (singles[at - 1].word_class in _UNFINISHED or singles[at - 1].spelling == "not")
        return (1, _mark("symbol")) if wrapped else None

    def _phrase(self, singles: list[Word], at: int) -> tuple[int, Word] | None:
        if at + 1 == len(singles):
            return None
        first, second, phrases = singles[at], singles[at + 1], self._phrases
        for opening in (
            (first.spelling, second.spelling),
            (first.stem, second.stem),
            (first.spelling, _ANY_WORD),
        ):
            for parts, entry in phrases.get(opening, ()):
                if at + len(parts) <= len(singles) and _matches(parts, entry, singles, at):
                    spelling = " ".join([word.spelling for word in singles[at : at + len(parts)]])
                    return len(parts), self._cached_phrase(spelling, entry.key)
        return None

    def _read_phrase(self, spelling: str, key: str) -> Word:
        entry = self._entries[key]
        form = _form(spelling.partition(" ")[0], entry, spelling in entry.spellings)
        return _word(spelling, key.strip("=*"), entry, form)

    def _read_token(self, token: str) -> Word:
        text = token.strip()
        if "\n" in token or (len(text) == 2 and text[0].isdigit() and text[1] in ".)"):
            return _mark("item") if text else _LINE
        if text[0] in _PUNCTUATION and not text[-1].isalnum() and text[-1] != "/":
            return _mark("query" if "?" in text or "？" in text else _PUNCTUATION[text[0]])
        if text.startswith(("http://", "https://")):
            return _mark("url")
        if ATTACHMENT.fullmatch(text):
            return _mark("symbol")
        path = as_path(text) if not text.isalpha() or text.lower().endswith("file") else None
        if len(text) > 2 and text[0] in _OPENING_QUOTES:
            return _mark("path", path) if path else _mark("quote")
        spelling = fold(text[:_MAX_WORD_CHARS])
        if path:
            name = fold(path.rpartition("/")[2])
            known = self._entries.get(stem(name))
            return _word("<path>", "<path>", known, "inflected", path=path) if known else _mark("path", path)
        return self._read_word(spelling)

    def _read_word(self, spelling: str) -> Word:
        name = spelling.lstrip("/@") or spelling
        root = stem(name)
        starts = spelling in self._first_words or root in self._first_words
        entry = self._entries.get("=" + name) or self._entries.get(root) or self._by_prefix(name)
        if entry is not None:
            return _word(spelling, root, entry, _form(name, entry, name in entry.spellings), starts)
        if entry := self._by_typo(name):
            return _word(spelling, entry.key.lstrip("="), entry, "base")
        if name.replace(".", "").isdecimal():
            return _word(spelling, "<number>", MARKS["number"], "base", starts)
        entry = MARKS["other" if any(map(str.isalnum, name)) else "symbol"]
        return _word(spelling, root, entry, _form(name, entry, listed=False), starts)

    def _by_prefix(self, name: str) -> Entry | None:
        keys = (f"={name[:length]}*" for length in range(min(len(name), 16), 0, -1))
        return next((self._entries[key] for key in keys if key in self._entries), None)

    def _by_typo(self, name: str) -> Entry | None:
        squeezed = squeeze(name)
        stretched = len(name) >= 5 or len(name) - len(squeezed) >= 2
        return self._typos.get(name) or (self._stretched.get(squeezed) if stretched else None)

    def _learn_typos(self, entry: Entry) -> None:
        for spelling in entry.spellings:
            self._stretched.setdefault(squeeze(spelling), entry)
            for slip in slips(spelling):
                self._typos.setdefault(slip, entry)


def _matches(parts: list[str], entry: Entry, singles: list[Word], at: int) -> bool:
    spelt = entry.key[0] == "="
    for part in parts:
        found = singles[at].spelling if spelt else singles[at].stem
        if found != part and not (part[-1] == "*" and found.startswith(part[:-1])):
            return False
        at += 1
    return True


def _form(spelling: str, entry: Entry, listed: bool) -> Form:
    if entry.foreign:
        return "foreign"
    if listed:
        return "base"
    return "ing" if spelling.endswith("ing") and len(spelling) > 4 else "inflected"
