"""Loads the grammar into SWI-Prolog and calls it. Values cross as bindings, never as query text."""

from __future__ import annotations

import threading
from functools import cache
from types import ModuleType

from turnout.errors import TurnoutError
from turnout.reading.grammar.clauses import Clause
from turnout.reading.grammar.lexer import MARKS, Word
from turnout.reading.grammar.vocabulary import Vocabulary
from turnout.resources import shipped_folder

_LexiconRow = tuple[str, str, str, str]

# Prolog holds one lexicon, so grammars with different vocabularies take turns.
_LOCK = threading.Lock()
_threads = threading.local()


class PrologAbsent(TurnoutError):
    """janus-swi or SWI-Prolog cannot be loaded."""


class PrologGrammar:
    _loaded: list[_LexiconRow] | None = None

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._janus = _consult()
        self._lexicon: list[_LexiconRow] = [
            (
                entry.key,
                entry.word_class,
                "none" if entry.work_type is None else "decisive" if entry.decisive else "generic",
                entry.work_type or "none",
            )
            for entry in (*vocabulary.entries.values(), *MARKS.values())
        ]

    def __call__(self, words: list[Word]) -> list[Clause]:
        lexemes = [word.lexeme for word in words]
        with _LOCK:
            if not hasattr(_threads, "engine"):
                _threads.engine = _Engine(self._janus)
            if PrologGrammar._loaded is not self._lexicon:
                self._janus.cmd("grammar", "load_lexicon", self._lexicon)
                PrologGrammar._loaded = self._lexicon
            rows = self._janus.apply_once("grammar", "parse", lexemes)
        return list(map(Clause._make, rows))


class _Engine:
    """A Prolog engine for as long as its Python thread lives. janus crashes in a thread without one."""

    def __init__(self, janus: ModuleType) -> None:
        self._janus = janus
        self._thread = threading.get_ident()
        self._attached = janus.engine() < 0
        if self._attached:
            janus.attach_engine()

    def __del__(self) -> None:
        if self._attached and threading.get_ident() == self._thread:
            self._janus.detach_engine()


@cache
def _consult() -> ModuleType:
    try:
        import janus_swi
    except Exception as error:
        raise PrologAbsent(
            f"Prolog cannot be loaded ({error}). Run `turnout setup` to install it."
        ) from error
    janus: ModuleType = janus_swi
    source = shipped_folder("prolog") / "grammar.pl"
    with _LOCK:
        # Loading does not raise on a syntax error: it only counts it.
        loaded = janus.query_once(
            "statistics(errors, Before), use_module(File, []), statistics(errors, After)",
            {"File": str(source)},
        )
    if not loaded["truth"] or loaded["After"] > loaded["Before"]:
        raise TurnoutError(f"The grammar in {source.parent} has errors. Install Turnout again.")
    return janus
