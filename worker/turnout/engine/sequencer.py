"""The one driver. The worker, the commands and the Python API all decide their turns through it.

It runs model calls ahead, many at once, while each thread's turns are still decided in order.
A rewrite needs only raw turns, so it starts when its turn arrives. A decision needs the state that the
thread's previous decision left, so it waits for that one.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Coroutine, MutableMapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from turnout.domain.thread import NEW_THREAD, Thread
from turnout.domain.turn import OFF, SKIPPED, Assessment, Rewrite, Turn
from turnout.domain.verdict import NeedsAssessment
from turnout.engine.pipeline import Outcome, Pipeline, undecided
from turnout.policy.redaction import without_text

T = TypeVar("T")


@dataclass(slots=True)
class _ThreadQueue:
    """A thread that has turns under way."""

    ahead: Thread
    """Its context and recent ids as of the last turn submitted."""
    last: asyncio.Task[Outcome] | None = None
    halted: asyncio.Event = field(default_factory=asyncio.Event)
    """Set by a stop order, for itself and the turns before it."""
    timeouts: int = 0
    """Of its assessments."""


@dataclass(frozen=True, slots=True)
class _Ticket:
    """A turn's queue, and how that stood when the turn joined it."""

    queue: _ThreadQueue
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
        makes no call and cancels its thread's, and turns that waited out one assessment's timeout risk no
        second.

        `count_calls` gets 1 as a turn begins to wait for a model, and -1 as it ends.
        """
        self._pipeline = pipeline
        self._threads = threads
        self._stop_cancels = stop_cancels
        self._count_calls = count_calls
        self._queues: dict[str, _ThreadQueue] = {}
        self._tasks: set[asyncio.Task[Outcome]] = set()

    def thread_of(self, turn: Turn) -> Thread:
        return NEW_THREAD if turn.thread_id is None else self._threads.get(turn.thread_id, NEW_THREAD)

    def step(self, turn: Turn, rewrite: Rewrite = OFF, *, overdue: bool = False) -> Outcome:
        """Decide a turn now, with no model call and no event loop. Its thread must not be busy."""
        return self._keep(self._pipeline.step(turn, self.thread_of(turn), rewrite, overdue=overdue))

    def submit(self, turn: Turn, *, overdue: bool = False) -> asyncio.Future[Outcome]:
        """The turn's outcome, already done if there is no provider. The caller bounds how many wait."""
        if self._pipeline.claude is None:
            done: asyncio.Future[Outcome] = asyncio.Future()
            done.set_result(self.step(turn, overdue=overdue))
            return done
        queue = self._queue(turn)
        before = queue.ahead
        passed = undecided(turn, before)
        is_stop = passed is None and self._stop_cancels and self._pipeline.is_stop(turn, before)
        ticket = _Ticket(queue, queue.last, queue.halted, queue.timeouts)
        if is_stop:
            queue.halted.set()
            queue.halted = asyncio.Event()
        if passed is None or passed.skipped is None:
            queue.ahead = before.after(turn)
        ahead = before if passed is None and not is_stop else None
        if ahead is not None:
            self._count_calls(1)
        task = asyncio.create_task(self._decide_in_order(turn, ahead, ticket, overdue))
        queue.last = task
        self._tasks.add(task)
        task.add_done_callback(lambda done: self._release(turn, done))
        return task

    async def stream(self, turns: AsyncIterable[Turn]) -> AsyncGenerator[Outcome, None]:
        """Outcomes in the turns' order. No more calls start than can run, so none times out in a queue."""
        waiting: asyncio.Queue[asyncio.Future[Outcome] | None] = asyncio.Queue()
        slots = asyncio.Semaphore(self._pipeline.settings.model_concurrency)

        async def submit_all() -> None:
            try:
                async for turn in turns:
                    await slots.acquire()
                    waiting.put_nowait(self.submit(turn))
            finally:
                waiting.put_nowait(None)

        submitting = asyncio.create_task(submit_all())
        try:
            while (outcome := await waiting.get()) is not None:
                yield await outcome
                slots.release()
            await submitting
        finally:
            submitting.cancel()
            self.cancel()

    def is_busy(self, thread_id: str) -> bool:
        return thread_id in self._queues

    def cancel(self) -> None:
        """Abandon every turn under way."""
        for task in self._tasks:
            task.cancel()

    async def _decide_in_order(
        self, turn: Turn, ahead: Thread | None, ticket: _Ticket, overdue: bool
    ) -> Outcome:
        pipeline, rewrite = self._pipeline, SKIPPED
        try:
            if ahead is not None:
                call = pipeline.rewrite(turn, ahead.context)
                rewrite = await self._await_call(ticket.halted, call, Rewrite.passthrough("cancelled"))
        finally:
            # Even a turn that fails keeps its place, since the next waits only for it.
            if ticket.previous is not None and not ticket.previous.done():
                await asyncio.wait((ticket.previous,))
        thread = self.thread_of(turn)
        if passed := undecided(turn, thread):
            return self._keep(passed)
        result = pipeline.attempt(turn, thread, rewrite, overdue=overdue)
        if isinstance(result, NeedsAssessment):
            result = pipeline.decide(
                turn, thread, rewrite, await self._assess(result, ticket), overdue=overdue
            )
        return self._keep(pipeline.outcome(turn, thread, result))

    async def _assess(self, need: NeedsAssessment, ticket: _Ticket) -> Assessment:
        if self._stop_cancels and ticket.queue.timeouts > ticket.timeouts:
            return Assessment(failure="timeout")
        assert self._pipeline.claude is not None
        self._count_calls(1)
        call = self._pipeline.claude.assess(need)
        assessment = await self._await_call(ticket.halted, call, Assessment(failure="cancelled"))
        ticket.queue.timeouts += assessment.failure == "timeout"
        return assessment

    def _queue(self, turn: Turn) -> _ThreadQueue:
        if turn.thread_id is None:
            return _ThreadQueue(self.thread_of(turn))
        if turn.thread_id not in self._queues:
            self._queues[turn.thread_id] = _ThreadQueue(self.thread_of(turn))
        return self._queues[turn.thread_id]

    def _keep(self, outcome: Outcome) -> Outcome:
        if outcome.thread is not None and outcome.turn.thread_id is not None:
            self._threads[outcome.turn.thread_id] = outcome.thread
        if outcome.verdict is not None and not self._pipeline.settings.verdict_text:
            return replace(outcome, verdict=without_text(outcome.verdict))
        return outcome

    def _release(self, turn: Turn, task: asyncio.Task[Outcome]) -> None:
        self._tasks.discard(task)
        if turn.thread_id in self._queues and self._queues[turn.thread_id].last is task:
            del self._queues[turn.thread_id]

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
