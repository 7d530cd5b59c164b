"""A worker that goes while the group rebalances must not be given partitions on its way out."""

import asyncio
from contextlib import suppress

from tests.kafka import clients
from tests.support.brokers import PATIENCE
from tests.support.worker import Deployment
from turnout.kafka.worker.membership import Membership
from turnout.settings import Settings


async def test_a_member_that_ends_during_a_rebalance_leaves_no_partition_without_an_owner(broker):
    deployment = Deployment(broker.bootstrap_servers)
    await asyncio.to_thread(clients.create, deployment, partitions=2)
    leaver, stayer = (Membership(Settings(**deployment.settings)) for _ in range(2))
    keeping = [asyncio.create_task(leaver.keep())]
    try:
        async with asyncio.timeout(PATIENCE):
            held = await leaver.assignments.get()
            keeping.append(asyncio.create_task(stayer.keep()))
            await held.ending.wait()
            keeping[0].cancel()
            assert (await stayer.assignments.get()).partitions == (0, 1)
    finally:
        for task in keeping:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
