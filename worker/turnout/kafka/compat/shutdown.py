"""Upstream fault: with no broker, a client's `stop` retries for ever, and leaves tasks that go on sending.

A task factory records each task that a client starts, and that those start, so that they can be cancelled.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from turnout.kafka.tasks import uncancellable

Client = TypeVar("Client", AIOKafkaConsumer, AIOKafkaProducer)

_STOP_SECONDS = 2
_client_tasks: ContextVar[set[asyncio.Task[Any]] | None] = ContextVar("client_tasks", default=None)


@asynccontextmanager
async def running(client: Client) -> AsyncIterator[Client]:
    """Start a client, and close it afterwards even if no broker answers."""
    tasks: set[asyncio.Task[Any]] = set()
    try:
        with _tracking(tasks):
            await client.start()
        yield client
    finally:
        await uncancellable(asyncio.create_task(_discard(client, tasks)))


async def _discard(client: Client, tasks: set[asyncio.Task[Any]]) -> None:
    with _tracking(tasks):
        stopping = asyncio.create_task(client.stop())
    await asyncio.wait([stopping], timeout=_STOP_SECONDS)
    # These tasks catch a cancellation and carry on, so it may take several.
    while remaining := [task for task in tasks if not task.done()]:
        for task in remaining:
            task.cancel()
        await asyncio.wait(remaining, timeout=0.05)
    if stopping.cancelled() or stopping.exception():
        connections = client.client if isinstance(client, AIOKafkaProducer) else client._client
        with suppress(Exception):
            await asyncio.wait_for(connections.close(), _STOP_SECONDS)


@contextmanager
def _tracking(tasks: set[asyncio.Task[Any]]) -> Iterator[None]:
    asyncio.get_running_loop().set_task_factory(_tracking_factory)
    token = _client_tasks.set(tasks)
    try:
        yield
    finally:
        _client_tasks.reset(token)


def _tracking_factory(
    loop: asyncio.AbstractEventLoop, coroutine: Any, /, **options: Any
) -> asyncio.Task[Any]:
    task = asyncio.Task(coroutine, loop=loop, **options)
    if (tasks := _client_tasks.get()) is not None:
        tasks.add(task)
        task.add_done_callback(tasks.discard)
    return task
