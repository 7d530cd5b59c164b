"""What every measure shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bench.load import Script
from bench.plan import Plan

T = TypeVar("T")


@dataclass(frozen=True)
class Rig:
    plan: Plan
    script: Script
    servers: str
    files: Sequence[Path]
    """That the script was made from."""

    def interleave(self, contenders: Sequence[T]) -> Iterator[T]:
        """All of them for each repeat, with a different one going first."""
        for repeat in range(self.plan.repeats):
            first = repeat % len(contenders)
            yield from (*contenders[first:], *contenders[:first])
