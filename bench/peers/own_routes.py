"""`python -m bench.peers.own_routes TYPES.toml FILE`: semantic-router's route and score for each turn."""

import asyncio
import sys
import tomllib
from pathlib import Path
from typing import Any

import orjson
from semantic_router import Route

from bench.peers.router import build_router


async def main(listed: dict[str, Any], lines: list[bytes]) -> None:
    router = build_router([Route(name=name, utterances=each["examples"]) for name, each in listed.items()])
    for line in lines:
        choice = await router.acall(orjson.loads(line)["text"], threshold=0.0)
        print(orjson.dumps([choice.name, choice.confidence or 0.0]).decode())


if __name__ == "__main__":
    types, turns = (Path(name).read_bytes() for name in sys.argv[1:])
    asyncio.run(main(tomllib.loads(types.decode()), turns.splitlines()))
