"""Catches a worker that is alive and idle: its partition has lag and does not move, yet /healthz passes."""

import asyncio
import time

from tests.faults.topics import PARTITIONS
from tests.faults.workers.fleet import STALL_SECONDS

# A verdict can be hidden for 10 s more, behind another worker's open transaction.
ALLOWED_SECONDS = STALL_SECONDS + 12


class Idleness:
    def __init__(self):
        self._spells = {}

    def is_too_long(self, partition, now, reached, *, has_lag, healthy):
        """`healthy` names the processes that answer for the partition, if all pass /healthz."""
        standing = (reached, healthy)
        before, since = self._spells.pop(partition, (None, now))
        if not (has_lag and healthy):
            return False
        since = since if standing == before else now
        if now - since > ALLOWED_SECONDS:
            return True
        self._spells[partition] = (standing, since)
        return False


async def watch_for_idleness(harness):
    idleness, load, tail, before = Idleness(), harness.load, harness.tail, {}
    while True:
        await asyncio.sleep(1)
        reached, now = dict(tail.reached), time.monotonic()
        still = [number for number in range(PARTITIONS) if reached.get(number) == before.get(number)]
        members = harness.fleet.wanted if still else []
        passing = await asyncio.gather(*(member.passes("/healthz") for member in members))
        health = dict(zip(members, passing, strict=True))
        for number in still:
            holders = [member for member in members if number in member.partitions] or members
            healthy = [it.process.pid for it in holders] if all(health[it] for it in holders) else None
            # Turns that wait for a broker count as lag too.
            has_lag = load.is_sending or load.ends.get(number, -1) > reached.get(number, -1)
            if idleness.is_too_long(number, now, reached.get(number), has_lag=has_lag, healthy=healthy):
                names = " and ".join(member.name for member in holders)
                harness.report.find(f"Partition {number} stood still while {names} passed /healthz.")
        before = reached
