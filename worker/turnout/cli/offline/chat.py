"""`turnout chat`: type turns and see their verdicts."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from turnout.cli.bad_lines import BadLines
from turnout.cli.options import config_option, start, warn_without_prolog
from turnout.cli.showing import show_turn, show_verdict
from turnout.cli.terminal import complain, console, safe_json
from turnout.cli.typed import typed_turns
from turnout.domain.turn import Turn
from turnout.errors import BadTurn
from turnout.formats.files import STDIN, text_lines
from turnout.formats.turns import turn_from_mapping
from turnout.formats.verdicts import encode_verdict

if TYPE_CHECKING:
    from turnout.domain.verdict import Verdict
    from turnout.engine.sequencer import Sequencer


@click.command("chat")
@click.option("--reasons", is_flag=True, help="Show each verdict's reasons too.")
@click.option("--json", "as_json", is_flag=True, help="Print each verdict whole, as a line of JSON.")
@config_option
def command(reasons: bool, as_json: bool, config: Path | None) -> None:
    """Type turns and see their verdicts, with no broker.

    The turns form one thread, so you can answer a question that Turnout asks. Start a line with
    `/agent` to speak as the assistant. Ctrl-D or `/quit` ends.
    """
    from turnout.engine.pipeline import Pipeline
    from turnout.engine.sequencer import Sequencer

    pipeline = Pipeline.connect(start(config))
    warn_without_prolog(pipeline)
    sequencer, screen, bad = Sequencer(pipeline, {}), console(), BadLines()
    if sys.stdin.isatty():
        complain("Type what you would say to a coding agent. `/agent TEXT` speaks as the agent. Ctrl-D ends.")
    with asyncio.Runner() as runner:
        try:
            for line, turn in _turns():
                if isinstance(turn, BadTurn):
                    bad.report(STDIN, line, turn)
                    continue
                if not (as_json or sys.stdin.isatty()):
                    screen.print(show_turn(turn.role, turn.text))
                if (verdict := runner.run(_decide(sequencer, turn))) is None:
                    continue
                if as_json:
                    click.echo(safe_json(encode_verdict(verdict)))
                else:
                    screen.print(show_verdict(verdict, reasons=reasons))
        finally:
            runner.run(pipeline.aclose())
    bad.exit_if_any()


def _turns() -> Iterator[tuple[int, Turn | BadTurn]]:
    for line, fields in typed_turns(_prompted_lines() if sys.stdin.isatty() else text_lines(STDIN)):
        try:
            if isinstance(fields, BadTurn):
                raise fields
            yield line, turn_from_mapping(fields, key=b"chat", default_turn_id=f"line-{line}")
        except BadTurn as error:
            yield line, error


def _prompted_lines() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` editing and history)
    with suppress(EOFError):
        while True:
            yield input("> ")


async def _decide(sequencer: Sequencer, turn: Turn) -> Verdict | None:
    return (await sequencer.submit(turn)).verdict
