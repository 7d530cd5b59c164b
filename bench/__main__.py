"""`python -m bench`, or `make bench`."""

import asyncio
import logging
import os
import platform
import re
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean

import click

from bench import ROOT
from bench.load import Script, read_conversations
from bench.measures import (
    deciding,
    fit,
    hook,
    latency,
    learning,
    memory,
    model,
    own_types,
    restore,
    scaling,
    server,
    stops,
    throughput,
)
from bench.plan import FULL, QUICK, Plan
from bench.processes import CAN_PIN, prepare_environment
from bench.rig import Rig
from turnout.devtools.broker import Broker
from turnout.errors import TurnoutError

_HEADLINE = {
    "deciding": deciding.measure,
    "throughput": throughput.measure,
    "scaling": scaling.measure,
    "restore": restore.measure,
}
_MEASURES = {
    **_HEADLINE,
    "fit": fit.measure,
    "own-types": own_types.measure,
    "learning": learning.measure,
    "faststream": throughput.measure_faststream,
    "length": scaling.measure_length,
    "latency": latency.measure,
    "stops": stops.measure,
    "server": server.measure,
    "hook": hook.measure,
    "model": model.measure,
    "memory": memory.measure,
}
# The local broker is tuned to start quickly. These let it run quickly.
_JAVA_OPTIONS = ("-XX:TieredStopAtLevel=4", "-Xms1g", "-Xmx1g")


@click.command()
@click.option("--only", type=click.Choice(list(_MEASURES)), multiple=True, help="Run this measure alone.")
@click.option(
    "--all", "everything", is_flag=True, help=f"Run every measure, not only {', '.join(_HEADLINE)}."
)
@click.option("--quick", is_flag=True, help="Small sizes and one repeat: shows that all works, and no more.")
@click.option(
    "--repeats", type=click.IntRange(min=1), help=f"Runs of each contender; {FULL.repeats} if unset."
)
@click.option(
    "--turns",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="A file of turns to play. If unset, ../shared/corpus/train.jsonl, or else training/*.jsonl.",
)
def main(
    only: tuple[str, ...], everything: bool, quick: bool, repeats: int | None, turns: tuple[Path, ...]
) -> None:
    """Measure Turnout beside its peers, on a real broker.

    A missed target is printed as MISSED. The exit code is 1 only if a contender fails, or does not give
    every turn one verdict.
    """
    plan = QUICK if quick else FULL
    prepare_environment()
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # it logs each retry while a topic is made
    names = only or tuple(_MEASURES if everything else _HEADLINE)
    try:
        _run(replace(plan, repeats=repeats or plan.repeats), turns or _default_turns(), names)
    except TurnoutError as error:
        raise click.ClickException(str(error)) from None


def _run(plan: Plan, files: tuple[Path, ...], names: tuple[str, ...]) -> None:
    conversations = read_conversations(files)
    lengths = [len(said.text) for talk in conversations for said in talk if said.role == "user"]
    click.echo(f"{_processor()}, {os.cpu_count()} cores, Python {platform.python_version()}.")
    click.echo(f"Contenders are {'pinned to one core' if CAN_PIN else 'NOT pinned to one core'}.")
    click.echo(
        f"{len(lengths):,} users' turns of {mean(lengths):.0f} characters on average, "
        f"from {', '.join(file.name for file in files)}."
    )
    click.echo(f"Repeats: {plan.repeats}. Each figure is their median (least to most).")
    with Broker(java_options=_JAVA_OPTIONS) as broker:
        rig = Rig(plan, Script(conversations), broker.bootstrap_servers, files)
        for name in names:
            click.echo(f"\n{name}")
            started = time.monotonic()
            for figure in asyncio.run(_MEASURES[name](rig)):
                click.echo(f"  {figure}")
            click.echo(f"  Took {time.monotonic() - started:.0f} s.")


def _default_turns() -> tuple[Path, ...]:
    corpus = ROOT.parent / "shared" / "corpus" / "train.jsonl"
    return (corpus,) if corpus.exists() else tuple(sorted(ROOT.glob("training/*.jsonl")))


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*: (.+)", info.read_text(), re.MULTILINE) if info.exists() else None
    return named[1] if named else platform.machine()


main(prog_name="python -m bench")
