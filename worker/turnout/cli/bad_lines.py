"""Names each unreadable record as it is met, and fails the command once the rest are done."""

from __future__ import annotations

from pathlib import Path

from turnout.cli.exits import Exit
from turnout.cli.terminal import complain
from turnout.errors import BadTurn
from turnout.formats.files import name_of


class BadLines:
    def __init__(self) -> None:
        self.count = 0

    def report(self, path: str | Path, line: int, error: BadTurn) -> None:
        self.count += 1
        complain(f"{name_of(path)}, line {line}: {error}")

    def exit_if_any(self) -> None:
        if self.count:
            complain(f"Error: {self.count:,} {'record' if self.count == 1 else 'records'} could not be used.")
            raise SystemExit(Exit.BAD_INPUT)
