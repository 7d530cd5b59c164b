"""`turnout fit`: labelled turns in, a scorer out."""

from __future__ import annotations

import gc
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from turnout.cli.inputs import log_options
from turnout.cli.options import config_option, start, warn_without_prolog
from turnout.cli.terminal import complain, console, progress, safe
from turnout.errors import ConfigError, TurnoutError
from turnout.formats.logs.reader import LogReader

if TYPE_CHECKING:
    from turnout.training.held_out import Comparison

_GC_OBJECTS = 1_000_000
_SHOWN = {
    "right_route": "right route",
    "asked_back": "asked back",
    "accuracy": "accuracy",
    "dispatch_precision": "dispatch precision",
    "coverage": "coverage",
    "questions_dispatched": "questions dispatched",
    "stop_recall": "stop recall",
    "calibration_error": "calibration error",
}


@click.command("fit")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="scorer.json.gz",
    show_default=True,
    help="Where to write the scorer.",
)
@click.option(
    "--from-scratch", is_flag=True, help="Learn from these files alone, not on top of the scorer in use."
)
@click.option("--teacher", is_flag=True, help="Also learn the encoder's reading of each sentence.")
@click.option(
    "--folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    help="Into how many groups requesters are split, each to be held out in turn.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the held-out measures as one JSON object.")
@log_options
@config_option
def command(
    files: tuple[str, ...],
    output: Path,
    from_scratch: bool,
    teacher: bool,
    folds: int,
    as_json: bool,
    reader: LogReader,
    config: Path | None,
) -> None:
    """Fit a scorer to labelled turns, and show the change on turns held out by requester.

    Each FILE holds turns or verdicts with a `label`, as for `turnout eval`. No model is called. Use
    the result by setting `scorer` to its path.
    """
    import orjson

    from turnout.engine.pipeline import Pipeline
    from turnout.evaluation.labelled import read_examples
    from turnout.formats.scorers import encode_scorer
    from turnout.training.candidate import fit_candidate
    from turnout.training.held_out import compare, stop_recall

    settings = start(config, clarifier="off").model_copy(update={"shadow_scorer": None})
    # Fitting builds millions of small lists and frees none, so frequent collections only cost time.
    click.get_current_context().call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(_GC_OBJECTS)
    if not output.parent.is_dir():
        raise ConfigError(f"Cannot write {output}: there is no folder {output.parent}.")
    if any(output.resolve() == Path(file).resolve() for file in files):
        raise ConfigError(f"--output would overwrite the labelled turns in {output}.")
    pipeline = Pipeline(settings)
    warn_without_prolog(pipeline)
    if from_scratch and not pipeline.has_prolog:
        raise TurnoutError("--from-scratch needs Prolog, or the scorer would know nothing of the grammar.")
    examples = read_examples(*files, reader=reader, own_types=settings.work_types)
    if not examples:
        raise TurnoutError('No turn has a label. Add one such as "label": {"act": "question"} to each.')
    with progress("Fitting", len(examples) + folds + 1) as advance:
        fitted = fit_candidate(
            examples, pipeline, folds, from_scratch=from_scratch, teacher=teacher, advance=advance
        )
    if not fitted.scorer.layout.names:
        raise TurnoutError("--from-scratch needs three requesters or more. Give each turn its `requester`.")
    # A worker that starts meanwhile must never find half a scorer.
    unfinished = output.with_name(output.name + ".partial")
    unfinished.write_bytes(encode_scorer(fitted.scorer))
    unfinished.replace(output)
    comparisons = compare(pipeline, fitted)
    before, after = stop_recall(pipeline, fitted.scorer)
    if as_json:
        found = {"held_out": comparisons, "stop_recall": {"before": before, "after": after}}
        sys.stdout.buffer.write(orjson.dumps(found, option=orjson.OPT_APPEND_NEWLINE))
    else:
        _show(comparisons)
    if after < before:
        complain(
            f"Warning: stop recall falls from {before:.1%} to {after:.1%}, on model-written stop orders."
        )
    if not comparisons:
        complain(
            "Warning: nothing was held out, since that takes two requesters. Give each turn its `requester`."
        )
    complain(f'Wrote {output}, fitted on {len(examples):,} turns. To use it, set scorer = "{output}".')


def _show(comparisons: list[Comparison]) -> None:
    from rich.table import Table

    for each in comparisons:
        table = Table(box=None, header_style="dim")
        table.add_column(safe(f"{each.after.turns:,} held-out turns, rewrites: {each.rewrites}"))
        for name in ("scorer in use", "new scorer", "change"):
            table.add_column(name, justify="right")
        for field, name in _SHOWN.items():
            before, after = getattr(each.before, field), getattr(each.after, field)
            if before is not None and after is not None:
                table.add_row(name, f"{before:.1%}", f"{after:.1%}", f"{100 * (after - before):+.1f}")
        console().print(table)
        low, high = each.accuracy_change
        judged = "is better" if low > 0 else "is worse" if high < 0 else "is not clearly better or worse"
        interval = f"accuracy changes by {100 * low:+.1f} to {100 * high:+.1f} points (95% interval)"
        console().print(f"The new scorer {judged}: {interval}.\n", soft_wrap=True)
