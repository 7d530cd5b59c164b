"""The server's metrics: its requests, and the worker's counts of verdicts for the turns that it decides."""

import time

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric

from turnout.engine.pipeline import Outcome, Pipeline
from turnout.observability.metrics import Handled, Metrics
from turnout.observability.progress import Progress

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30)
# They describe a worker's partitions. At zero here, they would look like a worker that is not ready.
_WORKERS_ONLY = tuple(
    f"turnout_{start}"
    for start in (
        "dead_letters",
        "expired_threads",
        "lag",
        "live_threads",
        "lost_offsets",
        "partitions",
        "ready",
        "recoveries",
        "restore",
        "stalled",
        "transaction",
        "verdict_latency",
    )
)


class ServerMetrics:
    def __init__(self, pipeline: Pipeline) -> None:
        self._deciding = Metrics(pipeline, Progress(pipeline.settings.stall_timeout))
        self.feedback = self._deciding.feedback
        self._registry = registry = CollectorRegistry()
        self._requests = Counter("turnout_http_requests", "Requests.", ["path", "status"], registry=registry)
        self._seconds = Histogram(
            "turnout_http_request_seconds", "Their time.", ["path"], buckets=_SECONDS, registry=registry
        )
        self.retries = Counter("turnout_http_retries", "Turns that had a verdict already.", registry=registry)
        self.store_bytes = Gauge("turnout_store_bytes", "Bytes that the store uses.", registry=registry)

    def decided(self, outcome: Outcome) -> None:
        self._deciding.committed([Handled(outcome=outcome)], 0)

    def collect(self) -> list[Metric]:
        deciding = [
            family for family in self._deciding.collect() if not family.name.startswith(_WORKERS_ONLY)
        ]
        return [*self._registry.collect(), *deciding]

    def middleware(self) -> Middleware:
        @web.middleware
        async def count(request: web.Request, handler: Handler) -> web.StreamResponse:
            started = time.monotonic()
            response = await handler(request)
            resource = request.match_info.route.resource
            path = resource.canonical if resource else "other"
            self._requests.labels(path, response.status).inc()
            self._seconds.labels(path).observe(time.monotonic() - started)
            return response

        return count
