"""`/metrics`, `/healthz` and `/readyz`. They share the worker's event loop, so a hung worker fails them."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from turnout.errors import TurnoutError
from turnout.observability.report import Report

log = structlog.get_logger()


@asynccontextmanager
async def serving(host: str, port: int, report: Callable[[], Awaitable[Report]]) -> AsyncIterator[None]:
    app = web.Application()
    app.add_routes(status_routes(report, not_ready="joining the group, restoring, or no broker"))
    async with listening(app, host, port, "metrics", "--metrics-port or metrics_host") as bound:
        log.info("Serving /metrics, /healthz and /readyz.", host=host, port=bound)
        yield


def status_routes(report: Callable[[], Awaitable[Report]], *, not_ready: str) -> list[web.RouteDef]:
    async def metrics(request: web.Request) -> web.Response:
        body = generate_latest(await report())
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def healthz(request: web.Request) -> web.Response:
        return _answer((await report()).healthy, "stalled: there is work, or no broker, and no progress")

    async def readyz(request: web.Request) -> web.Response:
        return _answer((await report()).ready, f"not ready: {not_ready}")

    return [web.get("/metrics", metrics), web.get("/healthz", healthz), web.get("/readyz", readyz)]


@asynccontextmanager
async def listening(
    app: web.Application, host: str, port: int, what: str, flags: str, *, drain_seconds: float = 1
) -> AsyncIterator[int]:
    """Gives the port that was bound. `what` and `flags` word the error for one that cannot be."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=drain_seconds, auto_decompress=False)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
            message = f"Cannot serve {what} on {host}:{port}: {cause}. Choose another {flags}."
            raise TurnoutError(message) from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


def _answer(is_well: bool, otherwise: str) -> web.Response:
    return web.Response(text="ok\n") if is_well else web.Response(status=503, text=f"{otherwise}\n")
