"""Verdicts in your own process, from the same driver as the worker's."""

from __future__ import annotations

import asyncio
import threading
import warnings
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

from cachetools import LRUCache

from turnout.domain.turn import Turn
from turnout.domain.verdict import Verdict
from turnout.engine.pipeline import Pipeline, check_gate
from turnout.engine.sequencer import Sequencer
from turnout.errors import BadTurn
from turnout.formats.decoding import kind_of
from turnout.formats.turns import turn_from_mapping
from turnout.settings import Settings

_MAX_THREADS = 10_000
_building = threading.Lock()


def classify(text: str) -> Verdict:
    """The verdict on one user turn: default settings, no context and no model call."""
    with _building:
        router = _default_router()
    verdict = router.route({"text": text})
    assert verdict is not None
    return verdict


class Router:
    """Decides turns with no model call, and remembers each chat thread. Python threads may share one."""

    def __init__(self, settings: Settings | None = None, *, max_threads: int = _MAX_THREADS) -> None:
        """Beyond `max_threads` chat threads, the one that has been quiet longest is forgotten."""
        settings = settings or Settings()
        check_gate(settings, None, "use AsyncRouter")
        self._sequencer = Sequencer(_checked(Pipeline(settings)), LRUCache(max_threads))
        self._lock = threading.Lock()

    def route(self, turn: str | Mapping[str, Any]) -> Verdict | None:
        """None for a turn that is not the user's, or that repeats a `turn_id`. Raises BadTurn."""
        read = _read(turn)
        with self._lock:
            return self._sequencer.step(read).verdict


class AsyncRouter:
    """As Router, with Claude's rewrites and clarifier where a provider is configured. For one event loop.

    Calls may overlap. Each chat thread's turns are decided in the order in which their calls started.
    """

    def __init__(self, settings: Settings | None = None, *, max_threads: int = _MAX_THREADS) -> None:
        self._pipeline = _checked(Pipeline.connect(settings or Settings()))
        self._sequencer = Sequencer(self._pipeline, LRUCache(max_threads))

    async def route(self, turn: str | Mapping[str, Any]) -> Verdict | None:
        """None for a turn that is not the user's, or that repeats a `turn_id`. Raises BadTurn."""
        # A caller who gives up must not cancel the thread's later turns, which wait on this one.
        return (await asyncio.shield(self._sequencer.submit(_read(turn)))).verdict

    async def aclose(self) -> None:
        self._sequencer.cancel()
        await self._pipeline.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


@cache
def _default_router() -> Router:
    return Router()


def _read(turn: object) -> Turn:
    if isinstance(turn, str):
        return turn_from_mapping({"text": turn})
    if isinstance(turn, Mapping):
        return turn_from_mapping(turn)
    raise BadTurn("not_object", f"A turn is a string or a mapping, not {kind_of(turn)}.")


def _checked(pipeline: Pipeline) -> Pipeline:
    if not pipeline.has_prolog and pipeline.settings.prolog != "off":
        message = f"Reading turns by keywords alone, without the grammar. {pipeline.prolog_problem}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return pipeline
