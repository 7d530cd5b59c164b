"""How fast a backlog is worked off: the worker beside two frameworks, and beside its own limit."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from bench.commands import time_command
from bench.figures import Figure, Run, ratios, speeds
from bench.load import Stream
from bench.peers.environment import peers_python
from bench.plan import THREADS
from bench.rig import Rig
from bench.workers import NO_ENCODER, TURNOUT, Contender, warmed_up

_CLASSIFY = [sys.executable, "-m", "turnout", "classify"]


async def measure(rig: Rig) -> list[Figure]:
    plan, figures = rig.plan, []
    for title, worker, warm_up, backlog in (
        ("default settings", TURNOUT, plan.encoder_warm_up, plan.encoder_backlog),
        ("encoder = false", NO_ENCODER, plan.warm_up, plan.backlog),
    ):
        quix = Contender("Quix Streams", [peers_python(), "-m", "bench.peers.quix_worker"], worker.variables)
        classify = Contender("turnout classify", _CLASSIFY, worker.variables)
        runs = await _race(rig, [worker, quix, classify], warm_up, backlog)
        figures += [
            *(figure for name, each in runs.items() for figure in speeds(f"{name}, {title}", each)),
            Figure(f"worker / Quix Streams, {title}", _ratio(runs, quix), "x", at_least=1.3),
            Figure(f"worker / classify, {title}", _ratio(runs, classify, 100), "%", at_least=85),
            Figure(
                "  classify / Quix Streams, the limit for a worker", _ratio(runs, quix, ours=classify), "x"
            ),
        ]
    return figures


async def measure_faststream(rig: Rig) -> list[Figure]:
    peer = Contender(
        "FastStream with semantic-router", [peers_python(), "-m", "bench.peers.faststream_worker"]
    )
    runs = await _race(rig, [TURNOUT, peer], rig.plan.encoder_warm_up, rig.plan.encoder_backlog)
    return [
        *(figure for name, each in runs.items() for figure in speeds(name, each)),
        Figure("worker / FastStream", _ratio(runs, peer), "x"),
    ]


async def _race(
    rig: Rig, contenders: Sequence[Contender], warm_up: int, backlog: int
) -> dict[str, list[Run]]:
    stream = Stream(rig.script, THREADS)
    first, timed = stream.take(warm_up), stream.take(backlog)
    runs: dict[str, list[Run]] = defaultdict(list)
    for contender in rig.interleave(contenders):
        if contender.command == _CLASSIFY:
            command = ["env", *(f"{name}={value}" for name, value in contender.variables.items()), *_CLASSIFY]
            runs[contender.name].append(time_command(contender.name, command, first, timed))
        else:
            async with warmed_up(contender, rig.servers, first) as worker:
                runs[contender.name].append(await worker.drain(timed))
    return runs


def _ratio(
    runs: dict[str, list[Run]], other: Contender, scale: float = 1, ours: Contender = TURNOUT
) -> list[float]:
    return ratios([run.rate for run in runs[ours.name]], [run.rate for run in runs[other.name]], scale)
