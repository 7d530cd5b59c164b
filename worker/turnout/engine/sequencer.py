"""Runs model calls ahead, many at once, while each thread's turns are still decided in order.

A rewrite needs only raw turns, so it starts when its turn arrives. A decision needs the state that the
thread's previous decision left, so it waits for that one.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, MutableMapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from turnout.domain.thread import NEW_THREAD, Thread
from turnout.domain.turn import OFF, Assessment, Rewrite, Turn
from turnout.domain.verdict import NeedsAssessment
from turnout.engine.pipeline import Outcome, Pipeline, decided, undecided
from turnout.reading.grammar.halting import is_stop_order
from turnout.text.clip import clip

T = TypeVar("T")


@dataclass(slots=True)
class _Lane:
    """A thread that has turns under way."""

    ahead: Thread
    """Its context and recent ids as of the last turn submitted."""
    last: asyncio.Task[Outcome] | None = None
    halted: asyncio.Event = field(default_factory=asyncio.Event)
    """Set by a stop order, for the turns before it."""
    timeouts: int = 0
    """Of its assessments."""


@dataclass(frozen=True, slots=True)
class _Place:
    """A turn's lane, and how that stood when the turn joined it."""

    lane: _Lane
    previous: asyncio.Task[Outcome] | None
    halted: asyncio.Event
    timeouts: int


class Sequencer:
    """Decides one ordered stream of turns, such as a partition or a file, and keeps `threads` current."""

    def __init__(
        self,
        pipeline: Pipeline,
        threads: MutableMapping[str, Thread],
        *,
        stop_cancels: bool = False,
        count_calls: Callable[[int], None] = lambda change: None,
    ) -> None:
        """`stop_cancels` is for a live stream, where waiting costs more than a missed call: a stop order
        cancels its thread's calls, and turns that waited out one assessment's timeout risk no second.

        `count_calls` gets 1 as a turn begins to wait for a model, and -1 as it ends.
        """
        self._pipeline = pipeline
        self._threads = threads
        self._stop_cancels = stop_cancels
        self._count_calls = count_calls
        self._lanes: dict[str, _Lane] = {}
        self._tasks: set[asyncio.Task[Outcome]] = set()

    def submit(self, turn: Turn, *, overdue: bool = False) -> Outcome | asyncio.Task[Outcome]:
        """The turn's outcome: at once with no provider, else as a task. The caller bounds how many wait."""
        if self._pipeline.claude is None:
            return self._keep(self._pipeline.step(turn, self._thread(turn), OFF, overdue=overdue))
        lane = self._lane(turn)
        before = lane.ahead
        passed = undecided(turn, before)
        if passed is None and self._stop_cancels and lane.last is not None and self._orders_stop(turn):
            lane.halted.set()
            lane.halted = asyncio.Event()
        if passed is None or passed.skipped is None:
            lane.ahead = before.after(turn)
        if passed is None:
            self._count_calls(1)
        ahead = before if passed is None else None
        place = _Place(lane, lane.last, lane.halted, lane.timeouts)
        task = asyncio.create_task(self._settle(turn, ahead, place, overdue))
        lane.last = task
        self._tasks.add(task)
        task.add_done_callback(lambda done: self._release(turn, done))
        return task

    def is_busy(self, thread_id: str) -> bool:
        return thread_id in self._lanes

    def cancel(self) -> None:
        """Abandon every turn under way."""
        for task in self._tasks:
            task.cancel()

    async def _settle(self, turn: Turn, ahead: Thread | None, place: _Place, overdue: bool) -> Outcome:
        pipeline, rewrite = self._pipeline, OFF
        try:
            if ahead is not None:
                call = pipeline.rewrite(turn, ahead.context)
                rewrite = await self._await_call(place.halted, call, Rewrite.passthrough("cancelled"))
        finally:
            # Even a turn that fails keeps its place, since the next waits only for it.
            if place.previous is not None and not place.previous.done():
                await asyncio.wait((place.previous,))
        thread = self._thread(turn)
        if passed := undecided(turn, thread):
            return self._keep(passed)
        result = pipeline.attempt(turn, thread, rewrite, overdue=overdue)
        if isinstance(result, NeedsAssessment):
            result = pipeline.decide(
                turn, thread, rewrite, await self._assess(result, place), overdue=overdue
            )
        return self._keep(decided(turn, result))

    async def _assess(self, need: NeedsAssessment, place: _Place) -> Assessment:
        if self._stop_cancels and place.lane.timeouts > place.timeouts:
            return Assessment(failure="timeout")
        assert self._pipeline.claude is not None
        self._count_calls(1)
        call = self._pipeline.claude.assess(need)
        assessment = await self._await_call(place.halted, call, Assessment(failure="cancelled"))
        place.lane.timeouts += assessment.failure == "timeout"
        return assessment

    def _orders_stop(self, turn: Turn) -> bool:
        return is_stop_order(self._pipeline.parser.parse(clip(turn.text)))

    def _thread(self, turn: Turn) -> Thread:
        return NEW_THREAD if turn.thread_id is None else self._threads.get(turn.thread_id, NEW_THREAD)

    def _lane(self, turn: Turn) -> _Lane:
        if turn.thread_id is None:
            return _Lane(NEW_THREAD)
        if turn.thread_id not in self._lanes:
            self._lanes[turn.thread_id] = _Lane(self._thread(turn))
        return self._lanes[turn.thread_id]

    def _keep(self, outcome: Outcome) -> Outcome:
        if outcome.thread is not None and outcome.turn.thread_id is not None:
            self._threads[outcome.turn.thread_id] = outcome.thread
        return outcome

    def _release(self, turn: Turn, task: asyncio.Task[Outcome]) -> None:
        self._tasks.discard(task)
        if turn.thread_id in self._lanes and self._lanes[turn.thread_id].last is task:
            del self._lanes[turn.thread_id]

    async def _await_call(self, halted: asyncio.Event, call: Coroutine[Any, Any, T], instead: T) -> T:
        """The result of a call that was counted, or `instead` once the thread is halted."""
        calling = asyncio.create_task(call)
        halting = asyncio.create_task(halted.wait())
        try:
            await asyncio.wait((calling, halting), return_when=asyncio.FIRST_COMPLETED)
            return calling.result() if calling.done() else instead
        finally:
            calling.cancel()
            halting.cancel()
            self._count_calls(-1)
