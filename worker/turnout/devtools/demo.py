"""A real broker and a real worker for a moment, and a conversation to send through them."""

from __future__ import annotations

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from turnout.devtools.broker import HOST, free_port
from turnout.devtools.broker.process import ChildProcess
from turnout.domain.turn import Turn
from turnout.domain.verdict import Verdict
from turnout.errors import BadTurn, TurnoutError
from turnout.formats.decoding import read_object
from turnout.formats.logs.reader import LogReader
from turnout.formats.outgoing import outgoing
from turnout.formats.verdicts import decode_verdict
from turnout.kafka.following import follow
from turnout.kafka.sending import open_sender
from turnout.resources import DATA
from turnout.settings import Settings

_WORKER_TIMEOUT = 120
# The user's other variables may name a real cluster's topics or login.
_VARIABLES_KEPT = ("TURNOUT_CACHE_DIR", "TURNOUT_PROVIDER")


def sample(name: str) -> list[tuple[Turn, dict[str, Any]]]:
    """A shipped, model-written conversation: each turn, with its record."""
    turns = []
    for _, turn, fields in LogReader().turns(DATA / f"demo-{name}.jsonl"):
        if isinstance(turn, BadTurn):
            raise turn
        turns.append((turn, fields))
    return turns


@dataclass(frozen=True, slots=True)
class DemoWorker:
    settings: Settings
    process: ChildProcess

    async def converse(
        self, turns: list[tuple[Turn, dict[str, Any]]]
    ) -> AsyncGenerator[tuple[Turn, Verdict | None], None]:
        """Send each turn, and wait for a user turn's verdict before sending the next."""
        async with self._deadline("get ready"):
            while await self._get("/readyz") is None:  # noqa: ASYNC110 (another process)
                await asyncio.sleep(0.1)
        async with (
            open_sender(self.settings) as sender,
            aclosing(follow(self.settings, self.settings.dispatch_topic)) as records,
        ):
            for turn, fields in turns:
                await sender.send(outgoing(fields))
                await sender.flush()
                verdict = None
                if turn.role == "user":
                    async with self._deadline("give a verdict"):
                        verdict = decode_verdict(read_object((await anext(records)).value))
                yield turn, verdict

    async def counters(self, verdicts: int) -> list[Sample]:
        """The counters that have moved, once that many verdicts are counted, just after their commit."""
        async with self._deadline("count its verdicts"):
            while True:
                families = text_string_to_metric_families(await self._get("/metrics") or "")
                samples = [each for family in families for each in family.samples if _has_counted(each)]
                if sum(each.value for each in samples if each.name == "turnout_verdicts_total") >= verdicts:
                    return samples
                await asyncio.sleep(0.1)

    async def _get(self, path: str) -> str | None:
        url = f"http://{HOST}:{self.settings.metrics_port}{path}"
        with suppress(aiohttp.ClientError):
            async with aiohttp.request("GET", url, raise_for_status=True) as response:
                return await response.text()
        return None

    @asynccontextmanager
    async def _deadline(self, goal: str) -> AsyncIterator[None]:
        """Gives up when time is out, or as soon as the worker has ended."""
        try:
            async with asyncio.timeout(_WORKER_TIMEOUT) as limit:
                watching = asyncio.create_task(self._expire_on_exit(limit))
                try:
                    yield
                finally:
                    watching.cancel()
        except TimeoutError:
            raise TurnoutError(f"The worker did not {goal}. It said:{self.process.last_errors()}") from None

    async def _expire_on_exit(self, limit: asyncio.Timeout) -> None:
        while self.process.exit_status() is None:  # noqa: ASYNC110 (another process)
            await asyncio.sleep(0.1)
        limit.reschedule(0)


@contextmanager
def demo_worker(bootstrap_servers: str) -> Iterator[DemoWorker]:
    """`turnout run` with the default settings, in a folder that has no turnout.toml."""
    settings = Settings(bootstrap_servers=bootstrap_servers, metrics_port=free_port())
    unset = [
        name for name in os.environ if name.upper().startswith("TURNOUT_") and name not in _VARIABLES_KEPT
    ]
    command = [
        *("env", *(word for name in unset for word in ("-u", name))),
        *(sys.executable, "-m", "turnout", "run"),
        *("--bootstrap-servers", bootstrap_servers, "--metrics-port", str(settings.metrics_port)),
    ]
    with tempfile.TemporaryDirectory(prefix="turnout-demo-") as folder:
        process = ChildProcess(command, Path(folder), Path(folder, "worker.log"))
        try:
            yield DemoWorker(settings, process)
        finally:
            process.stop()


def _has_counted(sample: Sample) -> bool:
    return sample.name.startswith("turnout_") and sample.name.endswith("_total") and sample.value > 0
