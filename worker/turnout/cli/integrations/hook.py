"""`turnout hook`, for Claude Code."""

import json
import shlex
import sys
from pathlib import Path

import click

from turnout.cli.options import config_option, server_option
from turnout.integrations.claude_code.hook import DEFAULT_TIMEOUT, Hook


class _NeverBlocks(click.Command):
    """Claude Code takes exit code 2 as "block this prompt", which a mistyped flag must not do."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise click.ClickException(f"turnout hook: {error.format_message()}") from None


@click.command(cls=_NeverBlocks)
@click.option("--refuse-edits", is_flag=True, help="Refuse file edits after a question or a stop.")
@click.option("--print-settings", is_flag=True, help="Print the lines for Claude Code's settings, and exit.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 600),
    metavar="SECONDS",
    help=f"How long a prompt waits for its verdict.  [default: {DEFAULT_TIMEOUT}]",
)
@server_option
@config_option
def command(
    refuse_edits: bool, print_settings: bool, timeout: int | None, server_url: str | None, config: Path | None
) -> None:
    """Tell Claude Code how `turnout serve` reads each prompt.

    Reads a hook's JSON on standard input. If anything fails, the prompt goes on as it would with no hook.
    """
    hook = Hook(refuse_edits, timeout or DEFAULT_TIMEOUT, server_url, config)
    if print_settings:
        given = {"--timeout": timeout, "--server": server_url, "--config": config and config.absolute()}
        flags = [f"{flag}={value}" for flag, value in given.items() if value]
        # -P keeps the project's own files off Python's import path.
        words = [sys.executable, "-P", "-m", "turnout", "hook", *["--refuse-edits"] * refuse_edits, *flags]
        click.echo(json.dumps(hook.claude_settings(shlex.join(words)), indent=2))
    elif sys.stdin.isatty():
        raise click.ClickException("Claude Code runs this command. See `turnout hook --print-settings`.")
    else:
        hook.run()
