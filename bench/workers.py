"""Starts Turnout's worker or a peer's on topics of its own, and times it on a backlog."""

import sys
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from bench.audit import answered_turn, audit
from bench.figures import Run
from bench.lane import Lane
from bench.load import Line
from bench.processes import Child, on_own_core
from turnout.devtools.broker import free_port


@dataclass(frozen=True)
class Contender:
    """Every one finds its broker, group and topics in Turnout's own variables."""

    name: str
    command: Sequence[str]
    variables: Mapping[str, object] = field(default_factory=dict)
    answer: str = "route"
    """The field that each of its records must have."""


# Without Prolog the worker would run faster, and be another product.
TURNOUT = Contender("turnout run", [sys.executable, "-m", "turnout", "run"], {"TURNOUT_PROLOG": "required"})
NO_ENCODER = replace(TURNOUT, variables={**TURNOUT.variables, "TURNOUT_ENCODER": "false"})
"""The encoder takes most of a turn's time, and would hide what the rest costs."""


class Worker:
    def __init__(self, contender: Contender, lane: Lane, folder: Path) -> None:
        self.contender = contender
        self.lane = lane
        self.most_megabytes = 0.0
        """During the last backlog."""
        self._folder = folder
        self._port = free_port()
        self.child = self._spawn()

    async def drain(self, lines: Sequence[Line]) -> Run:
        """From the backlog's release to the broker's stamp on the last verdict."""
        lane, child = self.lane, self.child
        await lane.stage(lines)
        cpu_before, released = child.cpu_seconds, await lane.release()
        self.most_megabytes = await child.wait_until(lane.is_consumed)
        cpu_seconds = child.cpu_seconds - cpu_before
        answered, last_ms = [], 0
        async for record in lane.read_rest():
            answered.append(answered_turn(record.value, self.contender.answer))
            last_ms = max(last_ms, record.timestamp)
        audit(child.name, lines, answered)
        return Run(len(answered), last_ms / 1_000 - released, cpu_seconds)

    def start_again(self) -> None:
        self.child = self._spawn()

    async def is_ready(self) -> bool:
        return await self._get("/readyz") is not None

    async def metric(self, name: str, **labels: str) -> float:
        """The sum of the series that have these labels."""
        families = text_string_to_metric_families(await self._get("/metrics") or "")
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        values = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
        assert values, f"The worker has no metric {name}."
        return sum(values)

    async def _get(self, path: str) -> str | None:
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{self._port}{path}") as response:
                return await response.text() if response.ok else None
        except aiohttp.ClientConnectionError:
            return None

    def _spawn(self) -> Child:
        lane, contender = self.lane, self.contender
        variables = {
            "TURNOUT_BOOTSTRAP_SERVERS": lane.servers,
            "TURNOUT_GROUP": lane.group,
            "TURNOUT_TURNS_TOPIC": lane.turns,
            "TURNOUT_DISPATCH_TOPIC": lane.verdicts,
            "TURNOUT_DEAD_TOPIC": f"{lane.group}.dead",
            "TURNOUT_INTERRUPTS_TOPIC": lane.interrupts,
            "TURNOUT_METRICS_PORT": self._port,
            **contender.variables,
        }
        with on_own_core():
            return Child(contender.name, contender.command, self._folder, variables)


@asynccontextmanager
async def warmed_up(contender: Contender, servers: str, warm_up: Sequence[Line]) -> AsyncIterator[Worker]:
    """A new process that has joined its group and answered `warm_up`."""
    lane = Lane(servers)
    with tempfile.TemporaryDirectory(prefix="turnout-bench-") as folder:
        async with lane.opened():
            worker = Worker(contender, lane, Path(folder))
            try:
                await worker.drain(warm_up)
                yield worker
            finally:
                worker.child.end()
