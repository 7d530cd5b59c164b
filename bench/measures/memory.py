"""One worker's resident memory over a long run on a fixed set of threads, with no encoder."""

from bench.figures import Figure
from bench.load import Stream
from bench.rig import Rig
from bench.workers import NO_ENCODER, warmed_up

_THREADS = 1_000
_STAGES = 10
_FLAT_MEGABYTES = 5


async def measure(rig: Rig) -> list[Figure]:
    stream, step = Stream(rig.script, _THREADS), rig.plan.endurance // _STAGES
    peaks, rates = [], []
    async with warmed_up(NO_ENCODER, rig.servers, stream.take(rig.plan.warm_up)) as worker:
        for _ in range(_STAGES):
            rates.append((await worker.drain(stream.take(step))).rate)
            peaks.append(worker.most_megabytes)
    # The first stage fills the caches, and each thread's list of recent turns.
    return [
        Figure(f"speed, in {_STAGES} stages of {step:,} turns", rates, "turns/s"),
        Figure("most memory in the second stage", [peaks[1]], "MB"),
        Figure("growth from there to the last", [peaks[-1] - peaks[1]], "MB", at_most=_FLAT_MEGABYTES),
        Figure(f"most memory, with {_THREADS:,} threads", [max(peaks)], "MB", at_most=250),
    ]
