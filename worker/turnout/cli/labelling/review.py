"""`turnout review`: label the verdicts most worth it, with one key for each."""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import click
from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from turnout.cli.bad_lines import BadLines
from turnout.cli.labelling.recorded import labelling_options, read_recorded
from turnout.cli.options import start
from turnout.cli.showing import show_turn, show_verdict
from turnout.cli.terminal import complain, console, safe
from turnout.domain.kinds import Reading
from turnout.engine.loading import load_rules
from turnout.errors import BadTurn, TurnoutError
from turnout.evaluation.review import QUIT, Item, key_name, review_keys, to_review
from turnout.feedback.corrections import Correction, from_answer
from turnout.feedback.labels import LabelFile, Record
from turnout.formats.times import from_milliseconds
from turnout.formats.verdicts import decode_verdict
from turnout.settings import Settings
from turnout.text.clip import clip

_CANDIDATES = 20_000
_ACCEPT, _SKIP, _BACK = ("\r", "\n"), " ", ("\x7f", "\b")


@click.command("review")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option(
    "-n", "--count", type=click.IntRange(min=0), default=50, show_default=True, help="Verdicts to show."
)
@labelling_options
def command(files: tuple[str, ...], count: int, by: str | None, config: Path | None, **flags: Any) -> None:
    """Label the verdicts that are most worth it: corrected, unsure, and unlike each other.

    Verdicts come from FILES; else from the dispatch topic, if a flag or a setting names brokers; else from
    the server's store. Corrections on the feedback topic, and answers to clarifying questions, are first
    added to the labels file; `--count 0` does only that. Each label is on disk before the next turn shows.
    """
    settings, bad = start(config, **flags), BadLines()
    work_types, labels = load_rules(settings).workflows.of_work_type, LabelFile(settings)
    sent = [] if files else _sent_corrections(settings, work_types)
    named = {correction.verdict_id for correction in sent}
    latest: deque[Record] = deque(maxlen=_CANDIDATES)
    corrected: list[Record] = []

    def take(record: Record) -> None:
        (corrected if str(record.get("id")) in named else latest).append(record)

    read_recorded(settings, files, bad, take)
    records = {str(record.get("id")): record for record in (*latest, *corrected)}
    gathered = labels.add(
        (each, records.get(each.verdict_id)) for each in (*_answers(records.values()), *sent)
    )
    if gathered:
        complain(f"Added {len(gathered):,} from corrections and answers to questions.")
    items = list(islice(to_review(records.values(), labels.read()), count))
    if count and not items:
        complain("There is nothing to review.")
    try:
        _review(items, review_keys(work_types), labels, by)
    finally:
        total = sum(line.record.get("label") is not None for line in labels.read().values())
        complain(f"{labels.path} has {total:,} {'label' if total == 1 else 'labels'}.")
    bad.exit_if_any()


def _sent_corrections(settings: Settings, work_types: Collection[str]) -> list[Correction]:
    if not settings.names_brokers:
        return []
    from turnout.kafka.feedback import read_corrections

    try:
        return asyncio.run(read_corrections(settings, work_types))
    except TurnoutError as error:
        complain(f"Warning: going on without the corrections. {error}")
        return []


def _answers(records: Collection[Record]) -> Iterator[Correction]:
    for record in records:
        with suppress(BadTurn):
            if record.get("clarification") and (correction := from_answer(decode_verdict(record))):
                yield correction


def _review(items: Sequence[Item], keys: Mapping[str, Reading], labels: LabelFile, by: str | None) -> None:
    screen, presses, place = console(), _presses(), 0
    while place < len(items):
        item = items[place]
        _show(screen, item, f"{place + 1} of {len(items)}", keys)
        readings = {**keys, **dict.fromkeys(_ACCEPT if item.proposed else (), item.proposed)}
        key = next((key for key in presses if key in (*readings, _SKIP, *_BACK, QUIT)), QUIT)
        if key == QUIT:
            return
        if reading := readings.get(key):
            now = from_milliseconds(int(time.time() * 1_000))
            correction = Correction(item.verdict.id, reading.act, reading.work_type, by, "review", now)
            labels.add([(correction, item.record)])
            screen.print(Text(f"Labelled {safe(str(reading))}.", "green"))
        place = max(0, place - 1) if key in _BACK else place + 1


def _show(screen: Console, item: Item, title: str, keys: Mapping[str, Reading]) -> None:
    screen.rule(title, align="left", style="dim")
    for turn in item.verdict.context:
        screen.print(show_turn(turn.role, turn.text), style="dim")
    screen.print(Text.assemble(("user: ", "bold"), safe(clip(item.verdict.text, 2_000), multiline=True)))
    screen.print(show_verdict(item.verdict))
    if item.is_corrected:
        screen.print(
            f"Corrected to {safe(str(item.proposed or 'a request. Which work type?'))}", style="yellow"
        )
    moves = {"Enter": item.proposed, "Space": "skip", "Backspace": "back", QUIT: "quit"}
    acts = {key: key_name(each) for key, each in keys.items() if not each.work_type}
    for row in ({key: each.work_type for key, each in keys.items()}, acts, moves):
        pairs = (
            Text.assemble((key, "bold cyan"), f" {safe(str(name))}") for key, name in row.items() if name
        )
        screen.print(Columns(pairs, padding=(0, 2)))


def _presses() -> Iterator[str]:
    """Until Ctrl-D, or the end of piped keys."""
    if not sys.stdin.isatty():
        yield from iter(lambda: sys.stdin.read(1), "")
        return
    with suppress(EOFError):
        while True:
            typed = click.getchar()
            # An arrow or a function key sends an escape and then letters, which are no answers.
            yield from typed.partition("\x1b")[0]
