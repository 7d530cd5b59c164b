"""`turnout feedback`: correct one verdict."""

import asyncio
import time
from pathlib import Path
from typing import Any

import click

from turnout.cli.bad_lines import BadLines
from turnout.cli.labelling.recorded import labelling_options, read_recorded
from turnout.cli.options import start
from turnout.cli.terminal import complain
from turnout.domain.verdict import reading_of
from turnout.engine.loading import load_rules
from turnout.errors import TurnoutError
from turnout.feedback.corrections import BadCorrection, read_correction
from turnout.feedback.labels import LabelFile, Record, label_of
from turnout.formats.verdicts import decode_verdict


@click.command("feedback")
@click.argument("verdict_id")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--act", metavar="ACT", help="The right act, such as question, or its route, such as answer.")
@click.option("--work-type", metavar="TYPE", help="The right work type, of a request.")
@labelling_options
def command(
    verdict_id: str,
    files: tuple[str, ...],
    act: str | None,
    work_type: str | None,
    by: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Say how a verdict's turn should have been read.

    The verdict is looked up in FILES; else on the dispatch topic, if a flag or a setting names brokers;
    else in the server's store. Its label goes to the labels file, and for a verdict from Kafka the
    correction goes to the feedback topic too.
    """
    settings, bad = start(config, **flags), BadLines()
    fields = {"verdict_id": verdict_id, "act": act, "work_type": work_type, "by": by}
    try:
        correction = read_correction(
            fields, load_rules(settings).workflows.of_work_type, int(time.time() * 1_000)
        )
    except BadCorrection as error:
        raise click.UsageError(str(error)) from None
    labels = LabelFile(settings)
    found: list[Record] = [line.record for key, line in labels.read().items() if key == correction.verdict_id]

    def take(record: Record) -> None:
        if record.get("id") == correction.verdict_id:
            found.append(record)

    if not found:
        read_recorded(settings, files, bad, take)
    if not found:
        raise TurnoutError(f"There is no verdict with the id {correction.verdict_id}.")
    verdict = decode_verdict(found[-1])
    correction = correction.about(verdict)
    labels.add([(correction, found[-1])])
    complain(f"Labelled as {correction.reading} in {labels.path}. It was {reading_of(verdict)}.")
    if label_of(correction) is None:
        complain("It counts once it has a work type: give --work-type, or run `turnout review`.")
    if settings.names_brokers and not files:
        from turnout.kafka.feedback import send_correction

        asyncio.run(send_correction(settings, correction))
        complain(f"Sent to {settings.feedback_topic}.")
    bad.exit_if_any()
