"""`turnout run`, with a fault injector in its commit that the suite arms while it runs.

An order is a file in the working folder. The next transaction that holds a verdict takes it, and the
action follows the named step. What happened goes into the log, as the evidence that it did.
"""

import asyncio
import json
import os
import signal
import sys
from pathlib import Path

from aiokafka import TopicPartition
from aiokafka.client import CoordinationType
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.transaction import EndTxnRequest

from tests.support.sabotage import STEPS, turn_transactions_off
from turnout.cli import main
from turnout.kafka.worker.transaction import Writer

ORDER, RELEASE = Path("order.json"), Path("release")
_CUT_SECONDS = 1.5  # the commit would retry for its whole timeout, to the same end


def note(event, **fields):
    print(json.dumps({"event": event, **fields}), file=sys.stderr, flush=True)


async def kill(writer, records):
    note("injected")
    os.kill(os.getpid(), signal.SIGKILL)


async def freeze(writer, records):
    """Its timers stand still too, as in a paused virtual machine, so only the brokers can stop it."""
    loop = asyncio.get_running_loop()
    clock, before = loop.time, loop.time()
    note("injected")
    os.kill(os.getpid(), signal.SIGSTOP)
    frozen = clock() - before
    loop.time = lambda: clock() - frozen


async def hold(writer, records):
    """Keep the transaction open until released, and say which brokers it depends on."""
    client, state = writer.producer.client, TopicPartition(records[-1].topic, records[-1].partition)
    coordinators = writer.producer._sender._coordinators
    brokers = {
        "transaction coordinator": coordinators.get(CoordinationType.TRANSACTION),
        "group coordinator": coordinators.get(CoordinationType.GROUP),
        "state leader": client.cluster.leader_for_partition(state),
    }
    note("injected", brokers=brokers)
    while not RELEASE.exists():  # noqa: ASYNC110, ASYNC240 (another process makes it)
        await asyncio.sleep(0.02)
    note("released")


def cutting(*, delivers, recovers=False):
    """The connection fails on every request to commit: after the broker has it, or before."""

    async def cut(writer, records):
        client = writer.producer.client
        send = client.send

        async def failing_send(node_id, request, **options):
            if not isinstance(request, EndTxnRequest) or (recovers and writer.has_failed):
                return await send(node_id, request, **options)
            if delivers:
                await send(node_id, request, **options)
            if not writer.is_cut:
                writer.is_cut = True
                note("injected")
            raise KafkaConnectionError("the connection was cut")

        client.send = failing_send
        writer.deadline.reschedule(asyncio.get_running_loop().time() + _CUT_SECONDS)

    return cut


ACTIONS = {
    "kill": kill,
    "freeze": freeze,
    "hold": hold,
    "lose the answer": cutting(delivers=True),
    "lose the request": cutting(delivers=False),
    "delay the request": cutting(delivers=False, recovers=True),
}


def install():
    commit = Writer.commit

    async def watched_commit(self, records, next_offset):
        if records[0].topic == os.environ["TURNOUT_DISPATCH_TOPIC"] and (order := _take_order()):
            self.armed = (order["step"], ACTIONS[order["action"]], records)
        try:
            async with asyncio.timeout(None) as self.deadline:
                await commit(self, records, next_offset)
        except Exception as error:
            self.has_failed = True
            causes = [type(it).__name__ for it in (error, error.__cause__) if it]
            note("commit failed", causes=causes, was_cut=self.is_cut)
            raise

    Writer.armed, Writer.is_cut, Writer.has_failed = None, False, False
    Writer.commit = watched_commit
    for step in STEPS:
        setattr(Writer, step, _injecting(step, getattr(Writer, step)))


def _take_order():
    try:
        order = json.loads(ORDER.read_text())
        ORDER.unlink()
    except FileNotFoundError:
        return None
    return order


def _injecting(step, perform):
    async def perform_and_inject(self, *arguments):
        result = await perform(self, *arguments)
        if self.armed and self.armed[0] == step:
            (_, action, records), self.armed = self.armed, None
            for receipt in result or ():  # the worst case: all that was sent has reached the brokers
                await receipt
            await action(self, records)
        return result

    return perform_and_inject


def run(*, transactions):
    if not transactions:
        turn_transactions_off()
    install()
    main(["run"])
