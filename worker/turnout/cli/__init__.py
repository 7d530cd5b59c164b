"""The `turnout` command. A subcommand's module is imported only when it is used."""

from __future__ import annotations

import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from turnout.cli.exits import Exit
from turnout.cli.terminal import complain
from turnout.errors import BadTurn, ConfigError, TurnoutError

_SECTIONS = {
    ("Try it", "offline"): {
        "demo": "Run a broker, a worker and a sample conversation.",
        "chat": "Type turns and see their verdicts, with no broker.",
        "explain": "Show how one turn is read, and why.",
        "report": "Show what it would have done with your logs, as one page.",
        "classify": "Turn a file of turns into verdicts, with no broker.",
    },
    ("Run it", "topics"): {
        "run": "Run the worker.",
        "serve": "Give verdicts over HTTP, alone or through the workers.",
        "send": "Put turns on the topic, from a file or typed.",
        "tail": "Follow the verdicts, or the dead letters.",
        "broker": "Run a single-node Apache Kafka on loopback.",
    },
    ("Connect it", "integrations"): {
        "hook": "Tell Claude Code how each prompt is read.",
        "bridge": "Route Slack's messages, and post questions with buttons.",
    },
    ("Correct it", "labelling"): {
        "feedback": "Say how a verdict's turn should have been read.",
        "review": "Label the verdicts most worth it, with one key each.",
    },
    ("Tune it", "tuning"): {
        "eval": "Measure accuracy on labelled turns.",
        "fit": "Fit a scorer to labelled turns.",
        "train": "Train the models that ship with Turnout.",
        "replay": "Decide recorded verdicts again, and show what changes.",
    },
    ("Look after it", "upkeep"): {
        "setup": "Fetch SWI-Prolog and Apache Kafka.",
        "doctor": "Check each part, and say how to fix it.",
        "erase": "Remove a person's text, or a thread's, from all that is kept.",
    },
}
_FOLDERS = {name: folder for (_, folder), section in _SECTIONS.items() for name in section}
COMMANDS = tuple(_FOLDERS)


class _Turnout(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{_FOLDERS[cmd_name]}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for (title, _), section in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                with warnings.catch_warnings():
                    warnings.showwarning = lambda message, *_, **__: complain(f"Warning: {message}")
                    return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except TurnoutError as error:
            complain(f"Error: {error}")
            ctx.exit(_exit_code(error))
        except KeyboardInterrupt:
            ctx.exit(Exit.INTERRUPTED)
        except BrokenPipeError:
            _discard_output()
            ctx.exit(Exit.PIPE_CLOSED)
        except OSError as error:
            complain(f"Error: {error}")
            _discard_output()
            ctx.exit(Exit.FAILED)


@click.group(
    cls=_Turnout,
    commands={name: click.Command(name) for name in COMMANDS},  # click suggests from these names.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Every setting is a key in turnout.toml and a variable TURNOUT_<KEY>. "
    "`turnout COMMAND --help` says more.",
)
@click.version_option(package_name="turnout", prog_name="turnout", message="%(prog)s %(version)s")
def main() -> None:
    """Gives every chat turn to a coding agent one audited verdict: dispatch, answer, clarify, stop,
    proceed or note.
    """


def _exit_code(error: TurnoutError) -> Exit:
    if isinstance(error, ConfigError):
        return Exit.USAGE
    return Exit.BAD_INPUT if isinstance(error, BadTurn) else Exit.FAILED


def _discard_output() -> None:
    """Python flushes standard output as it exits, which would fail again, and noisily."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
