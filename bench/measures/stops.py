"""How long a stop order waits for its signal or its verdict, whichever is first, behind other work."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from zlib import crc32

import orjson
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from bench.audit import answered_turn, audit
from bench.figures import Figure
from bench.lane import send
from bench.load import Line, Stream
from bench.measures.model import loopback_model
from bench.plan import PARTITIONS, THREADS
from bench.rig import Rig
from bench.workers import TURNOUT, Worker, warmed_up

_WORDY = "please stop, I changed my mind about the migration and I have to talk to the team first"
_THREAD = "the-stopped-thread"
_SETTLE_SECONDS = 0.1


async def measure(rig: Rig) -> list[Figure]:
    stream = Stream(rig.script, THREADS)
    warm_up, backlog = stream.take(20), stream.take(rig.plan.long_backlog)
    slow = [Line(_thread(near=True), "slow", "user", "fix the login crash")]
    elsewhere = [
        Line(_thread(near=False, prefix=f"t{n}"), f"far-{n}", "user", f"fix crash {n}") for n in range(300)
    ]
    gated = {"TURNOUT_CLARIFIER": "gate", "TURNOUT_NORMALIZER_TIMEOUT": 5}
    many = f"{rig.plan.long_backlog:,} turns"
    # What is ahead, the stop's text, the model's seconds for a call, settings, and the target in ms.
    cases: list[tuple[str, Sequence[Line], str, float | None, dict[str, object], float]] = [
        ("a slow rewrite and clarifier", slow, "stop", 2.9, gated, 580),
        ("300 slow turns on another partition", elsewhere, "stop", 1.75, {}, 175),
        ("its own rewrite, if wordy", [], _WORDY, 1.9, {}, 200),
        (f"{many}, no model", backlog, "stop", None, {}, 2_900),
        (f"{many}, a 0.4 s model", backlog, "stop", 0.4, {"TURNOUT_CLARIFIER": "off"}, 16_300),
    ]
    figures = []
    for name, ahead, text, call_seconds, settings, target in cases:
        waits = []
        with loopback_model(call_seconds) as model:
            contender = replace(TURNOUT, variables={**TURNOUT.variables, **model, **settings})
            for _ in range(rig.plan.repeats):
                async with warmed_up(contender, rig.servers, warm_up) as worker:
                    waits.append(1_000 * await _wait(worker, ahead, Line(_THREAD, "the-stop", "user", text)))
        figures.append(Figure(f"a stop behind {name}", waits, "ms", at_most=target))
    return figures


def _thread(*, near: bool, prefix: str = "other") -> str:
    """A thread on the stop's partition, or on the next one."""
    wanted = (crc32(_THREAD.encode()) + (not near)) % PARTITIONS
    names = (f"{prefix}-{number}" for number in range(1_000))
    return next(name for name in names if crc32(name.encode()) % PARTITIONS == wanted)


async def _wait(worker: Worker, ahead: Sequence[Line], stop: Line) -> float:
    lane, arrivals = worker.lane, []
    answered: list[str | None] = []
    signals = AIOKafkaConsumer(lane.interrupts, bootstrap_servers=lane.servers, auto_offset_reset="earliest")

    async def follow_signals() -> None:
        async for record in signals:
            if orjson.loads(record.value)["turn_id"] == stop.turn_id:
                arrivals.append(time.monotonic())

    async with signals, AIOKafkaProducer(bootstrap_servers=lane.servers) as producer:
        await producer.partitions_for(lane.turns)
        following = asyncio.create_task(follow_signals())
        await lane.stage(ahead)
        await lane.release()
        await asyncio.sleep(_SETTLE_SECONDS)
        sent = time.monotonic()
        await send(producer, lane.turns, stop)
        due = sum(line.role == "user" for line in ahead) + 1
        async with asyncio.timeout(60 + due / 20):
            while len(answered) < due:
                turn_ids = [answered_turn(record.value, "route") for record in await lane.poll()]
                answered += turn_ids
                if stop.turn_id in turn_ids:
                    arrivals.append(time.monotonic())
        following.cancel()
    audit(worker.contender.name, [*ahead, stop], answered)
    return min(arrivals) - sent
