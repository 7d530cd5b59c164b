"""`turnout run`: the worker."""

from pathlib import Path
from typing import Any

import click

from turnout.cli.options import broker_options, config_option, start


@click.command()
@broker_options
@click.option("--group", metavar="NAME", help="The consumer group.  [default: turnout]")
@click.option(
    "--metrics-port",
    type=int,
    metavar="PORT",
    help="The port of /metrics, /healthz and /readyz; 0 takes a free one.  [default: 9464]",
)
@click.option("--processes", type=int, metavar="N", help="Worker processes, for more cores.  [default: 1]")
@config_option
def command(config: Path | None, **flags: Any) -> None:
    """Read turns from Kafka, and write exactly one verdict for each user turn.

    Waits for a broker that is not ready, and creates missing topics. A new group starts at the earliest
    turn. SIGTERM or Ctrl-C commits what is under way and exits with 0. A fault that the worker cannot
    recover from exits with 1 and its cause.
    """
    settings = start(config, **flags)

    from turnout.kafka.worker.serve import serve
    from turnout.observability.logs import configure_logging

    configure_logging(settings.log_level)
    serve(settings)
