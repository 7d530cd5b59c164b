"""`turnout serve`: the HTTP server."""

from pathlib import Path
from typing import Any

import click

from turnout.cli.options import broker_options, config_option, data_dir_option, start, warn_without_prolog


@click.command()
@click.option("--host", "server_host", metavar="ADDRESS", help="Where to listen.  [default: 127.0.0.1]")
@click.option("--port", "server_port", type=int, metavar="PORT", help="0 takes a free one.  [default: 8787]")
@data_dir_option
@click.option("--no-broker", is_flag=True, help="Run alone, even if the settings name brokers.")
@broker_options
@config_option
def command(no_broker: bool, config: Path | None, **flags: Any) -> None:
    """Answer POST /v1/turns with the turn's verdict, and serve a page at / to try it.

    It runs alone, and keeps threads in --data-dir, unless a flag or a setting names brokers. Turns then go
    through the topic and the workers. Any address but loopback needs the setting server_token.
    """
    if no_broker and flags["bootstrap_servers"]:
        raise click.UsageError("Give --no-broker or --bootstrap-servers, not both.")
    settings = start(config, **flags)

    from turnout.engine.pipeline import Pipeline
    from turnout.observability.logs import configure_logging
    from turnout.server.serve import serve

    configure_logging(settings.log_level)
    pipeline = Pipeline.connect(settings)
    warn_without_prolog(pipeline)
    serve(pipeline, through_kafka=settings.names_brokers and not no_broker)
