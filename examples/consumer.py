"""Acts on each route, and halts on an early signal.

Here an action is a printed line: put your agent in its place.

python examples/consumer.py
"""

import asyncio
import json
import os
from collections import defaultdict
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaConsumer

SERVERS = os.environ.get("TURNOUT_BOOTSTRAP_SERVERS", "localhost:9092")
TOPIC = os.environ.get("TURNOUT_DISPATCH_TOPIC", "chat.dispatch")
INTERRUPTS = os.environ.get("TURNOUT_INTERRUPTS_TOPIC", "chat.interrupts")


def do(thread_id: str | None, action: str, *details: object) -> None:
    # repr() keeps users' text from steering the terminal.
    print(repr(thread_id), action, *map(repr, details), flush=True)


def turn_of(event: dict[str, Any]) -> object:
    return event["turn_id"], event.get("event_source")


class Agent:
    """Signals and verdicts come on two topics, in any order. Their turns' offsets put them back in order."""

    def __init__(self) -> None:
        self.reached: dict[str | None, int] = {}
        self.stops: dict[str | None, dict[object, int]] = defaultdict(dict)

    def on_signal(self, signal: dict[str, Any]) -> None:
        thread, turn, offset = signal["thread_id"], turn_of(signal), signal["source"]["offset"]
        stops = self.stops[thread]
        if turn not in stops and offset > self.reached.get(thread, -1):
            do(thread, "pause")
        # A turn that was sent twice counts where it was first.
        stops[turn] = min(offset, stops.get(turn, offset))

    def on_verdict(self, verdict: dict[str, Any]) -> None:
        thread, offset, route = verdict["thread_id"], verdict["source"]["offset"], verdict["route"]
        self.reached[thread] = offset
        if route == "stop":
            self.stops[thread][turn_of(verdict)] = offset
        if verdict["interrupts"] or route == "stop":  # "stop, revert that" halts, then dispatches
            do(thread, "pause")
        for constraint in verdict["constraints"]:
            do(thread, "obey", constraint)
        is_stopped = thread is not None and any(stop >= offset for stop in self.stops[thread].values())
        match route:
            case "dispatch" | "proceed" if is_stopped:
                do(thread, "skip", verdict["task"])
            case "dispatch":
                do(thread, "run", verdict["stages"], verdict["task"])
            case "answer":
                do(thread, "reply to", verdict["text"])
            case "clarify":
                do(thread, "ask", *verdict["questions"])
            case "proceed":
                do(thread, "carry on with", verdict["task"])
            case "note":
                do(thread, "tell the agent", verdict["text"])


async def follow_signals(agent: Agent, caught_up: asyncio.Event) -> None:
    """In no group, since every consumer needs every signal, and from the start, to know of earlier stops."""
    async with AIOKafkaConsumer(bootstrap_servers=SERVERS) as consumer:
        if INTERRUPTS not in await consumer.topics():
            caught_up.set()
            return
    async with AIOKafkaConsumer(
        INTERRUPTS, bootstrap_servers=SERVERS, auto_offset_reset="earliest"
    ) as consumer:
        ends = await consumer.end_offsets(list(consumer.assignment()))
        while True:
            for records in (await consumer.getmany(timeout_ms=200)).values():
                for record in records:
                    agent.on_signal(json.loads(record.value))
            if all([await consumer.position(place) >= end for place, end in ends.items()]):
                caught_up.set()


async def follow_verdicts(agent: Agent, caught_up: asyncio.Event) -> None:
    await caught_up.wait()
    async with AIOKafkaConsumer(
        TOPIC,
        bootstrap_servers=SERVERS,
        group_id=f"{TOPIC}.example",
        isolation_level="read_committed",  # The default also shows verdicts that were rolled back.
        auto_offset_reset="earliest",
        enable_auto_commit=False,
    ) as consumer:
        async for record in consumer:
            agent.on_verdict(json.loads(record.value))
            # A crash just here repeats one action. Make the verdict's `id` your job's id, and it is harmless.
            await consumer.commit()


async def consume() -> None:
    agent, caught_up = Agent(), asyncio.Event()
    await asyncio.gather(follow_signals(agent, caught_up), follow_verdicts(agent, caught_up))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(consume())
