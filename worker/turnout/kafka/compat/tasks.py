"""Two tools for making sure that no task outlives its purpose."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

T = TypeVar("T")
Client = TypeVar("Client", AIOKafkaConsumer, AIOKafkaProducer)

_STOP_SECONDS = 2
_offspring: ContextVar[set[asyncio.Task[Any]] | None] = ContextVar("offspring", default=None)


async def race(*runners: Coroutine[Any, Any, T]) -> T:
    """Run all until one returns or raises, and end the others before doing as it did."""
    tasks = [asyncio.create_task(runner) for runner in runners]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await _end(tasks)
    finished = [task for task in tasks if task in done]
    if any(task.cancelled() for task in finished):
        raise ConnectionAbortedError("A task was cancelled from within a client.")
    return next((task for task in finished if task.exception()), finished[0]).result()


@asynccontextmanager
async def running(client: Client) -> AsyncIterator[Client]:
    """Start a client, and be rid of it afterwards even if no broker answers.

    aiokafka's own `stop` would retry for ever, and leave tasks that go on sending. So each task that the
    client starts, and that those start, is noted and cancelled.
    """
    tasks: set[asyncio.Task[Any]] = set()
    try:
        with _noting(tasks):
            await client.start()
        yield client
    finally:
        await _despite_cancellation(asyncio.create_task(_discard(client, tasks)))


async def _discard(client: Client, tasks: set[asyncio.Task[Any]]) -> None:
    with _noting(tasks):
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


async def _end(tasks: list[asyncio.Task[T]]) -> None:
    for task in tasks:
        task.cancel()
    await _despite_cancellation(asyncio.gather(*tasks, return_exceptions=True))


async def _despite_cancellation(cleanup: asyncio.Future[Any]) -> None:
    cancellation = None
    while not cleanup.done():
        try:
            await asyncio.wait([cleanup])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation


@contextmanager
def _noting(tasks: set[asyncio.Task[Any]]) -> Iterator[None]:
    asyncio.get_running_loop().set_task_factory(_noting_task)
    token = _offspring.set(tasks)
    try:
        yield
    finally:
        _offspring.reset(token)


def _noting_task(loop: asyncio.AbstractEventLoop, coroutine: Any, /, **options: Any) -> asyncio.Task[Any]:
    task = asyncio.Task(coroutine, loop=loop, **options)
    if (tasks := _offspring.get()) is not None:
        tasks.add(task)
        task.add_done_callback(tasks.discard)
    return task
