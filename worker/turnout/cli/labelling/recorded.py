"""Where `feedback` and `review` find verdicts: in files, on the dispatch topic, or in the server's store."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing, closing, suppress
from pathlib import Path

import click
import orjson

from turnout.cli.bad_lines import BadLines
from turnout.cli.options import Command, broker_options, config_option, data_dir_option
from turnout.errors import BadTurn, TurnoutError
from turnout.feedback.labels import Record
from turnout.formats.decoding import read_object
from turnout.formats.files import read_lines
from turnout.formats.verdicts import decode_verdict
from turnout.settings import Settings

Take = Callable[[Record], None]

_OPTIONS = (
    click.option(
        "--labels",
        "labels_file",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="The labels file.  [default: labels.jsonl in the data folder]",
    ),
    click.option("--by", metavar="NAME", help="Who says so."),
    data_dir_option,
    broker_options,
    config_option,
)


def labelling_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_recorded(settings: Settings, files: Sequence[str], bad: BadLines, take: Take) -> None:
    """Give `take` each verdict, oldest first. Raises TurnoutError."""
    if files:
        for file in files:
            _read_file(file, bad, take)
    elif settings.names_brokers:
        asyncio.run(_read_topic(settings, take))
    else:
        _read_store(settings, take)


def _read_file(file: str, bad: BadLines, take: Take) -> None:
    for line, record in read_lines(file):
        try:
            if isinstance(record, BadTurn):
                raise record
            decode_verdict(record)
            take(record)
        except BadTurn as error:
            bad.report(file, line, error)


async def _read_topic(settings: Settings, take: Take) -> None:
    from turnout.kafka.following import follow

    async with aclosing(follow(settings, settings.dispatch_topic, to_end=True)) as records:
        async for record in records:
            with suppress(BadTurn):  # `turnout tail` names the records that are no verdicts
                take(read_object(record.value or b""))


def _read_store(settings: Settings, take: Take) -> None:
    from turnout.server.store import Store, store_path

    if not store_path(settings).exists():
        raise TurnoutError(
            f"There are no verdicts at {store_path(settings)}. "
            "Name a file of verdicts, the server's --data-dir, or --bootstrap-servers."
        )
    with closing(Store(settings)) as store:
        for body in store.all_verdicts():
            take(orjson.loads(body))
