"""`turnout send`: put turns on the topic."""

from __future__ import annotations

import asyncio
import sys
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from turnout.cli.background import in_background
from turnout.cli.bad_lines import BadLines
from turnout.cli.inputs import log_options
from turnout.cli.options import broker_options, config_option, start
from turnout.cli.terminal import complain, progress
from turnout.cli.typed import typed_turns
from turnout.errors import BadTurn
from turnout.formats.files import STDIN, text_lines
from turnout.formats.logs.reader import LogReader
from turnout.formats.outgoing import outgoing
from turnout.formats.splitting import Found

if TYPE_CHECKING:
    from turnout.settings import Settings


@click.command("send")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option("--text", "texts", multiple=True, metavar="TEXT", help="Send this as a user turn. Repeatable.")
@click.option(
    "--thread", metavar="ID", help="The thread of turns that name none.  [default for typed turns: a new one]"
)
@log_options
@broker_options
@config_option
def command(
    paths: tuple[str, ...],
    texts: tuple[str, ...],
    thread: str | None,
    reader: LogReader,
    config: Path | None,
    **flags: Any,
) -> None:
    """Put turns on the topic, keyed by thread.

    FILE is any file or folder that `turnout classify` reads; `-` is standard input. It may also hold
    dead letters from `turnout tail --dead --json`, fixed. A record that the worker would refuse is
    named on standard error and not sent, and the exit code is 3.

    With no FILE, each line that you type is a user turn, or with `/agent` before it the assistant's.
    """
    if paths and texts:
        raise click.UsageError("Give FILE or --text, not both.")
    settings = start(config, **flags)
    records: Iterable[tuple[str, Found]]
    if paths:
        reader = replace(reader, thread_id=thread)
        records = ((file, found) for file in reader.files(paths) for found in reader.records(file))
    else:
        thread = thread or f"typed-{uuid.uuid4().hex[:8]}"
        typed = enumerate(({"text": text} for text in texts), 1) if texts else _typed(thread, reader.encoding)
        records = ((STDIN, found) for found in typed)
    bad = BadLines()
    sent = asyncio.run(_send(settings, records, paths, thread, bad))
    complain(f"Sent {sent:,} {'turn' if sent == 1 else 'turns'} to {settings.turns_topic}.")
    bad.exit_if_any()


def _typed(thread: str, encoding: str | None) -> Iterator[Found]:
    if sys.stdin.isatty():
        complain(f"Type turns for the thread {thread}, one a line. Ctrl-D ends.")
    return typed_turns(text_lines(STDIN, encoding))


async def _send(
    settings: Settings,
    records: Iterable[tuple[str, Found]],
    paths: tuple[str, ...],
    thread: str | None,
    bad: BadLines,
) -> int:
    from turnout.kafka.sending import open_sender

    async with open_sender(settings) as sender:
        with progress("Sending", show=bool(paths) and STDIN not in paths) as advance:
            async for file, (line, record) in in_background(records):
                advance()
                try:
                    if isinstance(record, BadTurn):
                        raise record
                    await sender.send(outgoing(record, thread))
                except BadTurn as error:
                    bad.report(file, line, error)
                if not paths:
                    await sender.flush()
    return sender.sent
