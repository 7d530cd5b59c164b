"""Turns decided a second on one core, with no broker: `turnout.Router` beside semantic-router."""

import sys
from collections import defaultdict
from collections.abc import Sequence

import orjson

from bench.audit import answered_turn, audit
from bench.commands import run_on
from bench.figures import Figure, Run, ratios, speeds
from bench.load import Line, Stream
from bench.peers.environment import peers_python
from bench.plan import THREADS
from bench.rig import Rig

_NAMES = {
    "turnout": "Router, default settings",
    "no-encoder": "Router, encoder = false",
    "semantic-router": "semantic-router, quantized MiniLM",
}
_TARGETS = {"turnout": 2.5, "no-encoder": 10}


async def measure(rig: Rig) -> list[Figure]:
    stream = Stream(rig.script, THREADS)
    warm_up, lines = stream.take(rig.plan.warm_up), stream.take(rig.plan.encoder_backlog)
    runs: dict[str, list[Run]] = defaultdict(list)
    for name in rig.interleave(list(_NAMES)):
        if name in _TARGETS:
            runs[name].append(_decide(sys.executable, name, warm_up, lines))
        else:
            runs[name].append(_decide(peers_python(), name, warm_up[: rig.plan.router_warm_up], lines))
    rates = {name: [run.rate for run in each] for name, each in runs.items()}
    return [
        *(figure for name, each in runs.items() for figure in speeds(_NAMES[name], each)),
        *(
            Figure(
                f"{_NAMES[name]} / semantic-router", ratios(rates[name], rates["semantic-router"]), "x", least
            )
            for name, least in _TARGETS.items()
        ),
    ]


def _decide(python: str, name: str, warm_up: Sequence[Line], lines: Sequence[Line]) -> Run:
    command = [python, "-m", "bench.decider", name, str(len(warm_up))]
    *verdicts, times = run_on(name, command, [*warm_up, *lines])
    audit(name, lines, map(answered_turn, verdicts))
    return Run(len(verdicts), *orjson.loads(times))
