"""`turnout send`: put turns on the topic."""

from __future__ import annotations

import asyncio
import sys
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from turnout.cli.background import in_background
from turnout.cli.bad_lines import BadLines
from turnout.cli.options import broker_options, config_option, start
from turnout.cli.terminal import complain, progress
from turnout.cli.typed import typed_turns
from turnout.errors import BadTurn
from turnout.formats.files import STDIN, read_lines, text_lines
from turnout.formats.outgoing import outgoing
from turnout.formats.splitting import Found

if TYPE_CHECKING:
    from turnout.settings import Settings


@click.command("send")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--text", "texts", multiple=True, metavar="TEXT", help="Send this as a user turn. Repeatable.")
@click.option(
    "--thread", metavar="ID", help="The thread of turns that name none.  [default for typed turns: a new one]"
)
@broker_options
@config_option
def command(
    file: str | None, texts: tuple[str, ...], thread: str | None, config: Path | None, **flags: Any
) -> None:
    """Put turns on the topic, keyed by thread.

    FILE holds JSON Lines or a JSON array; `-` is standard input. It may also hold dead letters from
    `turnout tail --dead --json`, fixed. A record that the worker would refuse is named on standard
    error and not sent, and the exit code is 3.

    With no FILE, each line that you type is a user turn, or with `/agent` before it the assistant's.
    """
    if file is not None and texts:
        raise click.UsageError("Give FILE or --text, not both.")
    settings = start(config, **flags)
    records: Iterable[Found]
    if file is not None:
        records = read_lines(file)
    else:
        thread = thread or f"typed-{uuid.uuid4().hex[:8]}"
        records = enumerate(({"text": text} for text in texts), 1) if texts else _typed(thread)
    bad = BadLines()
    sent = asyncio.run(_send(settings, records, file, thread, bad))
    complain(f"Sent {sent:,} {'turn' if sent == 1 else 'turns'} to {settings.turns_topic}.")
    bad.exit_if_any()


def _typed(thread: str) -> Iterator[Found]:
    if sys.stdin.isatty():
        complain(f"Type turns for the thread {thread}, one a line. Ctrl-D ends.")
    return typed_turns(text_lines(STDIN))


async def _send(
    settings: Settings, records: Iterable[Found], file: str | None, thread: str | None, bad: BadLines
) -> int:
    from turnout.kafka.sending import open_sender

    async with open_sender(settings) as sender:
        with progress("Sending", show=file not in (None, STDIN)) as advance:
            async for line, record in in_background(records):
                advance()
                try:
                    if isinstance(record, BadTurn):
                        raise record
                    await sender.send(outgoing(record, thread))
                except BadTurn as error:
                    bad.report(file or STDIN, line, error)
                if file is None:
                    await sender.flush()
    return sender.sent
