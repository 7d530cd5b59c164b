"""`python -m bench.decider turnout|no-encoder|semantic-router WARM_UP FILE`: times deciding alone.

It writes a line for each verdict, then one with its seconds and CPU seconds after the first WARM_UP lines.
"""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import orjson

Decide = Callable[[dict[str, str]], Awaitable[str | None]]


def _turnout(**settings: Any) -> Decide:
    from turnout import Router, Settings

    router = Router(Settings(prolog="required", **settings))

    async def decide(turn: dict[str, str]) -> str | None:
        verdict = router.route(turn)
        return verdict.route if verdict else None

    return decide


def _semantic_router() -> Decide:
    from bench.peers.router import build_router, route_of

    router = build_router()

    async def decide(turn: dict[str, str]) -> str | None:
        return await route_of(router, turn["text"]) if turn["role"] == "user" else None

    return decide


async def _time(decide: Decide, turns: list[dict[str, str]], warm_up: int) -> list[object]:
    for turn in turns[:warm_up]:
        await decide(turn)
    started, cpu_before = time.perf_counter(), time.process_time()
    routes = [(turn["turn_id"], await decide(turn)) for turn in turns[warm_up:]]
    times = [time.perf_counter() - started, time.process_time() - cpu_before]
    return [*({"turn_id": turn_id, "route": route} for turn_id, route in routes if route), times]


def main(name: str, warm_up: str, file: str) -> None:
    builders: dict[str, Callable[[], Decide]] = {
        "turnout": _turnout,
        "no-encoder": partial(_turnout, encoder=False),
        "semantic-router": _semantic_router,
    }
    decide = builders[name]()
    turns = [orjson.loads(line) for line in Path(file).read_bytes().splitlines()]
    for output in asyncio.run(_time(decide, turns, int(warm_up))):
        print(orjson.dumps(output).decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
