"""All that a fault acts on, and the ways to wait for it."""

import asyncio
import time
from dataclasses import dataclass

from tests.faults.load import Load
from tests.faults.report import Report
from tests.faults.tail import Tail
from tests.faults.topics import PARTITIONS
from tests.faults.workers.fleet import Fleet
from tests.support.cluster import Cluster
from tests.support.messages_api import MessagesApi

_RECOVERY_SECONDS = 120


class Missed(Exception):
    """The fault did not take effect, so it does not count."""


class Stuck(Exception):
    """The workers did not recover."""


async def until(condition, otherwise, seconds=_RECOVERY_SECONDS):
    """The condition's first true value. Raises `otherwise` if there is none in time."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise otherwise
        await asyncio.sleep(0.05)
    return value


@dataclass
class Harness:
    cluster: Cluster
    provider: MessagesApi
    fleet: Fleet
    load: Load
    tail: Tail
    report: Report

    async def settle(self):
        """Wait until every worker has its share, and every partition moves."""
        await until(lambda: self.fleet.is_balanced, Stuck("The workers did not share out the partitions."))
        await self.see_progress()

    async def see_progress(self):
        reached, before = self.tail.reached, dict(self.tail.reached)
        await until(
            lambda: all(reached.get(number) != before.get(number) for number in range(PARTITIONS)),
            Stuck("A partition got no more verdicts."),
        )

    async def catch_up(self):
        ends = dict(self.load.ends)
        await until(lambda: not self.tail.backlog(ends), Stuck("The verdicts did not catch up."))

    async def see_every_verdict(self):
        """The last turn's verdict need not come last."""
        await self.catch_up()
        verdicts, due = self.tail.normalizations, self.load.user_turns
        await until(lambda: verdicts.total() >= due, Stuck("Some verdicts never came."))

    async def inject(self, member, step, action):
        """Have `action` follow `step` of the member's next transaction. Returns the log's line on it."""
        mark = member.mark()
        member.arm(step, action)
        try:
            lines = await until(lambda: member.since(mark, "injected"), Missed("no transaction came"), 20)
        except Missed:
            member.disarm()
            raise
        return lines[0]
