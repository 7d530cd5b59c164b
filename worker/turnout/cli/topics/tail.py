"""`turnout tail`: follow the verdicts, or the dead letters."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import orjson

from turnout.cli.options import broker_options, config_option, start
from turnout.cli.showing import show_dead_letter, show_turn, show_verdict
from turnout.cli.terminal import complain, console, safe_json
from turnout.domain.kinds import ROUTES
from turnout.errors import BadTurn
from turnout.formats.decoding import read_object
from turnout.formats.outgoing import TurnRecord, dump_dead_letter
from turnout.formats.verdicts import decode_verdict

if TYPE_CHECKING:
    from aiokafka import ConsumerRecord
    from rich.console import Console


@click.command("tail")
@click.option("--json", "as_json", is_flag=True, help="Print each record whole, as a line of JSON.")
@click.option("--reasons", is_flag=True, help="Show each verdict's reasons too.")
@click.option("--dead", is_flag=True, help="Read the dead letters. With --json, `send` takes them back.")
@click.option("--thread", metavar="ID", help="Only this thread.")
@click.option(
    "--route", "routes", type=click.Choice(ROUTES), multiple=True, help="Only this route. Repeatable."
)
@click.option("--new", "only_new", is_flag=True, help="Skip what is on the topic already.")
@click.option("--no-follow", "to_end", is_flag=True, help="Exit at the end of the topic.")
@click.option("-n", "--count", type=click.IntRange(min=1), metavar="N", help="Exit after N records.")
@broker_options
@config_option
def command(
    as_json: bool,
    reasons: bool,
    dead: bool,
    thread: str | None,
    routes: tuple[str, ...],
    only_new: bool,
    to_end: bool,
    count: int | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Follow the committed verdicts, from the first, until Ctrl-C.

    It joins no group and changes nothing. To fix dead letters and put them back:

    \b
      turnout tail --dead --json --no-follow > dead.jsonl
      $EDITOR dead.jsonl && turnout send dead.jsonl
    """
    if only_new and to_end:
        raise click.UsageError("--new with --no-follow would show nothing.")
    if dead and routes:
        raise click.UsageError("A dead letter has no route.")
    from turnout.kafka.following import follow

    settings = start(config, **flags)
    topic = settings.dead_topic if dead else settings.dispatch_topic
    records = follow(settings, topic, only_new=only_new, to_end=to_end, notify=complain)
    view = _View(dead, as_json, reasons, thread, routes)
    asyncio.run(view.show_all(records, count))
    if view.unreadable:
        raise BadTurn("bad_field", f"Records on {topic} that are not verdicts: {view.unreadable:,}.")


@dataclass(slots=True)
class _View:
    dead: bool
    as_json: bool
    reasons: bool
    thread: str | None
    routes: tuple[str, ...]
    unreadable: int = 0
    screen: Console = field(default_factory=console)

    async def show_all(self, records: AsyncGenerator[ConsumerRecord, None], count: int | None) -> None:
        shown = 0
        async with aclosing(records):
            async for record in records:
                if record.value is None:
                    continue
                try:
                    shown += self._show_dead_letter(record) if self.dead else self._show_verdict(record)
                except BadTurn as error:
                    self.unreadable += 1
                    complain(f"{record.topic}, partition {record.partition}, offset {record.offset}: {error}")
                if shown == count:
                    return

    def _show_verdict(self, record: ConsumerRecord) -> bool:
        fields = read_object(record.value)
        verdict = decode_verdict(fields)
        if self.thread not in (None, verdict.thread_id) or (self.routes and verdict.route not in self.routes):
            return False
        if self.as_json:
            click.echo(safe_json(orjson.dumps(fields)))
        else:
            self.screen.print(show_turn(verdict.requester or "user", verdict.text, verdict.thread_id))
            self.screen.print(show_verdict(verdict, reasons=self.reasons))
        return True

    def _show_dead_letter(self, record: ConsumerRecord) -> bool:
        dumped = dump_dead_letter(TurnRecord(record.value, record.key, record.headers))
        if self.thread not in (None, dumped.get("key")):
            return False
        if self.as_json:
            click.echo(safe_json(orjson.dumps(dumped)))
        else:
            self.screen.print(show_dead_letter(record.value, record.headers))
        return True
