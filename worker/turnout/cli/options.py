"""The options that commands share. Each flag is named after its setting, and is None unless given."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from turnout.cli.terminal import complain
from turnout.errors import ConfigError

if TYPE_CHECKING:
    from turnout.engine.pipeline import Pipeline
    from turnout.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The settings file.  [default: turnout.toml, if there is one]",
)

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="The server's store, and the labels.  [default: the user's data folder]",
)

server_option = click.option(
    "--server",
    "server_url",
    metavar="URL",
    help="Where `turnout serve` is.  [default: http://127.0.0.1:8787]",
)

_BROKER_OPTIONS = (
    click.option(
        "-b", "--bootstrap-servers", metavar="HOST:PORT", help="The brokers.  [default: localhost:9092]"
    ),
    click.option("--turns-topic", metavar="TOPIC", help="The topic of turns.  [default: chat.turns]"),
    click.option(
        "--dispatch-topic", metavar="TOPIC", help="The topic of verdicts.  [default: chat.dispatch]"
    ),
    click.option(
        "--dead-topic", metavar="TOPIC", help="The topic of dead letters.  [default: chat.turns.dead]"
    ),
)


def broker_options(command: Command) -> Command:
    """Adds `bootstrap_servers`, `turns_topic`, `dispatch_topic` and `dead_topic`."""
    for option in reversed(_BROKER_OPTIONS):
        command = option(command)
    return command


def start(config: Path | None, **flags: Any) -> Settings:
    """Load the settings, and keep logs, of warnings and worse, off standard output."""
    from turnout.observability.logs import configure_logging
    from turnout.settings import load_settings

    configure_logging("warning")
    return load_settings(config, **flags)


def check_page_path(path: Path, flag: str) -> None:
    """Finds out before the work whether the page can be written, and that it would overwrite no log."""
    if not path.parent.is_dir():
        raise ConfigError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"{flag} needs a name that ends in .html, not {path}.")


def warn_without_prolog(pipeline: Pipeline) -> None:
    if not pipeline.has_prolog and pipeline.settings.prolog != "off":
        complain(f"Warning: reading turns by keywords alone, without the grammar. {pipeline.prolog_problem}")
