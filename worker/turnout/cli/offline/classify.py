"""`turnout classify`: files of turns in, verdicts out."""

from __future__ import annotations

import asyncio
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
import orjson

from turnout.cli.background import in_background
from turnout.cli.bad_lines import BadLines
from turnout.cli.inputs import log_options, turns_of
from turnout.cli.options import config_option, start, warn_without_prolog
from turnout.cli.terminal import complain, progress, safe_json
from turnout.domain.turn import OFF, Turn
from turnout.errors import BadTurn
from turnout.formats.decoding import kind_of, valid_unicode
from turnout.formats.files import STDIN, text_lines
from turnout.formats.logs.conversations import standard_fields
from turnout.formats.logs.reader import FileTurn, LogReader, as_turn
from turnout.formats.splitting import parse_object
from turnout.formats.verdicts import encode_verdict

if TYPE_CHECKING:
    from turnout.engine.pipeline import Outcome, Pipeline
    from turnout.engine.sequencer import Sequencer

# Takes a bad line's place in the sequencer, which skips it, so that the error comes out in order.
_PLACEHOLDER = Turn("", role="system")


class _Input(NamedTuple):
    file: str
    line: int
    turn: Turn
    recorded_rewrite: str | None = None
    error: BadTurn | None = None


@click.command("classify")
@click.argument("paths", metavar="[FILE]...", nargs=-1)
@click.option(
    "--line-by-line",
    is_flag=True,
    help="Write exactly one line for each line read: a verdict, or why there is none. For a long-lived pipe.",
)
@click.option(
    "--recorded-rewrites",
    is_flag=True,
    help="Call no model: take each turn's `rewrite` field as its reply, and a missing one as a passthrough.",
)
@log_options
@config_option
def command(
    paths: tuple[str, ...],
    line_by_line: bool,
    recorded_rewrites: bool,
    reader: LogReader,
    config: Path | None,
) -> None:
    """Turn files of turns into verdicts, with no broker.

    FILE holds turns as JSON or CSV, or is a Claude Code, Codex or Slack log, or a folder of these.
    `-`, the default, is standard input. Each user turn gives one line of JSON, in order. A line that
    cannot be read is named on standard error, and the exit code is 3.

    \b
      echo '{"text": "fix the login crash"}' | turnout classify -
    """
    from turnout.engine.pipeline import Pipeline, check_gate
    from turnout.engine.sequencer import Sequencer

    if line_by_line and (len(paths) > 1 or reader.format not in (None, "turns")):
        raise click.UsageError("--line-by-line reads one file, with a turn in JSON on each line.")
    settings = start(config)
    if recorded_rewrites:
        check_gate(settings, None, "leave out --recorded-rewrites")
    files = reader.files(paths or [STDIN])
    if STDIN in files and sys.stdin.isatty():
        complain('Type turns such as {"text": "fix the login crash"}. Ctrl-D ends.')
    pipeline = Pipeline(settings) if recorded_rewrites else Pipeline.connect(settings)
    warn_without_prolog(pipeline)
    sequencer = Sequencer(pipeline, {})
    found = _each_line(files, reader.encoding) if line_by_line else turns_of(reader, files)
    inputs = (_input(file, each, recorded_rewrites) for file, each in found)
    are_files = all(file != STDIN and Path(file).is_file() for file in files)
    with progress("Classifying", show=are_files and not sys.stdout.isatty()) as advance:
        output = _Output(advance, line_by_line=line_by_line, flush=not are_files)
        if pipeline.claude is None:
            for each in inputs:
                turn, rewrite = each.turn, OFF
                if recorded_rewrites and turn.role == "user":
                    context = sequencer.thread_of(turn).context
                    rewrite = pipeline.recorded_rewrite(turn, context, each.recorded_rewrite)
                output.write(each, sequencer.step(turn, rewrite))
        else:
            asyncio.run(_stream(pipeline, sequencer, inputs, output))
    if output.repeats:
        complain(f"Turns skipped because their thread already had that turn_id: {output.repeats:,}.")
    output.bad.exit_if_any()


class _Output:
    def __init__(self, advance: Callable[[], None], *, line_by_line: bool, flush: bool) -> None:
        self.repeats = 0
        self.bad = BadLines()
        self._advance = advance
        self._line_by_line = line_by_line
        self._flush = flush

    def write(self, read: _Input, outcome: Outcome) -> None:
        self._advance()
        self.repeats += outcome.skipped == "duplicate"
        if outcome.verdict is not None:
            self._print(encode_verdict(outcome.verdict))
        elif self._line_by_line:
            # Not on standard error too: a caller that never reads that pipe would block once it is full.
            self.bad.count += read.error is not None
            self._print(orjson.dumps({"line": read.line, **_why_no_verdict(read, outcome)}))
        elif read.error is not None:
            self.bad.report(read.file, read.line, read.error)

    def _print(self, encoded: bytes) -> None:
        sys.stdout.buffer.write(safe_json(encoded) + b"\n")
        if self._flush:
            sys.stdout.buffer.flush()


def _why_no_verdict(read: _Input, outcome: Outcome) -> dict[str, Any]:
    if read.error is not None:
        return {"error": read.error.reason, "message": str(read.error)}
    return {"skipped": outcome.skipped or "context"}


def _each_line(files: Iterable[str], encoding: str | None) -> Iterator[tuple[str, FileTurn]]:
    for file in files:
        for line, text in enumerate(text_lines(file, encoding), 1):
            yield file, as_turn(line, standard_fields(parse_object(text)), f"line-{line}")


def _input(file: str, found: FileTurn, recorded: bool) -> _Input:
    turn, reply = found.turn, found.fields.get("rewrite") if recorded else None
    if isinstance(turn, Turn) and not isinstance(reply, str | None):
        turn = BadTurn("bad_field", f"`rewrite` must be a string, not {kind_of(reply)}.")
    if isinstance(turn, BadTurn):
        return _Input(file, found.line, _PLACEHOLDER, error=turn)
    return _Input(file, found.line, turn, reply and valid_unicode(reply))


async def _stream(
    pipeline: Pipeline, sequencer: Sequencer, inputs: Iterable[_Input], output: _Output
) -> None:
    waiting: deque[_Input] = deque()

    def turns() -> Iterator[Turn]:
        for each in inputs:
            waiting.append(each)
            yield each.turn

    async with aclosing(pipeline), aclosing(sequencer.stream(in_background(turns()))) as outcomes:
        async for outcome in outcomes:
            output.write(waiting.popleft(), outcome)
