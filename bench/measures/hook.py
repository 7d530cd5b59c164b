"""`turnout hook` from start to exit, beside a Python that does nothing."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.figures import Figure, ratios
from bench.measures.server import running_server
from bench.processes import on_own_core
from bench.rig import Rig
from turnout.devtools.broker import free_port
from turnout.errors import TurnoutError

_PYTHON = [sys.executable, "-P", "-c", "pass"]
_HOOK = [sys.executable, "-P", "-m", "turnout", "hook", "--refuse-edits"]
_REPLY = {"type": "assistant", "message": {"content": "I am deploying it now. " * 40}}
_REPLIES = 20_000


class _Case(NamedTuple):
    name: str
    command: list[str]
    server: str
    event: dict[str, str]
    expected: str


async def measure(rig: Rig) -> list[Figure]:
    with tempfile.TemporaryDirectory(prefix="turnout-bench-") as folder:
        transcript = Path(folder, "session.jsonl")
        await asyncio.to_thread(transcript.write_text, (json.dumps(_REPLY) + "\n") * _REPLIES)
        session = {"session_id": "bench", "cwd": folder, "transcript_path": str(transcript)}
        prompt = session | {"hook_event_name": "UserPromptSubmit", "prompt": "stop"}
        edit = session | {"hook_event_name": "PreToolUse", "tool_name": "Edit"}
        async with running_server(None) as server, server.get("/readyz") as ready:
            up, down = str(ready.url.origin()), f"http://127.0.0.1:{free_port()}"
            cases = [
                _Case("Python alone", _PYTHON, down, {}, ""),
                _Case("a prompt", _HOOK, up, prompt, "route: stop"),
                _Case("a refused edit", _HOOK, down, edit, "deny"),
                _Case("a prompt, with more flags", [*_HOOK, "--timeout=9"], up, prompt, "route: stop"),
                _Case("a prompt, with no server", _HOOK, down, prompt, "No answer"),
            ]
            repeats = [_medians(cases, folder, rig.plan.hook_runs) for _ in range(rig.plan.repeats)]
    python, *hooks = zip(*repeats, strict=True)
    figures = [Figure("Python alone", python, "ms")]
    for case, times in zip(cases[1:], hooks, strict=True):
        added = [whole - start for whole, start in zip(times, python, strict=True)]
        figures.append(Figure(f"turnout hook adds, for {case.name}", added, "ms", at_most=150))
        figures.append(Figure("  hook / Python alone", ratios(times, python), "x"))
    return figures


def _medians(cases: list[_Case], folder: str, runs: int) -> list[float]:
    """The cases take turns, so that a slow minute falls on them all."""
    rounds = [[_milliseconds(case, folder) for case in cases] for _ in range(runs)]
    return [median(times) for times in zip(*rounds, strict=True)]


def _milliseconds(case: _Case, folder: str) -> float:
    variables = os.environ | {
        "XDG_STATE_HOME": folder,
        "CLAUDE_PROJECT_DIR": folder,
        "TURNOUT_SERVER_URL": case.server,
    }
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled already
    with on_own_core():
        started = time.monotonic()
        done = subprocess.run(
            case.command, input=json.dumps(case.event), env=variables, capture_output=True, text=True
        )
        seconds = time.monotonic() - started
    if done.returncode or case.expected not in done.stdout:
        raise TurnoutError(f"turnout hook did not say {case.expected!r}: {done.stdout}{done.stderr}")
    return 1_000 * seconds
