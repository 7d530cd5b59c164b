"""Throughput when every turn waits for a model: the real SDK, against a loopback server."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench.figures import Figure, speeds
from bench.load import Stream
from bench.plan import THREADS
from bench.processes import Child
from bench.rig import Rig
from bench.workers import TURNOUT, warmed_up
from turnout.devtools.broker import free_port
from turnout.errors import TurnoutError

_CALL_SECONDS = 0.4
_CALLS_AT_ONCE = 64


@contextmanager
def loopback_model(call_seconds: float | None) -> Iterator[dict[str, object]]:
    """The variables that point a worker at a model that takes this long; none for None."""
    if call_seconds is None:
        yield {}
        return
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "tests.support.messages_api",
        f"--port={port}",
        f"--delay={call_seconds}",
    ]
    with tempfile.TemporaryDirectory(prefix="turnout-bench-") as folder:
        server = Child("The loopback model", command, Path(folder))
        try:
            yield {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "NO_PROXY": "127.0.0.1"}
        finally:
            server.end()


async def measure(rig: Rig) -> list[Figure]:
    with loopback_model(_CALL_SECONDS) as model:
        return await _with_model(rig, model)


async def _with_model(rig: Rig, model: dict[str, object]) -> list[Figure]:
    variables = {
        **TURNOUT.variables,
        **model,
        "TURNOUT_MODEL_CONCURRENCY": _CALLS_AT_ONCE,
        "TURNOUT_CLARIFIER": "off",  # the ceiling allows one call for a turn
    }
    stream = Stream(rig.script, THREADS)
    warm_up, backlog = stream.take(2 * _CALLS_AT_ONCE), stream.take(rig.plan.model_backlog)
    runs, shares, megabytes = [], [], []
    for contender in rig.interleave([replace(TURNOUT, variables=variables)]):
        async with warmed_up(contender, rig.servers, warm_up) as worker:
            before = await worker.metric("turnout_model_calls_total", outcome="ok")
            runs.append(await worker.drain(backlog))
            calls = await worker.metric("turnout_model_calls_total", outcome="ok") - before
            # A turn that passes through unrewritten is quick, so only answered calls count.
            if calls < 0.9 * runs[-1].turns:
                raise TurnoutError(f"The model answered only {calls:.0f} calls for {runs[-1].turns} turns.")
            shares.append(100 * calls / runs[-1].seconds / (_CALLS_AT_ONCE / _CALL_SECONDS))
            megabytes.append(worker.most_megabytes)
    return [
        *speeds("turnout run, with a 400 ms model", runs),
        Figure("answered calls / (64 calls / 0.4 s)", shares, "%", at_least=85),
        Figure("most memory, with the SDK", megabytes, "MB", at_most=250),
    ]
