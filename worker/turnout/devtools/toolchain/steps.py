"""Running set-up's steps in view of the person who waits for them."""

import subprocess
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from turnout.errors import TurnoutError

Command = Sequence[str | Path]

_LINES_KEPT = 20
_PROBE_SECONDS = 60


def announce(message: str) -> None:
    """Say what is about to take time. Standard output is left to the command that asked."""
    print(f"{message} ...", file=sys.stderr, flush=True)


def run_step(
    command: Command, *, failure: str, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> None:
    """Run `command`, showing its latest line on a terminal. If it fails, raise `failure` with its last."""
    last_lines: deque[str] = deque(maxlen=_LINES_KEPT)
    try:
        process = subprocess.Popen(
            command,
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
    except OSError as error:
        raise TurnoutError(f"{failure}\n\n  {error}") from error
    console = Console(stderr=True)
    with process, console.status("") as status:
        try:
            for line in process.stdout or ():
                if line.strip():
                    last_lines.append(line.rstrip())
                    status.update(Text(line.strip()[: console.width - 3]))
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise TurnoutError("\n  ".join([f"{failure}\n\n{Path(command[0]).name} said:", *last_lines]))


def probe(command: Command, env: Mapping[str, str] | None = None) -> str | None:
    """What `command` prints, or None if it is missing, fails or hangs."""
    try:
        return subprocess.check_output(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_PROBE_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None
