"""What the router would have done with a history of turns that nobody has labelled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from turnout.domain.kinds import ROUTES, Route
from turnout.domain.verdict import Verdict
from turnout.evaluation.templates import render
from turnout.text.clip import shorten

_LEAST_SURE = 20


class Decided(NamedTuple):
    verdict: Verdict
    place: str
    """The file and line."""


@dataclass(slots=True)
class Shortlist:
    """The `size` turns that come first by `key`, no two with the same words."""

    size: int
    key: Callable[[Verdict], float | str]
    turns: list[Decided] = field(default_factory=list)

    def offer(self, turn: Decided) -> None:
        words = turn.verdict.title.casefold()
        same = [each for each in self.turns if each.verdict.title.casefold() == words]
        best = min([*same, turn], key=lambda each: self.key(each.verdict))
        others = [each for each in self.turns if each.verdict.title.casefold() != words]
        self.turns = sorted([*others, best], key=lambda each: self.key(each.verdict))[: self.size]


class History:
    """Counts every verdict and keeps a few, so a long history needs little memory."""

    def __init__(self, examples: int) -> None:
        self.routes: Counter[Route] = Counter(dict.fromkeys(ROUTES, 0))
        self.work_types: Counter[str] = Counter()
        self.threads: set[str] = set()
        self.days: set[str] = set()
        # An id is a digest, so the lowest are a fair sample, and the same one each time.
        self.examples = {route: Shortlist(examples, lambda verdict: verdict.id) for route in ROUTES}
        self.least_sure = Shortlist(_LEAST_SURE, lambda verdict: verdict.route_confidence or 0)

    def add(self, verdict: Verdict, place: str) -> None:
        self.routes[verdict.route] += 1
        if verdict.route == "dispatch" and verdict.intent:
            self.work_types[verdict.intent.work_type] += 1
        if verdict.thread_id is not None:
            self.threads.add(verdict.thread_id)
        if verdict.sent_at is not None:
            self.days.add(verdict.sent_at[:10])
        self.examples[verdict.route].offer(Decided(verdict, place))
        self.least_sure.offer(Decided(verdict, place))

    def page(self, files: Sequence[str], *, unreadable: int, has_grammar: bool) -> str:
        """One HTML page that needs no other file, no script and no network."""
        facts = {"files": files, "unreadable": unreadable, "has_grammar": has_grammar}
        return render("history.html.jinja", history=self, shorten=shorten, **facts)
