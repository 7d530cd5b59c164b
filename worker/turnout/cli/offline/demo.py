"""`turnout demo`: see it work."""

from __future__ import annotations

import asyncio
import signal
import warnings
from contextlib import aclosing
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.text import Text

from turnout.cli.showing import show_turn, show_verdict
from turnout.cli.terminal import complain, console, safe
from turnout.errors import TurnoutError

if TYPE_CHECKING:
    from turnout.devtools.demo import DemoWorker

_NEXT = """\
  turnout chat                         type turns of your own
  turnout explain "fix the crash"      see how one turn is read
  turnout demo compound-tour           turns that ask for several things
  turnout broker, run, send and tail   the same parts, each in its own terminal"""


@click.command("demo")
@click.argument("tour", type=click.Choice(["conversation", "compound-tour"]), default="conversation")
def command(tour: str) -> None:
    """Run a sample conversation through a real broker and worker.

    It fetches what it lacks, shows each verdict and the metrics, and cleans up. `compound-tour` needs
    no broker: it shows turns of several clauses with compound_dispatch off and on.
    """
    from turnout.devtools import toolchain
    from turnout.observability.logs import configure_logging

    configure_logging("critical")  # A new cluster's clients complain while they wait for it.
    # SIGTERM becomes Ctrl-C, which asyncio turns into an orderly cancellation.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        toolchain.ensure_prolog()
    except TurnoutError as error:
        complain(f"Warning: going on by keywords alone, without the grammar. {error}")
    if tour == "compound-tour":
        _tour_compounds(console())
    else:
        _run_conversation(console())


def _run_conversation(screen: Console) -> None:
    from turnout.devtools.broker import Broker
    from turnout.devtools.demo import demo_worker

    complain("Starting Apache Kafka ...")
    with Broker() as broker, demo_worker(broker.bootstrap_servers) as worker:
        complain(f"Kafka is on {broker.bootstrap_servers}. Starting a worker ...")
        asyncio.run(_converse(worker, screen))
    _heading(screen, "The worker and the broker have stopped, and their data is deleted. Next:")
    screen.print(_NEXT)


async def _converse(worker: DemoWorker, screen: Console) -> None:
    from turnout.devtools.demo import sample

    verdicts, thread_id = [], None
    async with aclosing(worker.converse(sample("conversation"))) as exchanges:
        async for turn, verdict in exchanges:
            if thread_id is None:
                topics = f"{worker.settings.turns_topic} in, {worker.settings.dispatch_topic} out"
                _heading(screen, f"A model-written conversation: {topics}")
            if turn.thread_id != thread_id:
                screen.print()
            thread_id = turn.thread_id
            screen.print(show_turn(turn.role, turn.text, thread_id))
            if verdict is not None:
                verdicts.append(verdict)
                screen.print(show_verdict(verdict))
    _heading(screen, "Every verdict says why. The last one:")
    for reason in verdicts[-1].reasons:
        screen.print(f"  {safe(reason)}")
    _heading(screen, "The worker's counters, from /metrics")
    for counter in await worker.counters(len(verdicts)):
        labels = ",".join(f'{name}="{value}"' for name, value in counter.labels.items())
        screen.print(f"  {counter.name}{f'{{{labels}}}' if labels else ''} {counter.value:g}", soft_wrap=True)


def _tour_compounds(screen: Console) -> None:
    from turnout.api import Router
    from turnout.devtools.demo import sample
    from turnout.settings import Settings

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Said above, if so.
        routers = {flag: Router(Settings(compound_dispatch=flag)) for flag in (False, True)}
    screen.print("Model-written turns. With compound_dispatch on, several pieces of work become steps.")
    for turn, fields in sample("compound-tour"):
        _heading(screen, f"Joined by: {fields['relation']}")
        screen.print(show_turn(turn.role, turn.text))
        for flag, router in routers.items():
            if verdict := router.route(turn.text):
                screen.print(Text(f"compound_dispatch = {str(flag).lower()}", "dim"))
                screen.print(show_verdict(verdict))


def _heading(screen: Console, title: str) -> None:
    screen.print(Text(f"\n{title}", "bold"))
