"""`turnout setup`: fetch what pip cannot."""

import click


@click.command("setup")
@click.option("--only", type=click.Choice(["prolog", "kafka"]), help="Set up just this part.")
def command(only: str | None) -> None:
    """Fetch SWI-Prolog and a local Kafka.

    Builds janus-swi into this Python environment, which takes a C compiler. A worker needs only
    Prolog; Kafka is for `turnout broker` and `turnout demo`. Downloads go to your cache folder, or
    to TURNOUT_CACHE_DIR, once. Nothing needs root.
    """
    from turnout.devtools import toolchain

    if only != "kafka":
        toolchain.ensure_prolog()
        click.echo("Prolog is ready.")
    if only != "prolog":
        kafka = toolchain.ensure_kafka()
        click.echo(f"Apache Kafka {toolchain.KAFKA_VERSION} is ready, with {kafka.java}.")
