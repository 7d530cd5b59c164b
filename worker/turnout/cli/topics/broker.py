"""`turnout broker`: a real Kafka on loopback, in the foreground."""

import signal
from contextlib import suppress
from pathlib import Path

import click


@click.command("broker")
@click.option(
    "--port", type=click.IntRange(1, 65535), default=9092, show_default=True, help="The port for clients."
)
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep topics and offsets in this folder. Without it, they are deleted on exit.",
)
def command(port: int, data_dir: Path | None) -> None:
    """Run a single-node Apache Kafka on loopback.

    It is for development, and runs until Ctrl-C or SIGTERM. The first run downloads Kafka.
    """
    from turnout.devtools.broker import Broker

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    click.echo("Starting Kafka ...", err=True)
    with suppress(KeyboardInterrupt), Broker(port=port, data_dir=data_dir) as broker:
        click.echo(f"Kafka is ready on {broker.bootstrap_servers}. Ctrl-C stops it.")
        broker.watch()
    click.echo("Kafka has stopped.", err=True)
