"""`turnout erase`: remove a person's text, or a thread's, from all that Turnout keeps."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from turnout.cli.options import broker_options, config_option, data_dir_option, start
from turnout.errors import BadTurn, TurnoutError
from turnout.formats.erasures import Erasure
from turnout.formats.fields import read_id

if TYPE_CHECKING:
    from turnout.settings import Settings


@click.command("erase")
@click.option("--requester", metavar="ID", help="The person, as their turns name them.")
@click.option("--thread", metavar="ID", help="The thread.")
@click.option("--group", metavar="NAME", help="The workers' group.  [default: turnout]")
@click.option(
    "--wait",
    type=click.FloatRange(min=0),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for the workers.",
)
@data_dir_option
@broker_options
@config_option
def command(
    requester: str | None, thread: str | None, wait: float, config: Path | None, **flags: Any
) -> None:
    """Remove a person's text, or a thread's, from all that Turnout keeps.

    It erases the server's store and the labels in the data folder. If a flag or a setting names brokers,
    it also has the workers erase their thread state and caches. Then it lists what it cannot reach.
    """
    try:
        erasure = Erasure(read_id("--requester", requester), read_id("--thread", thread))
    except BadTurn as error:
        raise click.UsageError(str(error)) from None
    if not any(erasure):
        raise click.UsageError("Give --requester or --thread.")
    settings = start(config, **flags)
    try:
        # The workers go first: until they are done, a server may still be copying verdicts.
        if settings.names_brokers:
            _erase_through_workers(settings, erasure, wait)
    finally:
        _erase_here(settings, erasure)
        click.echo("Not reached:")
        for line in _out_of_reach(settings):
            click.echo(f"- {line}")


def _erase_through_workers(settings: Settings, erasure: Erasure, wait: float) -> None:
    from turnout.kafka.erasing import erase_through_workers

    threads, unconfirmed = asyncio.run(erase_through_workers(settings, erasure, wait))
    click.echo(f"Threads erased by the workers: {threads:,}")
    if unconfirmed:
        raise TurnoutError(
            f"No worker confirmed partitions {', '.join(map(str, unconfirmed))} within {wait:g} s. "
            "A worker carries out the order when it comes to it, unless it is a version without `erase`. "
            "Run this again to confirm."
        )


def _erase_here(settings: Settings, erasure: Erasure) -> None:
    from turnout.feedback.labels import LabelFile
    from turnout.server.store import erase, store_path

    erased = erase(settings, requester=erasure.requester, thread_id=erasure.thread_id)
    click.echo(
        f"Threads and verdicts erased from {store_path(settings)}: {erased.threads:,} and {erased.verdicts:,}"
    )
    click.echo(f"Labels erased from {LabelFile(settings).path}: {erased.labels:,}")


def _out_of_reach(settings: Settings) -> list[str]:
    on_kafka = [
        f"Turns, verdicts and dead letters on {settings.turns_topic}, {settings.dispatch_topic} and "
        f"{settings.dead_topic}. They leave by retention.",
        "Earlier copies of those threads on the state topic. They leave when Kafka compacts it.",
    ]
    return [
        *(
            on_kafka
            if settings.names_brokers
            else ["Kafka and its workers. Name them with --bootstrap-servers."]
        ),
        "Other data folders. Run this for each server's.",
        "Your own files and logs, scorers fitted to the labels, and what the model's provider keeps.",
    ]
