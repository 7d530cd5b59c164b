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
    async def metrics(request: web.Request) -> web.Response:
        body = generate_latest(await report())
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def healthz(request: web.Request) -> web.Response:
        return _answer((await report()).healthy, "stalled: there is work, or no broker, and no progress")

    async def readyz(request: web.Request) -> web.Response:
        return _answer((await report()).ready, "not ready: joining the group, or restoring")

    app = web.Application()
    app.add_routes([web.get("/metrics", metrics), web.get("/healthz", healthz), web.get("/readyz", readyz)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, host, port)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise TurnoutError(
            f"Cannot serve metrics on {host}:{port}: {cause}. Choose another --metrics-port or metrics_host."
        ) from None
    log.info("Serving /metrics, /healthz and /readyz.", host=host, port=runner.addresses[0][1])


def _answer(is_well: bool, otherwise: str) -> web.Response:
    return web.Response(text="ok\n") if is_well else web.Response(status=503, text=f"{otherwise}\n")
