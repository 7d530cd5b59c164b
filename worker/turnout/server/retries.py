"""Gives a turn that is sent again the verdict that it got the first time."""

import asyncio
from collections.abc import Awaitable, Callable

from turnout.domain.digest import digest, full_id, verdict_id
from turnout.domain.turn import Turn
from turnout.domain.verdict import Verdict
from turnout.server.problems import Problem
from turnout.server.store import Store, StoredVerdict
from turnout.server.submissions import Submission

Decide = Callable[[Submission, str], Awaitable[StoredVerdict | None]]
"""Decides a turn, and stores its verdict under the given retry key. None for a turn that gets no verdict."""


def retry_key(turn: Turn | Verdict, verdict: str, history: tuple[Turn, ...] | None = None) -> str:
    """A turn's id is unique in a thread that the server keeps. Elsewhere two callers may pick the same."""
    is_edit = turn.replaces is not None  # an edit may keep its turn's id
    if turn.thread_id is not None and history is None and not is_edit:
        return digest([turn.thread_id, full_id(turn.turn_id, turn.event_source)], 32)
    return digest([verdict, turn.requester, history], 32)


class Retries:
    def __init__(self, store: Store, decide: Decide, on_retry: Callable[[], None]) -> None:
        self._store = store
        self._decide = decide
        self._on_retry = on_retry
        self._under_way: dict[str, asyncio.Future[StoredVerdict | None]] = {}

    async def verdict(self, submission: Submission) -> bytes | None:
        """The verdict's JSON; None for a turn that is not a user's. Turns keep the order of calls."""
        turn = submission.turn
        expected = verdict_id(turn)
        key = retry_key(turn, expected, submission.history)
        if turn.role != "user":
            await asyncio.shield(self._decide(submission, key))
            return None
        found = self._store.verdict_for(key)
        is_retry = found is not None or key in self._under_way
        if not is_retry:
            self._under_way[key] = asyncio.ensure_future(self._decide(submission, key))
            self._under_way[key].add_done_callback(lambda _: self._under_way.pop(key))
        found = found or await asyncio.shield(self._under_way[key])
        # Another text under the same id must not get the old verdict: it might be a stop.
        if found is None or found.id != expected:
            detail = "The thread has had another turn with this `turn_id`. Give each turn its own."
            raise Problem(409, "id_reused", detail, "turn_id")
        if is_retry:
            self._on_retry()
        return found.body
