"""Work types from ten examples each, beside semantic-router's routes from the same ten."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import orjson

from bench import ROOT
from bench.commands import run_on
from bench.figures import Figure
from bench.load import Line
from bench.peers.environment import peers_python
from bench.rig import Rig
from turnout import Router, Settings
from turnout.evaluation.labelled import read_examples

_TYPES = ROOT / "bench" / "own-types.toml"
_MOST_TAKEN = 0.02


async def measure(rig: Rig) -> list[Figure]:
    types = tomllib.loads(_TYPES.read_text(encoding="utf-8"))
    dev = ROOT.parent / "shared" / "corpus" / "dev.jsonl"
    others = [
        each.turn.text
        for each in read_examples(dev if dev.exists() else ROOT / "tests/fixtures/held-out.jsonl")
    ]
    meant = [name for name, each in types.items() for _ in each["new"]]
    texts = [*(text for each in types.values() for text in each["new"]), *others]
    router = Router(
        Settings(work_types={name: {"examples": each["examples"]} for name, each in types.items()})
    )
    ours = [verdict and verdict.workflow for verdict in map(router.route, texts)]
    figures = []
    for name, routes in (("Turnout", ours), ("semantic-router", _peer(texts, len(meant)))):
        recall = fmean(route == right for route, right in zip(routes, meant, strict=False))
        taken = Counter(route for route in routes[len(meant) :] if route in types)
        most = 100 * max(taken.values(), default=0) / len(others)
        is_ours = routes is ours
        figures.append(
            Figure(f"{name}: recall on new sentences", [100 * recall], "%", 80 if is_ours else None)
        )
        figures.append(
            Figure("  most other turns that one type takes", [most], "%", at_most=2 if is_ours else None)
        )
    return figures


def _peer(texts: Sequence[str], first_other: int) -> list[str | None]:
    """Each route gets the lowest threshold that takes 2% of these very turns, which favours it."""
    command = [peers_python(), "-m", "bench.peers.own_routes", str(_TYPES)]
    lines = [Line("t", str(at), "user", text) for at, text in enumerate(texts)]
    choices = [orjson.loads(line) for line in run_on("semantic-router", command, lines)]
    others, thresholds = choices[first_other:], {}
    for name in {name for name, _ in choices}:
        scores = sorted((score * (chosen == name) for chosen, score in others), reverse=True)
        thresholds[name] = scores[int(_MOST_TAKEN * len(others))]
    return [name if score > thresholds[name] else None for name, score in choices]
