"""`turnout serve`, from settings to exit."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress

import filelock
import structlog

from turnout.engine.pipeline import Pipeline
from turnout.errors import TurnoutError
from turnout.kafka.compat.metadata import forbid_auto_creation
from turnout.kafka.tasks import race
from turnout.kafka.worker.serve import stop_signal
from turnout.observability.endpoints import listening
from turnout.server.app import Server
from turnout.server.store import Store, StoreError
from turnout.settings import Settings
from turnout.settings.server import data_dir

log = structlog.get_logger()

DRAIN_SECONDS = 10
_EXPIRY_SECONDS = 60


def serve(pipeline: Pipeline, *, through_kafka: bool) -> None:
    """Returns after SIGTERM or SIGINT, once the requests under way are answered. Raises TurnoutError."""
    forbid_auto_creation()
    if pipeline.settings.log_level != "debug":
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # the relay reports the failures that matter
    gc.freeze()
    asyncio.run(_serve(pipeline, through_kafka))


async def _serve(pipeline: Pipeline, through_kafka: bool) -> None:
    stopping = stop_signal()
    async with serving(pipeline, through_kafka=through_kafka) as (port, upkeep):
        host = pipeline.settings.server_host
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        log.info("Serving.", url=url, through_kafka=through_kafka, data_dir=str(data_dir(pipeline.settings)))
        await race(stopping.wait(), asyncio.wait([upkeep]))
        if upkeep.done():
            upkeep.result()
    log.info("Stopped.")


@asynccontextmanager
async def serving(
    pipeline: Pipeline, *, through_kafka: bool
) -> AsyncIterator[tuple[int, asyncio.Task[None]]]:
    """Gives the port, and the background task, which ends only with an error that waiting cannot fix."""
    settings = pipeline.settings
    async with AsyncExitStack() as parts:
        parts.push_async_callback(pipeline.aclose)
        store = parts.enter_context(closing(Store(settings)))
        parts.callback(_lock(settings).release)
        server = Server(pipeline, store, through_kafka=through_kafka)
        app = server.application()
        upkeep = asyncio.create_task(race(_expire(store), _follow_erasures(store, pipeline), server.run()))
        parts.push_async_callback(asyncio.wait, [upkeep])
        parts.callback(upkeep.cancel)
        address = (settings.server_host, settings.server_port)
        listener = listening(app, *address, "turns", "--port or --host", drain_seconds=DRAIN_SECONDS)
        yield await parts.enter_async_context(listener), upkeep


def _lock(settings: Settings) -> filelock.BaseFileLock:
    """Two servers on one store could each decide a thread's next turn without the other's."""
    lock = filelock.FileLock(data_dir(settings) / "server.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise TurnoutError(f"Another server uses {data_dir(settings)}. Choose another --data-dir.") from None
    return lock


async def _expire(store: Store) -> None:
    while True:
        try:
            store.expire()
        except StoreError as error:
            log.error("The store failed.", cause=str(error))
        await asyncio.sleep(_EXPIRY_SECONDS)


async def _follow_erasures(store: Store, pipeline: Pipeline) -> None:
    seen = None
    while True:
        with suppress(StoreError):  # `_expire` reports it
            if seen != (seen := store.outside_version):
                pipeline.clear_caches()
        await asyncio.sleep(1)
