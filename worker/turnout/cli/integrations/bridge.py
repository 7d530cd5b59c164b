"""`turnout bridge slack`."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from turnout.cli.options import config_option, server_option, start
from turnout.cli.terminal import safe_json
from turnout.errors import TurnoutError


@click.group()
def command() -> None:
    """Connect a chat service to `turnout serve`."""


@command.command()
@server_option
@config_option
def slack(config: Path | None, **flags: Any) -> None:
    """Send Slack's messages to `turnout serve`, and post its questions with buttons.

    Needs the variables SLACK_BOT_TOKEN and SLACK_APP_TOKEN. Each verdict is printed as a line of JSON.
    """
    settings = start(config, **flags)
    if find_spec("slack_sdk") is None:
        raise TurnoutError("The Slack bridge needs the `slack` extra: pip install '/path/to/turnout[slack]'")

    import asyncio

    from turnout.integrations.slack.connection import run_until
    from turnout.kafka.worker.serve import stop_signal
    from turnout.observability.logs import configure_logging

    async def run() -> None:
        await run_until(stop_signal(), settings, _print)

    configure_logging(settings.log_level)
    asyncio.run(run())


def _print(verdict: dict[str, Any]) -> None:
    sys.stdout.buffer.write(safe_json(json.dumps(verdict, ensure_ascii=False).encode()) + b"\n")
    sys.stdout.buffer.flush()
