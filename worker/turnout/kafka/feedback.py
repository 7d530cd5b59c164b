"""The feedback topic. The first correction that Turnout sends creates it, and nothing else needs it."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import aclosing, asynccontextmanager

import structlog
from aiokafka import AIOKafkaProducer, ConsumerRecord
from aiokafka.errors import KafkaError

from turnout.engine.pipeline import Pipeline
from turnout.errors import BadTurn, ConfigError, TurnoutError
from turnout.feedback.corrections import Correction, encode_correction, read_correction
from turnout.formats.decoding import read_object
from turnout.kafka.admin import open_admin
from turnout.kafka.compat.shutdown import running
from turnout.kafka.connection import client_options
from turnout.kafka.failures import describe
from turnout.kafka.following import follow
from turnout.kafka.topics import ensure_topic, topic_names
from turnout.observability.feedback import FeedbackMetrics
from turnout.observability.progress import Progress
from turnout.settings import Settings

log = structlog.get_logger()

_SEND_SECONDS = 10
_RETRY_SECONDS = 30


async def send_correction(settings: Settings, correction: Correction) -> None:
    """Raises TurnoutError."""
    topic = _topic(settings)
    try:
        async with asyncio.timeout(_SEND_SECONDS):
            await ensure_topic(settings, topic)
            async with running(AIOKafkaProducer(**client_options(settings), acks="all")) as producer:
                await producer.send_and_wait(
                    topic, encode_correction(correction), correction.verdict_id.encode()
                )
    except (KafkaError, TimeoutError) as error:
        raise TurnoutError(f"Cannot write to {topic}: {describe(error)}") from None


async def read_corrections(settings: Settings, work_types: Collection[str]) -> list[Correction]:
    """All that the topic holds and that can be read; none if there is no topic. Raises TurnoutError."""
    topic = _topic(settings)
    try:
        async with open_admin(settings) as admin:
            if not await admin.layouts([topic]):
                return []
    except (KafkaError, TimeoutError) as error:
        raise TurnoutError(f"Cannot read {topic}: {describe(error)}") from None
    async with aclosing(follow(settings, topic, to_end=True)) as records:
        return [each async for record in records if (each := _correction(record, work_types))]


@asynccontextmanager
async def counting_feedback(
    pipeline: Pipeline, metrics: FeedbackMetrics, progress: Progress
) -> AsyncIterator[None]:
    """Count corrections in the background. No failure there reaches the worker."""
    task = asyncio.create_task(_count(pipeline, metrics, progress))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task], timeout=1)


async def _count(pipeline: Pipeline, metrics: FeedbackMetrics, progress: Progress) -> None:
    """Every worker reads every correction, so that no second group is needed, and one of them counts it."""
    settings, has_warned = pipeline.settings, False
    while not progress.is_ready:  # noqa: ASYNC110 (until then, the worker itself reports on the brokers)
        await asyncio.sleep(0.1)
    while True:
        try:
            async with aclosing(follow(settings, _topic(settings), only_new=True)) as records:
                async for record in records:
                    correction = _correction(record, pipeline.rules.workflows.of_work_type)
                    metrics.count(correction, is_first_worker=0 in progress.lags)
        except Exception as error:
            if not has_warned:
                log.warning(
                    "Corrections are not being counted. Turns are not affected.", cause=describe(error)
                )
            has_warned = True
        await asyncio.sleep(_RETRY_SECONDS)


def _correction(record: ConsumerRecord, work_types: Collection[str]) -> Correction | None:
    try:
        return read_correction(read_object(record.value or b""), work_types, record.timestamp)
    except BadTurn as error:
        log.warning(
            "Skipped a correction.", partition=record.partition, offset=record.offset, cause=str(error)
        )
        return None


def _topic(settings: Settings) -> str:
    if settings.feedback_topic in topic_names(settings):
        raise ConfigError("feedback_topic must be a topic of its own.")
    return settings.feedback_topic
