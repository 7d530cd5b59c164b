"""Counts corrections, by the route of the verdict that each names."""

from typing import get_args

from cachetools import FIFOCache
from prometheus_client import CollectorRegistry, Counter

from turnout.domain.kinds import ROUTES
from turnout.domain.verdict import Verdict
from turnout.feedback.corrections import Agreement, Correction, Decided

REMEMBERED_VERDICTS = 10_000


class FeedbackMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._recent: FIFOCache[str, Decided] = FIFOCache(REMEMBERED_VERDICTS)
        self._feedback = Counter(
            "turnout_feedback", "Verdicts confirmed or corrected.", ["route", "outcome"], registry=registry
        )
        self._bad = Counter("turnout_bad_feedback", "Corrections that could not be read.", registry=registry)
        for route in ROUTES:
            for outcome in get_args(Agreement):
                self._feedback.labels(route, outcome)

    def remember(self, verdict: Verdict) -> None:
        self._recent[verdict.id] = Decided.of(verdict)

    def count(self, correction: Correction | None, *, is_first_worker: bool = True) -> None:
        """None is a record that could not be read.

        Without `was`, only the worker that made the verdict can count it. The first counts the rest.
        """
        if correction is None:
            self._bad.inc(is_first_worker)
        elif correction.was is None:
            if was := self._recent.get(correction.verdict_id):
                self._feedback.labels(was.route, correction.agreement(was)).inc()
        elif is_first_worker:
            self._feedback.labels(correction.was.route, correction.agreement(correction.was)).inc()
