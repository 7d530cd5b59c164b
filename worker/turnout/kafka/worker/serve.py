"""`turnout run`, from settings to exit."""

import asyncio
import signal

from turnout.kafka.worker.processes import Supervisor
from turnout.kafka.worker.worker import Worker
from turnout.observability.endpoints import serving
from turnout.settings import Settings


def serve(settings: Settings) -> None:
    """Returns after SIGTERM or SIGINT, once what was under way is committed. Raises TurnoutError."""
    asyncio.run(_serve(settings))


def stop_signal() -> asyncio.Event:
    """An event that SIGTERM and SIGINT set."""
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, _stop, stopping, number)
    return stopping


async def _serve(settings: Settings) -> None:
    stopping = stop_signal()
    service = Worker(settings) if settings.processes == 1 else Supervisor(settings)
    async with serving(settings.metrics_host, settings.metrics_port, service.report):
        await service.run(stopping)


def _stop(stopping: asyncio.Event, number: int) -> None:
    stopping.set()
    if number == signal.SIGINT:  # a second Ctrl-C ends it at once, which loses nothing either
        signal.signal(number, signal.SIG_DFL)
