"""Parses a turn: by the grammar where there is one and it finds a reading, else by keywords."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from turnout.domain.thread import Clarification, ContextTurn
from turnout.reading.grammar.clauses import ASKING, Clause, Parse, TextParse, elect, only_halts, votes_of
from turnout.reading.grammar.discourse import in_context
from turnout.reading.grammar.keywords import keyword_clauses
from turnout.reading.grammar.lexer import Lexer, Word
from turnout.reading.grammar.vocabulary import Vocabulary
from turnout.text.clip import clip
from turnout.text.segments import segment
from turnout.text.tokens import tokenize

Grammar = Callable[[list[Word]], list[Clause]]

_PASTE_SAMPLE_CHARS = 240
_OFFER_CHARS = 160
_SHORT_TURN_WORDS = 8
_RECENT_PARSES = 1_024
_RECENT_CHARS = 1_000


class Parser:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar | None = None) -> None:
        self._lexer = Lexer(vocabulary)
        self._grammar = grammar
        self._recent = lru_cache(_RECENT_PARSES)(self._parse)

    def parse(self, text: str) -> TextParse:
        """A turn is often parsed again soon, as context or as an open request. Do not change the result."""
        return self._recent(text) if len(text) <= _RECENT_CHARS else self._parse(text)

    def clear_cache(self) -> None:
        self._recent.cache_clear()

    def _parse(self, text: str) -> TextParse:
        segments = segment(text)
        tokens, words = self._lexer.lex(segments)
        clauses = self._grammar(words) if self._grammar and words else []
        by_grammar = any(clause.voters or clause.mood not in ("statement", "paste") for clause in clauses)
        if not by_grammar:
            clauses = keyword_clauses(words)
        clauses = in_context(words, clauses)
        borrowed = [
            token.strip()[1:-1] if word.word_class == "quote" else token
            for token, word in zip(tokens, words, strict=True)
            if word.word_class in ("quote", "pasted", "error")
        ]
        sample = clip(" ".join(borrowed).replace('"', " ").replace("`", " "), _PASTE_SAMPLE_CHARS)
        pasted_words = self._lexer.words_of(tokenize(sample)) if borrowed else []
        votes = votes_of(words, clauses)
        return TextParse(segments, tokens, words, clauses, by_grammar, pasted_words, votes, elect(votes))

    def parse_turn(
        self,
        text: str,
        context: tuple[ContextTurn, ...] = (),
        rewrite: str | None = None,
        pending: Clarification | None = None,
    ) -> Parse:
        """`text` is the person's own words."""
        raw = self.parse(text)
        earlier = offer = request = joined = None
        if context and _leans_on_context(raw):
            if said := last_of(context, "user"):
                earlier = self.parse(said.text)
            if context[-1].role == "assistant":
                offer = self.parse(last_sentences(context[-1].text))
        if pending:
            request = self.parse(clip(pending.request))
            answers = [exchange.answer for exchange in pending.exchanges]
            joined = self.parse(clip("\n\n".join([pending.request, *answers, text])))
        restated = None if rewrite is None else self.parse(clip(rewrite))
        if restated and _unsays_a_request(restated, raw):
            restated = None
        return Parse(raw, self._grammar is not None, restated, earlier, offer, request, joined)


def last_of(context: tuple[ContextTurn, ...], role: str) -> ContextTurn | None:
    return next((turn for turn in reversed(context) if turn.role == role), None)


def _unsays_a_request(rewrite: TextParse, raw: TextParse) -> bool:
    """Whether a rewrite has made a stop order of a turn that plainly asks for work."""
    if not only_halts(rewrite) or any(word.word_class in ("halt", "wait") for word in raw.words):
        return False
    return any(
        raw.words[at].entry.decisive
        for clause in raw.clauses
        if clause.mood in ASKING
        for at in clause.voters
    )


def _leans_on_context(raw: TextParse) -> bool:
    if len(raw.words) <= _SHORT_TURN_WORDS and not any(vote.decisive for vote in raw.votes):
        return True
    return raw.has("likewise")


def last_sentences(text: str) -> str:
    tail = text.rstrip()[-_OFFER_CHARS:]
    return tail.rpartition("\n")[2]
