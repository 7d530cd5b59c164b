"""The worker's time for ten times the turns, the threads, or a turn's length."""

from collections import defaultdict
from typing import NamedTuple

from bench.figures import Figure, Run, ratios
from bench.load import Stream
from bench.plan import THREADS
from bench.rig import Rig
from bench.workers import NO_ENCODER, warmed_up


class _Shape(NamedTuple):
    name: str
    turns: int = 1
    threads: int = 1
    length: int = 1


_USUAL = _Shape("the usual size")
_MORE_TURNS = _Shape("10x the turns", turns=10)
_MORE_THREADS = _Shape("10x the threads, each with as many turns", turns=10, threads=10)
_LONGER = _Shape("10x a turn's length", length=10)


async def measure(rig: Rig) -> list[Figure]:
    return await _compare(rig, _MORE_TURNS, _MORE_THREADS)


async def measure_length(rig: Rig) -> list[Figure]:
    return await _compare(rig, _LONGER)


async def _compare(rig: Rig, *larger: _Shape) -> list[Figure]:
    runs: dict[_Shape, list[Run]] = defaultdict(list)
    for shape in rig.interleave([_USUAL, *larger]):
        stream = Stream(rig.script, THREADS * shape.threads, stretch=shape.length)
        async with warmed_up(
            NO_ENCODER, rig.servers, stream.take(rig.plan.warm_up // shape.length)
        ) as worker:
            run = await worker.drain(stream.take(rig.plan.usual_size * shape.turns))
        runs[shape].append(run)
    seconds = {shape: [run.seconds for run in each] for shape, each in runs.items()}
    cpu = {shape: [run.cpu_seconds for run in each] for shape, each in runs.items()}
    figures = [
        Figure(f"{rig.plan.usual_size:,} turns in {THREADS} threads, encoder = false", seconds[_USUAL], "s")
    ]
    for shape in larger:
        figures.append(Figure(shape.name, ratios(seconds[shape], seconds[_USUAL]), "x", at_most=11))
        figures.append(Figure("  in CPU time", ratios(cpu[shape], cpu[_USUAL]), "x"))
    return figures
