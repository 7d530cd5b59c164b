"""`turnout serve`: what HTTP and the store add to a decision, and how even its answers are through Kafka."""

import asyncio
import random
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

import aiohttp
import orjson

from bench.figures import Figure, percentile, ratios
from bench.lane import Lane
from bench.load import Line, Stream
from bench.plan import THREADS
from bench.processes import Child, on_own_core
from bench.rig import Rig
from bench.workers import TURNOUT, warmed_up
from turnout import Router, Settings
from turnout.devtools.broker import free_port
from turnout.errors import TurnoutError

_UNTIMED = 100


async def measure(rig: Rig) -> list[Figure]:
    stream = Stream(rig.script, THREADS)
    warm_up = stream.take(rig.plan.warm_up)
    lines = stream.take(_UNTIMED + rig.plan.arrivals)
    in_process, alone, relayed = [], [], []
    for _ in range(rig.plan.repeats):
        direct, served = await _alone(lines)
        in_process.append(direct)
        alone.append(served)
        async with warmed_up(TURNOUT, rig.servers, warm_up) as worker, running_server(worker.lane) as session:
            relayed.append(await _at_random(session, lines, rig.plan.arrivals_per_second))

    def at(runs: list[list[float]], percent: int) -> list[float]:
        return [1_000 * percentile(run[_UNTIMED:], percent) for run in runs]

    added = [served - direct for served, direct in zip(at(alone, 50), at(in_process, 50), strict=True)]
    return [
        Figure("turnout.Router, p50", at(in_process, 50), "ms"),
        Figure("turnout serve, p50", at(alone, 50), "ms"),
        Figure("  added by the server", added, "ms", at_most=3),
        Figure("turnout serve through Kafka, p50", at(relayed, 50), "ms"),
        Figure("  p95", at(relayed, 95), "ms"),
        Figure("  p95 / p50", ratios(at(relayed, 95), at(relayed, 50)), "x", at_most=4),
    ]


async def _alone(lines: Sequence[Line]) -> tuple[list[float], list[float]]:
    """Each turn is decided here and then by the server, so that a slow minute falls on both."""
    router, direct, served = Router(Settings(prolog="required")), [], []
    async with running_server(None) as session:
        for line in lines:
            turn, started = orjson.loads(line.encode()), time.monotonic()
            router.route(turn)
            decided = time.monotonic()
            answered = await _post(session, line)
            if line.role == "user":
                direct.append(decided - started)
                served.append(answered - decided)
    return direct, served


async def _at_random(session: aiohttp.ClientSession, lines: Sequence[Line], rate: float) -> list[float]:
    """Poisson arrivals. Each counts from when it was due, so a stall cannot hide by holding up the sender."""
    gaps, due, calls = random.Random(0), time.monotonic(), []
    for line in lines:
        due += gaps.expovariate(rate)
        await asyncio.sleep(due - time.monotonic())
        calls.append((line, due, asyncio.create_task(_post(session, line))))
    delays = [(line, await call - due) for line, due, call in calls]
    return [delay for line, delay in delays if line.role == "user"]


async def _post(session: aiohttp.ClientSession, line: Line) -> float:
    """Returns when the answer had arrived."""
    async with session.post("/v1/turns", data=line.encode()) as response:
        body, arrived = await response.read(), time.monotonic()
    if not response.ok or (line.role == "user" and orjson.loads(body)["turn_id"] != line.turn_id):
        raise TurnoutError(
            f"turnout serve answered turn {line.turn_id} with {response.status}: {body[:300]!r}"
        )
    return arrived


@asynccontextmanager
async def running_server(lane: Lane | None) -> AsyncIterator[aiohttp.ClientSession]:
    """Alone it has a core of its own. Through Kafka the worker has that core."""
    port = free_port()
    command = [sys.executable, "-m", "turnout", "serve", "--port", str(port), "--data-dir", "."]
    if lane:
        command += ["-b", lane.servers, "--turns-topic", lane.turns, "--dispatch-topic", lane.verdicts]
    with tempfile.TemporaryDirectory(prefix="turnout-bench-") as folder:
        with nullcontext() if lane else on_own_core():
            child = Child("turnout serve", command, Path(folder), TURNOUT.variables)
        try:
            async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
                await child.wait_until(lambda: _is_ready(session))
                yield session
        finally:
            child.end()


async def _is_ready(session: aiohttp.ClientSession) -> bool:
    try:
        async with session.get("/readyz") as response:
            return response.ok
    except aiohttp.ClientConnectionError:
        return False
