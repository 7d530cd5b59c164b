"""`turnout report`: what the router would have done with a history, as one page."""

from __future__ import annotations

from pathlib import Path

import click

from turnout.cli.bad_lines import BadLines
from turnout.cli.inputs import log_options, turns_of
from turnout.cli.options import check_page_path, config_option, start, warn_without_prolog
from turnout.cli.terminal import complain, progress, safe
from turnout.errors import BadTurn, TurnoutError
from turnout.formats.files import name_of
from turnout.formats.logs.reader import LogReader


@click.command("report")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="turnout-report.html",
    show_default=True,
    help="Where to write the page.",
)
@click.option(
    "--examples", type=click.IntRange(1, 100), default=6, show_default=True, help="How many of each route."
)
@log_options
@config_option
def command(
    paths: tuple[str, ...], output: Path, examples: int, reader: LogReader, config: Path | None
) -> None:
    """Show what Turnout would have done with your logs, as one HTML page.

    FILE is a Claude Code, Codex or Slack log, turns as JSON or CSV, or a folder of these. No hosted
    model is called, so nothing leaves this machine.

    \b
      turnout report ~/.claude/projects
    """
    from turnout.engine.pipeline import Pipeline
    from turnout.engine.sequencer import Sequencer
    from turnout.evaluation.history import History

    check_page_path(output, "--output")
    # Nobody saw its questions, so no turn may be read as an answer to one.
    pipeline = Pipeline(start(config, clarifier="off"))
    warn_without_prolog(pipeline)
    files = reader.files(paths)
    sequencer, history, bad = Sequencer(pipeline, {}), History(examples), BadLines()
    with progress("Deciding") as advance:
        for file, (line, turn, _) in turns_of(reader, files):
            if isinstance(turn, BadTurn):
                bad.report(file, line, turn)
            elif verdict := sequencer.step(turn).verdict:
                history.add(verdict, f"{name_of(file)}, line {line}")
                advance()
    if not (total := history.routes.total()):
        raise TurnoutError(f"There are no user turns in {', '.join(map(name_of, paths))}. Check --format.")
    page = history.page(
        [name_of(file) for file in files], unreadable=bad.count, has_grammar=pipeline.has_prolog
    )
    output.write_text(safe(page, multiline=True), encoding="utf-8")
    for route, count in history.routes.items():
        click.echo(f"{route:<9}{count:>8,}{count / total:>6.0%}")
    complain(f"Wrote {output}. Open it in a browser.")
    bad.exit_if_any()
