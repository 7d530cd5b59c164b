"""`turnout doctor`: check each part."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import orjson
from rich.text import Text

from turnout.cli.exits import Exit
from turnout.cli.options import broker_options, config_option, start
from turnout.cli.terminal import console, safe, safe_json

if TYPE_CHECKING:
    from turnout.settings import Settings

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "bold red", "skip": "dim"}


@click.command("doctor")
@click.option("--no-broker", is_flag=True, help="Leave out the broker and the topics.")
@click.option("--json", "as_json", is_flag=True, help="Print each finding as a line of JSON.")
@click.option("--group", metavar="NAME", help="The consumer group, which names the state topic.")
@broker_options
@config_option
def command(no_broker: bool, as_json: bool, config: Path | None, **flags: Any) -> None:
    """Check each part, and say how to fix it.

    Tries the vocabulary, the scorer, Prolog, the rules, the provider, the broker and the topics. It
    changes nothing, and makes one small model call if a provider is configured. The exit code is 1
    if a check fails.
    """
    if asyncio.run(_count_failures(start(config, **flags), not no_broker, as_json)):
        raise SystemExit(Exit.FAILED)


async def _count_failures(settings: Settings, broker: bool, as_json: bool) -> int:
    from turnout.devtools.doctor import examine

    screen, failures = console(), 0
    async for finding in examine(settings, broker=broker):
        failures += finding.status == "fail"
        if as_json:
            click.echo(safe_json(orjson.dumps(finding)))
        else:
            status = (f"{finding.status:<5}", _COLOURS[finding.status])
            message = safe(finding.message, multiline=True)
            screen.print(Text.assemble(status, (f"{finding.part:<11}", "bold"), message), soft_wrap=True)
    return failures
