"""The worker: one session after another, until it is stopped or cannot recover."""

import asyncio
import gc
import logging
import random
from typing import Any

import structlog
from aiokafka.errors import KafkaError

from turnout.engine.pipeline import Pipeline
from turnout.errors import TurnoutError
from turnout.kafka.admin import Admin, open_admin
from turnout.kafka.compat.fetching import limit_batches
from turnout.kafka.compat.metadata import forbid_auto_creation
from turnout.kafka.connection import client_options
from turnout.kafka.failures import describe, fatal_error
from turnout.kafka.feedback import counting_feedback
from turnout.kafka.tasks import race
from turnout.kafka.topics import (
    create_interrupts_topic,
    prepare_topics,
    topic_names,
    warn_of_other_groups,
    warn_of_weaker_checks,
)
from turnout.kafka.worker.session import Session
from turnout.observability.metrics import Metrics
from turnout.observability.progress import Progress
from turnout.observability.report import Report
from turnout.settings import Settings

log = structlog.get_logger()

_MIN_BACKOFF, _MAX_BACKOFF = 0.2, 5.0
_GC_OBJECTS = 50_000  # verdicts wait for their transaction, and the default would scan them again and again


class Worker:
    """Takes over its process's event loop and aiokafka's logs, so it wants a process of its own."""

    def __init__(self, settings: Settings) -> None:
        topic_names(settings)
        client_options(settings)
        self._settings = settings
        self._pipeline = Pipeline.connect(settings)
        self._progress = Progress(settings.stall_timeout)
        self._metrics = Metrics(self._pipeline, self._progress)
        self._has_started = False

    async def report(self) -> Report:
        return self.snapshot()

    def snapshot(self) -> Report:
        return Report(self._progress.is_ready, not self._progress.is_stalled, self._metrics.collect())

    async def run(self, stopping: asyncio.Event) -> None:
        """Raises TurnoutError, with the cause, when it cannot go on."""
        self._configure_process()
        try:
            async with counting_feedback(self._pipeline, self._metrics.feedback, self._progress):
                while not stopping.is_set():
                    try:
                        await self._one_session(stopping)
                    except Exception as error:
                        await self._recover(error, stopping)
        finally:
            await self._pipeline.aclose()
        log.info("Stopped.")

    async def _one_session(self, stopping: asyncio.Event) -> None:
        async with open_admin(self._settings) as admin:
            await race(self._prepare(admin), stopping.wait())
            if not stopping.is_set():
                await Session(self._pipeline, self._metrics, self._progress, admin, stopping).run()

    async def _prepare(self, admin: Admin) -> None:
        # A topic that goes missing later is being remade by someone who knows what shape it should have.
        topics = await prepare_topics(admin, self._settings, create=not self._has_started)
        if not self._has_started:
            warn_of_weaker_checks(topics)
            await create_interrupts_topic(admin, self._settings)
            await warn_of_other_groups(admin, self._settings)
        self._has_started = True

    async def _recover(self, error: Exception, stopping: asyncio.Event) -> None:
        if fatal := fatal_error(error):
            raise fatal from None
        stuck = self._progress.stuck_seconds
        if stuck > self._settings.recovery_timeout:
            raise TurnoutError(
                f"Giving up after {stuck:.0f} seconds without progress. {describe(error)}"
            ) from None
        if self._has_started:
            self._metrics.recovering()
            log.warning("Starting again from what is committed.", cause=describe(error))
        else:
            log.warning("Waiting for Kafka.", cause=describe(error))
        pause = min(max(stuck / 10, _MIN_BACKOFF), _MAX_BACKOFF) * random.uniform(0.5, 1)
        await race(asyncio.sleep(pause), stopping.wait())

    def _configure_process(self) -> None:
        forbid_auto_creation()
        limit_batches(self._settings.max_batch_bytes)
        if self._settings.log_level != "debug":
            # It logs every retry, many a second in an outage. The worker reports the ones that matter.
            logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
        asyncio.get_running_loop().set_exception_handler(_log_task_error)
        gc.freeze()  # the libraries and the rules need never be scanned again
        gc.set_threshold(_GC_OBJECTS)
        pipeline = self._pipeline
        log.info("Starting.", brokers=self._settings.bootstrap_servers, model=pipeline.claude is not None)
        if not pipeline.has_prolog:
            log.warning(
                "Reading turns by keywords alone, without the grammar.", cause=pipeline.prolog_problem
            )


def _log_task_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """asyncio's own handler would log the task, with its arguments and result."""
    error = context.get("exception")
    if error is None or isinstance(error, KafkaError | OSError):
        log.debug("A discarded client left an error behind.", cause=error and describe(error))
    else:
        log.error("A task failed.", cause=describe(error))
