"""`turnout eval`: labelled turns in, measures out."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from turnout.cli.inputs import log_options
from turnout.cli.options import check_page_path, config_option, start, warn_without_prolog
from turnout.cli.terminal import complain, console, progress, safe, safe_json
from turnout.errors import TurnoutError
from turnout.formats.logs.reader import LogReader

if TYPE_CHECKING:
    from turnout.domain.turn import Rewrite
    from turnout.engine.pipeline import Pipeline
    from turnout.evaluation.evaluate import Evaluation, RewriteSource
    from turnout.evaluation.labelled import Example


@click.command("eval")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--recorded-rewrites",
    is_flag=True,
    help="Call no model: take each turn's `rewrite` field as its reply, and a missing one as a passthrough.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with the whole curve.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Also write a page with plots. It quotes the worst errors.",
)
@click.option(
    "--errors",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="List the N worst errors.  [default: 10]",
)
@log_options
@config_option
def command(
    files: tuple[str, ...],
    recorded_rewrites: bool,
    as_json: bool,
    report: Path | None,
    errors: int,
    reader: LogReader,
    config: Path | None,
) -> None:
    """Measure accuracy on labelled turns, with the clarifier off.

    Each FILE holds turns or verdicts, as JSON or CSV; one with no label is only context. A
    configured provider rewrites every labelled turn, unless TURNOUT_PROVIDER=off.

    \b
      {"text": "login still 500s", "label": {"act": "request", "work": ["fix"]}}
      {"text": "is it deployed", "label": {"act": "question"}}
    """
    import orjson

    from turnout.engine.pipeline import Pipeline
    from turnout.evaluation.evaluate import summarize
    from turnout.evaluation.labelled import read_examples

    settings = start(config, clarifier="off")
    render = _page_renderer(report) if report else None
    examples = read_examples(*files, reader=reader, own_types=settings.work_types)
    if not examples:
        raise TurnoutError('No turn has a label. Add one such as "label": {"act": "question"} to each.')
    pipeline = Pipeline(settings) if recorded_rewrites else Pipeline.connect(settings)
    warn_without_prolog(pipeline)
    source, rewrites = _rewrites(pipeline, examples, recorded_rewrites)
    verdicts, passthroughs = [], 0
    with progress("Deciding", len(examples)) as advance:
        for example, rewrite in zip(examples, rewrites, strict=True):
            verdicts.append(pipeline.decide(example.turn, example.thread, rewrite).verdict)
            passthroughs += rewrite.status == "passthrough"
            advance()
    found = summarize(pipeline, examples, verdicts, source, errors)
    if passthroughs > len(examples) / 10:
        complain(f"Warning: {passthroughs:,} of {len(examples):,} turns were measured with no rewrite.")
    if as_json:
        sys.stdout.buffer.write(safe_json(orjson.dumps(found, option=orjson.OPT_APPEND_NEWLINE)))
    else:
        _show(found)
    if report and render:
        report.write_text(render(found, files), encoding="utf-8", errors="replace")
        complain(f"Wrote {report}.")


def _page_renderer(report: Path) -> Callable[[Evaluation, Sequence[str]], str]:
    """Finds out before any model is paid whether the page can be written."""
    check_page_path(report, "--report")
    try:
        from turnout.evaluation.report_page import render_page
    except ModuleNotFoundError as error:
        raise TurnoutError(f"--report needs {error.name}: install Turnout with its [lab] extra.") from None
    return render_page


def _rewrites(
    pipeline: Pipeline, examples: Sequence[Example], recorded: bool
) -> tuple[RewriteSource, Iterable[Rewrite]]:
    from turnout.domain.turn import OFF
    from turnout.evaluation.evaluate import ask_for_rewrites, recorded_rewrites

    if recorded:
        return "recorded", recorded_rewrites(pipeline, examples)
    if pipeline.claude is None:
        return "none", [OFF] * len(examples)
    with progress("Rewriting", len(examples)) as advance:
        return "provider", asyncio.run(ask_for_rewrites(pipeline, examples, advance))


def _show(found: Evaluation) -> None:
    from rich.table import Table

    from turnout.evaluation import report

    out = console()
    out.print(safe("\n".join(report.conditions(found)), multiline=True))
    for each in (
        report.headline(found),
        report.model_gain(found),
        report.languages(found),
        report.classes(found),
        report.confusions(found),
        report.gates(found),
    ):
        if each.rows:
            table = Table(box=None, header_style="dim")
            for name in each.columns:
                table.add_column(name.lstrip(">"), justify="right" if name.startswith(">") else "left")
            for row in each.rows:
                table.add_row(*map(safe, row))
            out.print(f"\n{each.title}", style="bold")
            out.print(table)
    if found.worst_errors:
        out.print("\nWorst errors", style="bold")
    for error in found.worst_errors:
        reading = f"{error.label} read as {error.reading} ({error.confidence:.2f}), route {error.route}"
        out.print(f" {safe(error.place)}: {reading}", style="dim", soft_wrap=True)
        out.print(f"   {safe(error.text)}", soft_wrap=True)
