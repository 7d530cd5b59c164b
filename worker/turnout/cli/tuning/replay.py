"""`turnout replay`: recorded verdicts in, and what today's rules would change."""

from __future__ import annotations

import asyncio
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import orjson

from turnout.cli.exits import Exit
from turnout.cli.options import config_option, start, warn_without_prolog
from turnout.cli.terminal import complain, console, progress, safe, safe_json
from turnout.errors import BadTurn, TurnoutError
from turnout.formats.decoding import read_object
from turnout.formats.files import name_of, read_lines

if TYPE_CHECKING:
    from turnout.evaluation.replay import Change, Findings
    from turnout.settings import Settings

EXIT_CHANGED = 4
EXIT_ALTERED = 5

_CAUSES = {
    "rules": "the grammar, vocabulary or workflows have changed",
    "scorer": "the scorer has changed",
    "encoder": "the encoder has changed, or is switched on or off",
    "settings": "a setting has changed",
    "grammar": "decided with Prolog, which is off or absent here",
    "unexplained": "the same rules decide otherwise: another release wrote it, or it was edited and rehashed",
}

Take = Callable[[dict[str, Any] | BadTurn, str], None]


@click.command("replay")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every rerouted verdict.")
@click.option(
    "--show", type=click.IntRange(0), default=20, metavar="N", help="List N of each kind.  [default: 20]"
)
@click.option(
    "-b", "--bootstrap-servers", metavar="HOST:PORT", help="The brokers.  [default: localhost:9092]"
)
@click.option("--dispatch-topic", metavar="TOPIC", help="The topic of verdicts.  [default: chat.dispatch]")
@config_option
def command(files: tuple[str, ...], as_json: bool, show: int, config: Path | None, **flags: Any) -> None:
    """Decide recorded verdicts again with today's rules, and show what changes.

    Reads each FILE (`-` is standard input) or, with none, the dispatch topic up to its current end.
    It calls no model and writes nothing to Kafka.

    \b
      turnout replay verdicts.jsonl --config proposed.toml

    \b
    Exit codes: 0 every trace hash was reproduced, 3 a record is not a verdict,
    4 a verdict would change, 5 a verdict was altered. The highest wins.
    """
    if files and any(flags.values()):
        raise click.UsageError("Give either files or a topic, not both.")
    from turnout.engine.pipeline import Pipeline
    from turnout.evaluation.replay import Replayer

    settings = start(config, **flags)
    pipeline = Pipeline(settings)
    warn_without_prolog(pipeline)
    replayer = Replayer(pipeline)
    found = replayer.findings
    with progress("Replaying") as advance:

        def take(record: dict[str, Any] | BadTurn, place: str) -> None:
            advance()
            try:
                if isinstance(record, BadTurn):
                    raise record
                replayer.check(record, place)
            except BadTurn as error:
                found.unreadable += 1
                complain(f"{place}: {error}")

        for file in files:
            for line, record in read_lines(file):
                take(record, f"{name_of(file)}, line {line}")
        if not files:
            asyncio.run(_read_topic(settings, take))
    if not found.verdicts and not found.unreadable:
        raise TurnoutError(
            f"There are no verdicts in {', '.join(map(name_of, files)) or settings.dispatch_topic}."
        )
    if as_json:
        sys.stdout.buffer.write(safe_json(orjson.dumps(found, option=orjson.OPT_APPEND_NEWLINE)))
    else:
        _show(found, show)
    raise SystemExit(_exit_code(found))


async def _read_topic(settings: Settings, take: Take) -> None:
    from turnout.kafka.following import follow

    async with aclosing(follow(settings, settings.dispatch_topic, to_end=True)) as records:
        async for record in records:
            if record.value is None:
                continue
            place = f"{record.topic}, partition {record.partition}, offset {record.offset}"
            try:
                take(read_object(record.value), place)
            except BadTurn as error:
                take(error, place)


def _exit_code(found: Findings) -> int:
    if found.altered:
        return EXIT_ALTERED
    if found.rerouted or found.details_differ:
        return EXIT_CHANGED
    return int(Exit.BAD_INPUT if found.unreadable else Exit.OK)


def _show(found: Findings, limit: int) -> None:
    out = console()

    def section(title: str, lines: list[str]) -> None:
        if lines:
            out.print(f"\n{title}", style="bold")
            for line in lines:
                out.print(f"  {safe(line)}", soft_wrap=True)

    out.print(
        f"{found.verdicts:,} replayed: {found.reproduced:,} reproduced, {len(found.rerouted):,} rerouted, "
        f"{found.details_differ:,} differ only in detail, {len(found.altered):,} altered."
    )
    section("Altered: the trace hash does not fit", found.altered[:limit] + _more(len(found.altered), limit))
    section("Causes", _counted(Counter({_CAUSES[name]: count for name, count in found.causes.items()})))
    section("Routes", _counted(Counter(map(_move, found.rerouted))))
    section("Fields that differ", _counted(found.fields))
    listed = [line for change in found.rerouted[:limit] for line in _describe(change)]
    section("Rerouted", listed + _more(len(found.rerouted), limit))


def _counted(counts: Counter[str]) -> list[str]:
    return [f"{count:>6,}  {name}" for name, count in counts.most_common()]


def _more(count: int, limit: int) -> list[str]:
    return [f"{count - limit:,} more are in --json."] if count > limit else []


def _move(change: Change) -> str:
    before, after = str(change.before.routing), str(change.after.routing)
    return f"{before} -> {after}" if before != after else f"{before}, with another workflow or other stages"


def _describe(change: Change) -> list[str]:
    before, after = change.before, change.after
    lines = [f"{change.place}: {_move(change)}", f"  {change.text}"]
    lines += [f"  was: {reason}" for reason in before.reasons if reason not in after.reasons]
    lines += [f"  now: {reason}" for reason in after.reasons if reason not in before.reasons]
    if before.routing.stages and after.routing.stages and before.routing.stages != after.routing.stages:
        lines.append(f"  stages: {', '.join(before.routing.stages)} -> {', '.join(after.routing.stages)}")
    return lines
