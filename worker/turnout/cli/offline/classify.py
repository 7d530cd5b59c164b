"""`turnout classify`: a file of turns in, verdicts out."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from turnout.cli.background import in_background
from turnout.cli.bad_lines import BadLines
from turnout.cli.options import config_option, start, warn_without_prolog
from turnout.cli.terminal import complain, progress, safe_json
from turnout.domain.turn import OFF, Turn
from turnout.errors import BadTurn
from turnout.formats.decoding import kind_of, valid_unicode
from turnout.formats.files import STDIN, read_turns
from turnout.formats.verdicts import encode_verdict

if TYPE_CHECKING:
    from turnout.engine.pipeline import Outcome, Pipeline
    from turnout.engine.sequencer import Sequencer


@click.command("classify")
@click.argument("file", default=STDIN)
@click.option(
    "--recorded-rewrites",
    is_flag=True,
    help="Call no model: take each turn's `rewrite` field as its reply, and a missing one as a passthrough.",
)
@config_option
def command(file: str, recorded_rewrites: bool, config: Path | None) -> None:
    """Turn a file of turns into verdicts, with no broker.

    FILE holds JSON Lines or a JSON array; `-` is standard input. Each user turn gives one line of
    JSON, in order. A line that cannot be read is named on standard error, and the exit code is 3.

    \b
      echo '{"text": "fix the login crash"}' | turnout classify -
    """
    from turnout.engine.pipeline import Pipeline, check_gate
    from turnout.engine.sequencer import Sequencer

    settings = start(config)
    if recorded_rewrites:
        check_gate(settings, None, "leave out --recorded-rewrites")
    if file == STDIN and sys.stdin.isatty():
        complain('Type turns such as {"text": "fix the login crash"}. Ctrl-D ends.')
    pipeline = Pipeline(settings) if recorded_rewrites else Pipeline.connect(settings)
    warn_without_prolog(pipeline)
    sequencer, bad = Sequencer(pipeline, {}), BadLines()
    turns = _usable_turns(file, recorded_rewrites, bad)
    is_file = file != STDIN and Path(file).is_file()
    with progress("Classifying", show=is_file and not sys.stdout.isatty()) as advance:
        output = _Output(advance, flush=not is_file)
        if pipeline.claude is None:
            for turn, reply in turns:
                rewrite = OFF
                if recorded_rewrites and turn.role == "user":
                    rewrite = pipeline.recorded_rewrite(turn, sequencer.thread_of(turn).context, reply)
                output.write(sequencer.step(turn, rewrite))
        else:
            asyncio.run(_stream(pipeline, sequencer, (turn for turn, _ in turns), output))
    if output.repeats:
        complain(f"Turns skipped because their thread already had that turn_id: {output.repeats:,}.")
    bad.exit_if_any()


class _Output:
    def __init__(self, advance: Callable[[], None], *, flush: bool) -> None:
        self.repeats = 0
        self._advance = advance
        self._flush = flush

    def write(self, outcome: Outcome) -> None:
        self._advance()
        self.repeats += outcome.skipped == "duplicate"
        if outcome.verdict is not None:
            sys.stdout.buffer.write(safe_json(encode_verdict(outcome.verdict)) + b"\n")
            if self._flush:
                sys.stdout.buffer.flush()


def _usable_turns(file: str, recorded: bool, bad: BadLines) -> Iterator[tuple[Turn, str | None]]:
    """Each turn, with its recorded rewrite."""
    for line, turn, fields in read_turns(file):
        reply = fields.get("rewrite") if recorded else None
        if isinstance(turn, BadTurn):
            bad.report(file, line, turn)
        elif reply is None or isinstance(reply, str):
            yield turn, reply and valid_unicode(reply)
        else:
            bad.report(file, line, BadTurn("bad_field", f"`rewrite` must be a string, not {kind_of(reply)}."))


async def _stream(pipeline: Pipeline, sequencer: Sequencer, turns: Iterable[Turn], output: _Output) -> None:
    async with aclosing(pipeline), aclosing(sequencer.stream(in_background(turns))) as outcomes:
        async for outcome in outcomes:
            output.write(outcome)
