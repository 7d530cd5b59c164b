"""Runs the contenders that need no broker: each reads a file of turns and writes a line for each verdict."""

import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import psutil

from bench.audit import answered_turn, audit
from bench.figures import Run
from bench.load import Line, user_turns
from bench.processes import on_own_core
from turnout.errors import TurnoutError


def time_command(name: str, command: Sequence[str], warm_up: Sequence[Line], lines: Sequence[Line]) -> Run:
    """From the warm-up's last verdict to the last of all."""
    outputs: list[bytes] = []
    clocks = []
    with _running(name, command, [*warm_up, *lines]) as (output, usage):
        for stage in (warm_up, lines):
            outputs += islice(output, len(user_turns(stage)))
            clocks.append((time.perf_counter(), sum(usage.cpu_times()[:2])))
        outputs += output
    audit(name, [*warm_up, *lines], map(answered_turn, outputs))
    return Run(len(user_turns(lines)), *(end - start for start, end in zip(*clocks, strict=True)))


def run_on(name: str, command: Sequence[str], lines: Sequence[Line]) -> list[bytes]:
    """The lines that `command FILE` writes."""
    with _running(name, command, lines) as (output, _):
        return list(output)


@contextmanager
def _running(
    name: str, command: Sequence[str], lines: Sequence[Line]
) -> Iterator[tuple[Iterator[bytes], psutil.Process]]:
    with tempfile.TemporaryDirectory(prefix="turnout-bench-") as folder:
        turns, log = Path(folder, "turns.jsonl"), Path(folder, "log")
        turns.write_bytes(b"".join(line.encode() + b"\n" for line in lines))
        with log.open("wb") as errors, on_own_core():
            # A large pipe, so that it never waits for this process to read.
            process = subprocess.Popen(
                [*command, turns], cwd=folder, stdout=subprocess.PIPE, stderr=errors, pipesize=2**20
            )
        with process:
            assert process.stdout is not None
            yield process.stdout, psutil.Process(process.pid)
        if process.returncode:
            raise TurnoutError(f"{name} failed.\n{log.read_text(errors='replace')[-2_000:]}")
