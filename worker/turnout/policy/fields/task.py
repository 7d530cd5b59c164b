"""Writes what the agent is handed."""

from __future__ import annotations

from turnout.domain.thread import Thread
from turnout.policy.clarifying.settle import Case


def task_of(case: Case, thread: Thread) -> str | None:
    """The request, or the offer that a go-ahead accepts. The user's words carry their own constraints."""
    if case.route not in ("dispatch", "proceed"):
        return None
    answered = case.answered
    said = answered.request if answered else case.parse.raw.said
    if case.route == "proceed":
        offer = answered.offer if answered else thread.offer
        if offer is None:
            return None
        said = f"{offer}\n\nThe user replied: {said}"
    rounds = [
        "".join(f"Q: {question}\n" for question in exchange.questions) + f"A: {exchange.answer}"
        for exchange in (answered.exchanges if answered else ())
    ]
    return "\n\n".join([said, *rounds])
