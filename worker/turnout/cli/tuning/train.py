"""`turnout train`: labelled turns in, the shipped models out."""

from __future__ import annotations

from pathlib import Path

import click

from turnout.cli.inputs import log_options
from turnout.cli.terminal import complain
from turnout.errors import TurnoutError
from turnout.formats.logs.reader import LogReader


@click.command("train")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="Where to write scorer.json.gz and encoder/. In a checkout: worker/turnout/data.",
)
@click.option("--epochs", type=click.IntRange(1), default=9, show_default=True, help="Passes over the turns.")
@click.option(
    "--checkpoint",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file to save progress in. A run that finds it goes on from there.",
)
@click.option("--keep-encoder", is_flag=True, help="Keep the encoder in --output, and build only the rest.")
@log_options
def command(
    files: tuple[str, ...],
    output: Path,
    epochs: int,
    checkpoint: Path | None,
    keep_encoder: bool,
    reader: LogReader,
) -> None:
    """Train the encoder and scorer that ship with Turnout. It uses a GPU if there is one.

    To adapt them to your own turns, use `turnout fit`.
    """
    from turnout.evaluation.labelled import read_examples
    from turnout.reading.encoder import TOKENIZER_FILE
    from turnout.training.shipped import build_beside_encoder
    from turnout.training.splits import hold_out

    examples = read_examples(*files, reader=reader)
    fitted, held = hold_out(examples)
    if not held:
        raise TurnoutError(
            "Some people must be held out to calibrate on. Give each real turn its `requester`."
        )
    if keep_encoder and not (output / "encoder" / TOKENIZER_FILE).exists():
        raise TurnoutError(f"--keep-encoder finds no encoder in {output}.")
    if not keep_encoder:
        try:
            from turnout.training.encoder.export import export
            from turnout.training.encoder.train import Recipe, train
        except ModuleNotFoundError as error:
            raise TurnoutError(
                f"`turnout train` needs {error.name}: install Turnout with its [train] extra."
            ) from None
        export(*train(fitted, Recipe(epochs, checkpoint), complain), output / "encoder")
    build_beside_encoder(examples, output, complain)
    complain(f"Wrote {output}, from {len(examples):,} turns.")
