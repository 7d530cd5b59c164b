"""Runs tasks so that none outlives its purpose."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def race(*runners: Coroutine[Any, Any, T]) -> T:
    """Run all until one returns or raises. Cancel the others, and then return or raise as it did."""
    tasks = [asyncio.create_task(runner) for runner in runners]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await uncancellable(asyncio.gather(*tasks, return_exceptions=True))
    finished = [task for task in tasks if task in done]
    if any(task.cancelled() for task in finished):
        raise ConnectionAbortedError("A task was cancelled from within a client.")
    return next((task for task in finished if task.exception()), finished[0]).result()


async def uncancellable(cleanup: asyncio.Future[Any]) -> None:
    """Wait for `cleanup`. A cancellation meanwhile is raised afterwards."""
    cancellation = None
    while not cleanup.done():
        try:
            await asyncio.wait([cleanup])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation
