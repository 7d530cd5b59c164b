"""Writes what the agent is handed."""

from __future__ import annotations

from turnout.policy.clarifying.case import Case
from turnout.policy.read_turn import ReadTurn


def task_of(case: Case, read: ReadTurn) -> str | None:
    """The request, or the offer that a go-ahead accepts. The user's words carry their own constraints."""
    if case.route not in ("dispatch", "proceed"):
        return None
    answered = case.answered
    own = read.own.with_command if "command" in case.ranking.limits.fired else read.parse.raw.said
    said = answered.request if answered else own
    if case.route == "proceed":
        offer = answered.offer if answered else read.offer.text
        if offer is None:
            return None
        said = f"{offer}\n\nThe user replied: {said}"
    rounds = [
        "".join(f"Q: {question}\n" for question in exchange.questions) + f"A: {exchange.answer}"
        for exchange in (answered.exchanges if answered else ())
    ]
    return "\n\n".join([said, *rounds])
