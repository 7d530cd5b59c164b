"""How long `turnout fit --from-scratch` takes on all the labelled turns."""

import sys
import tempfile
import time
from subprocess import run

from bench import ROOT
from bench.figures import Figure
from bench.processes import on_own_core
from bench.rig import Rig
from turnout.errors import TurnoutError


async def measure(rig: Rig) -> list[Figure]:
    files = dict.fromkeys(path.resolve() for path in (*rig.files, *sorted(ROOT.glob("training/*.jsonl"))))
    return [Figure("turnout fit --from-scratch", [_seconds([*map(str, files)])], "s", at_most=120)]


def _seconds(files: list[str]) -> float:
    with tempfile.TemporaryDirectory(prefix="turnout-bench-") as folder, on_own_core():
        started = time.monotonic()
        command = [sys.executable, "-m", "turnout", "fit", "--from-scratch", *files]
        if (done := run(command, cwd=folder, capture_output=True, text=True)).returncode:
            raise TurnoutError(f"turnout fit failed.\n{done.stderr[-2_000:]}")
        return time.monotonic() - started
