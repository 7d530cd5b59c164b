"""Decides turns in the server's own process, against the store's threads or the caller's history."""

import asyncio
import time
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import replace

from turnout.domain.thread import Thread
from turnout.domain.turn import Turn
from turnout.engine.pipeline import Outcome, Pipeline
from turnout.engine.sequencer import Sequencer
from turnout.formats.turns import sent_at_ms
from turnout.formats.verdicts import MIN_RECORD_BYTES, encode_verdict
from turnout.server.store import Store, StoredVerdict
from turnout.server.submissions import Submission


class Local:
    def __init__(self, pipeline: Pipeline, store: Store, on_outcome: Callable[[Outcome], None]) -> None:
        self._pipeline = pipeline
        self._store = store
        self._on_outcome = on_outcome
        self._threads = _Threads(store)
        self._sequencer = Sequencer(pipeline, self._threads, stop_cancels=True)

    async def decide(self, submission: Submission, retry_key: str) -> StoredVerdict | None:
        """The thread and the verdict are committed together, before anyone hears of either."""
        turn, history = submission.turn, submission.history
        if history is not None and turn.role != "user":
            return None
        sequencer = self._sequencer if history is None else await self._after(history, turn)
        outcome = await sequencer.submit(turn, overdue=self._is_overdue(turn))
        verdict = outcome.verdict
        stored = StoredVerdict(verdict.id, encode_verdict(verdict, MIN_RECORD_BYTES)) if verdict else None
        try:
            with self._store.transaction():
                if history is None and turn.thread_id is not None and outcome.thread is not None:
                    self._store.put_thread(turn.thread_id, outcome.thread, turn.requester)
                if stored is not None:
                    self._store.put_verdict(retry_key, turn.thread_id, stored)
        finally:
            self._threads.release(outcome)
        self._on_outcome(outcome)
        return stored

    async def _after(self, history: tuple[Turn, ...], turn: Turn) -> Sequencer:
        """Earlier turns are decided again, with no model call, to learn of a stop or an open question."""
        sequencer = _OneThread(self._pipeline, turn.thread_id or "history")
        for earlier in history:
            sequencer.step(replace(earlier, thread_id=sequencer.thread_id))
            await asyncio.sleep(0)
        return sequencer

    def _is_overdue(self, turn: Turn) -> bool:
        max_age, sent_ms = self._pipeline.settings.max_turn_age, sent_at_ms(turn)
        return bool(max_age and sent_ms is not None and time.time() - sent_ms / 1_000 > max_age)


class _OneThread(Sequencer):
    """Every turn follows the same thread, even one that names none."""

    def __init__(self, pipeline: Pipeline, thread_id: str) -> None:
        super().__init__(pipeline, {})
        self.thread_id = thread_id

    def thread_of(self, turn: Turn) -> Thread:
        return super().thread_of(replace(turn, thread_id=self.thread_id))


class _Threads(MutableMapping[str, Thread]):
    """The store's threads, under the states that are decided and not yet committed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._uncommitted: dict[str, Thread] = {}

    def release(self, outcome: Outcome) -> None:
        thread_id = outcome.turn.thread_id
        if thread_id in self._uncommitted and self._uncommitted[thread_id] is outcome.thread:
            del self[thread_id]

    def __getitem__(self, thread_id: str) -> Thread:
        if (thread := self._uncommitted.get(thread_id) or self._store.thread(thread_id)) is None:
            raise KeyError(thread_id)
        return thread

    def __setitem__(self, thread_id: str, thread: Thread) -> None:
        self._uncommitted[thread_id] = thread

    def __delitem__(self, thread_id: str) -> None:
        del self._uncommitted[thread_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._uncommitted)

    def __len__(self) -> int:
        return len(self._uncommitted)
