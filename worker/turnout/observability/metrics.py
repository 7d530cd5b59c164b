"""Every metric. What is counted of turns and verdicts is counted here, once it is committed."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from typing import Any, TypeVar, get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from turnout.domain.kinds import GUARDS, RELATIONS, ROLES, ROUTES, TIERS, WORK_TYPES
from turnout.domain.turn import FAILURES, REWRITE_STATUSES, Rewrite
from turnout.domain.verdict import ClarificationStatus, Verdict
from turnout.engine.pipeline import Outcome, Pipeline, ShadowDifference
from turnout.formats import dead_letters
from turnout.models.client import CALL_OUTCOMES
from turnout.models.ledger import PURPOSES
from turnout.observability.feedback import FeedbackMetrics
from turnout.observability.progress import Progress

Family = TypeVar("Family", Counter, Histogram)

_NO_WORK = "none"
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10)
_LONG_SECONDS = (*_SECONDS, 30, 60, 300, 900, 3_600)
_TENTHS = tuple(tenth / 10 for tenth in range(1, 11))


@dataclass(slots=True, kw_only=True)
class Handled:
    """What became of one record of the turns topic."""

    timestamp_ms: int = 0
    outcome: Outcome | None = None
    dead_reason: str | None = None
    tombstone: bool = False
    expired: Sequence[str] = ()
    """Threads that were forgotten before it was read."""

    @property
    def is_stop(self) -> bool:
        verdict = self.outcome.verdict if self.outcome and self.dead_reason is None else None
        return verdict is not None and verdict.route == "stop"


class Metrics:
    def __init__(self, pipeline: Pipeline, progress: Progress) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._pipeline = pipeline
        self._progress = progress
        self._version = version("turnout")
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self.feedback = FeedbackMetrics(self._registry)
        count, by, histogram = self._counter, self._counters, self._histogram
        work_types = dict.fromkeys([*WORK_TYPES, *pipeline.rules.workflows.of_work_type])

        self._turns = by("turns", "Turns read.", role=(*ROLES, "tombstone"))
        self._duplicates = count("duplicates", "Turns skipped because their thread had seen their id.")
        self._dead_letters = by("dead_letters", "Records that got no verdict.", reason=dead_letters.REASONS)
        self._verdicts = by(
            "verdicts", "Verdicts.", route=ROUTES, work_type=(*work_types, _NO_WORK), tier=TIERS
        )
        self._normalizations = by(
            "normalizations",
            "Verdicts, by what became of the rewrite.",
            outcome=REWRITE_STATUSES,
        )
        self._passthroughs = by("passthroughs", "Turns read without their rewrite.", reason=FAILURES)
        self._grammar_hits = count("grammar_hits", "Verdicts for which the grammar found a reading.")
        self._guards = by("guards", "Guards that fired.", guard=GUARDS)
        self._clarifications = by(
            "clarifications", "Steps in a clarification.", status=get_args(ClarificationStatus)
        )
        self._overdue = count("overdue", "Verdicts for turns older than max_turn_age.")
        self._relations = by("relations", "Joins between clauses.", relation=RELATIONS)
        self._dropped_clauses = count("dropped_clauses", "Clauses that were listed and not dispatched.")
        self._steps = by("steps", "Steps of compound turns.", route=ROUTES)
        self._confidence = _series(
            histogram("confidence", "Confidence of verdicts.", _TENTHS, "route"), ROUTES
        )
        self._route_confidence = _series(
            histogram("route_confidence", "Confidence in their routes.", _TENTHS, "route"), ROUTES
        )
        self._shadow = by(
            "shadow_verdicts", "The shadow scorer's verdicts.", differs=get_args(ShadowDifference)
        )
        self._clauses = histogram("clauses", "Clauses in a user turn.", (1, 2, 3, 4, 6, 8, 16))
        self._latency = histogram(
            "verdict_latency_seconds", "From a turn's timestamp to its verdict's commit.", _LONG_SECONDS
        )

        self._stop_latency = histogram(
            "stop_latency_seconds", "From a stop order's timestamp to its signal or verdict.", _LONG_SECONDS
        )
        self._interrupts = count("interrupts", "Early signals of stop orders.")

        self._transactions = by("transactions", "Transactions.", outcome=("committed", "failed"))
        self._commit_time = histogram("transaction_seconds", "Time to commit.", _SECONDS)
        self._recoveries = count("recoveries", "Times that the worker started again after a failure.")
        self._restore_time = histogram("restore_seconds", "Time to take over a partition.", _LONG_SECONDS)
        self._expired = count("expired_threads", "Threads that were forgotten.")
        self._lost = count("lost_offsets", "Offsets that aged out of the turns topic unread.")

        self._calls = by("model_calls", "Calls sent to a model.", purpose=PURPOSES, outcome=CALL_OUTCOMES)
        self._call_time = _series(
            histogram("model_call_seconds", "Their time.", _SECONDS, "purpose"), PURPOSES
        )
        if pipeline.claude is not None:
            pipeline.claude.on_call = self._called

    def committed(self, entries: Sequence[Handled], seconds: float) -> None:
        self._transactions["committed"].inc()
        self._commit_time.observe(seconds)
        now_ms = time.time() * 1_000
        for entry in entries:
            if entry.expired:
                self._expired.inc(len(entry.expired))
            if entry.dead_reason is not None:
                self._dead_letters[entry.dead_reason].inc()
            elif entry.tombstone:
                self._turns["tombstone"].inc()
            elif (outcome := entry.outcome) is not None:
                self._turns[outcome.turn.role].inc()
                if outcome.skipped == "duplicate":
                    self._duplicates.inc()
                if outcome.shadow is not None:
                    self._shadow[outcome.shadow].inc()
                if outcome.verdict is not None:
                    self._count_verdict(outcome.verdict)
                    if entry.timestamp_ms > 0:
                        self._latency.observe(max(0, now_ms - entry.timestamp_ms) / 1_000)

    def signalled(self) -> None:
        self._interrupts.inc()

    def stop_announced(self, timestamp_ms: int) -> None:
        if timestamp_ms > 0:
            self._stop_latency.observe(max(0, time.time() - timestamp_ms / 1_000))

    def transaction_failed(self) -> None:
        self._transactions["failed"].inc()

    def recovering(self) -> None:
        self._recoveries.inc()

    def took_over(self, restore_seconds: float | None, lost_offsets: int) -> None:
        if restore_seconds is not None:
            self._restore_time.observe(restore_seconds)
        self._lost.inc(lost_offsets)

    def collect(self) -> list[Metric]:
        return [*self._registry.collect(), *self._gauges(), *self._spending()]

    def _count_verdict(self, verdict: Verdict) -> None:
        self.feedback.remember(verdict)
        evidence = verdict.evidence
        work_type = verdict.intent.work_type if verdict.intent else _NO_WORK
        self._verdicts[verdict.route, work_type, evidence.tier].inc()
        self._confidence[verdict.route].observe(verdict.confidence)
        self._route_confidence[verdict.route].observe(verdict.route_confidence or 0)
        rewrite = Rewrite.recorded(verdict.normalized_text, verdict.normalization)
        self._normalizations[rewrite.status].inc()
        if rewrite.failure:
            self._passthroughs[rewrite.failure].inc()
        if evidence.grammar_hit:
            self._grammar_hits.inc()
        for guard in evidence.guards:
            self._guards[guard].inc()
        if verdict.clarification is not None:
            self._clarifications[verdict.clarification.status].inc()
        if verdict.inputs.overdue:
            self._overdue.inc()
        self._clauses.observe(verdict.clause_count)
        for relation in verdict.relation_chain:
            self._relations[relation].inc()
        if verdict.dropped_clauses:
            self._dropped_clauses.inc(len(verdict.dropped_clauses))
        for step in verdict.steps:
            self._steps[step.route].inc()

    def _called(self, purpose: str, outcome: str, seconds: float) -> None:
        self._calls[purpose, outcome].inc()
        self._call_time[purpose].observe(seconds)

    def _gauges(self) -> Iterator[Metric]:
        progress, pipeline = self._progress, self._pipeline
        lag = GaugeMetricFamily(
            "turnout_lag", "Offsets of a held partition not yet committed.", labels=["partition"]
        )
        for partition, offsets in sorted(progress.lags.items()):
            lag.add_metric([str(partition)], offsets)
        yield lag
        info = GaugeMetricFamily("turnout_info", "What is running.", labels=["version", "provider"])
        info.add_metric([self._version, pipeline.claude.provider_name if pipeline.claude else "off"], 1)
        yield info
        for name, meaning, value in (
            ("partitions", "Partitions held.", len(progress.lags)),
            ("live_threads", "Threads in memory.", progress.threads),
            ("ready", "1 while /readyz passes.", progress.is_ready),
            ("stalled", "1 while /healthz fails.", progress.is_stalled),
            ("prolog_present", "1 if the grammar is in use.", pipeline.has_prolog),
            (
                "budget_spent",
                "1 while the hourly budget stops model calls.",
                pipeline.claude is not None and pipeline.claude.ledger.budget_spent,
            ),
        ):
            yield GaugeMetricFamily(f"turnout_{name}", meaning, value=int(value))

    def _spending(self) -> Iterator[Metric]:
        labels, claude = ["purpose", "model"], self._pipeline.claude
        tokens = CounterMetricFamily("turnout_model_tokens", "Tokens used.", labels=[*labels, "direction"])
        cost = CounterMetricFamily("turnout_model_cost_usd", "Their cost, in US dollars.", labels=labels)
        for row in claude.ledger.totals() if claude else ():
            tokens.add_metric([row.purpose, row.model, "input"], row.input_tokens)
            tokens.add_metric([row.purpose, row.model, "output"], row.output_tokens)
            cost.add_metric([row.purpose, row.model], row.cost_usd)
        yield from (tokens, cost)

    def _counter(self, name: str, meaning: str) -> Counter:
        return Counter(f"turnout_{name}", meaning, registry=self._registry)

    def _counters(self, name: str, meaning: str, **labels: Sequence[str]) -> dict[Any, Counter]:
        family = Counter(f"turnout_{name}", meaning, list(labels), registry=self._registry)
        return _series(family, *labels.values())

    def _histogram(self, name: str, meaning: str, buckets: Sequence[float], *labels: str) -> Histogram:
        return Histogram(f"turnout_{name}", meaning, labels, buckets=buckets, registry=self._registry)


def _series(family: Family, *label_values: Sequence[str]) -> dict[Any, Family]:
    """Every series, by its label or tuple of labels. Each starts at zero, and no other can be made."""
    return {
        values if len(values) > 1 else values[0]: family.labels(*values) for values in product(*label_values)
    }
