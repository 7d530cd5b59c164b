"""One run: start everything, keep the load going through the faults, and then check the topics."""

import asyncio
import math
import random
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tests.faults.harness import Harness, Missed, Stuck
from tests.faults.load import Load, sometimes_slow
from tests.faults.report import Report
from tests.faults.schedule import ROUND, schedule
from tests.faults.tail import Tail
from tests.faults.topics import check, create_topics
from tests.faults.workers.fleet import Fleet, Member
from tests.faults.workers.idleness import watch_for_idleness
from tests.support.cluster import Cluster
from tests.support.messages_api import MessagesApi
from tests.support.worker import Deployment

_ATTEMPTS = 5
_BROKERS = {
    "auto.create.topics.enable": False,
    "log.segment.bytes": 16 * 2**20,  # a broker that was killed checks only its open segments
    "log.cleaner.backoff.ms": 2_000,
    "auto.leader.rebalance.enable": False,  # a fault that the schedule does not know of
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 30_000,  # not while leaders are elected
    "broker.session.timeout.ms": 3_000,
    "controller.quorum.fetch.timeout.ms": 1_500,
}
_QUICK_START = ("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    faults: int = 100
    turns: int = 0
    minutes: float = math.inf
    rate: int = 30
    brokers: int = 3
    only: tuple[str, ...] = ()
    transactions: bool = True
    logs: Path | None = None


def run(plan):
    report = Report(plan.seed)
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(plan.brokers, properties=_BROKERS, java_options=_QUICK_START))
        provider = stack.enter_context(MessagesApi(sometimes_slow, delay=0.05, keep_calls=False))
        deployment = Deployment(cluster.bootstrap_servers)
        fleet = Fleet(_members(plan, deployment, provider), report)
        for member in fleet.members:
            stack.callback(_discard, member, plan.logs)
        tail = Tail(deployment)
        load = Load(deployment, plan.seed, plan.rate, tail)
        asyncio.run(_perform(plan, deployment, Harness(cluster, provider, fleet, load, tail, report)))
    return report


def _members(plan, deployment, provider):
    """B has no provider. C gives up within an outage, and must be restarted."""
    modelled, plain = {"environment": provider.environment, "breaker_pause": 1}, {"provider": "off"}
    options = {"A": modelled, "B": plain, "C": modelled | {"recovery_timeout": 20}, "D": modelled}
    return [Member(name, deployment, transactions=plan.transactions, **it) for name, it in options.items()]


def _discard(member, logs):
    if member.process:
        member.kill()
        if logs:
            logs.mkdir(parents=True, exist_ok=True)
            (logs / f"{member.name}.log").write_text(member.log)
    member.remove_folder()


async def _perform(plan, deployment, harness):
    fleet, report = harness.fleet, harness.report
    await create_topics(deployment, plan.brokers)
    for member in fleet.members[:3]:
        member.start()
    async with asyncio.TaskGroup() as tasks:
        loading = tasks.create_task(harness.load.run())
        watchers = (harness.tail.run(), fleet.supervise(), watch_for_idleness(harness))
        watching = [tasks.create_task(watcher) for watcher in watchers]
        try:
            await _inject_all(plan, harness)
            harness.load.end()
            await loading
            await harness.see_every_verdict()
            await asyncio.gather(*map(fleet.terminate, fleet.wanted))
        except Stuck as stuck:
            report.find(str(stuck))
        for task in (loading, *watching):
            task.cancel()
    checker = await check(deployment)
    report.read, report.counts = checker.read, checker.counts
    report.mix = {
        "verdicts overtaken by another thread's": harness.tail.overtaken,
        "takeovers with verdicts committed ahead of the offset": fleet.resumed_with_pending,
        "stop verdicts": harness.tail.stops,
        "rewrites cancelled by a stop": harness.tail.normalizations["passthrough:cancelled"],
        "signals": checker.signals,
    }
    if report.read["user turns"] < harness.load.user_turns:
        report.find(f"The brokers took {harness.load.user_turns} user turns, and the checker read fewer.")


async def _inject_all(plan, harness):
    for number, name in enumerate(schedule(plan.seed, plan.only, plan.brokers), 1):
        await harness.settle()
        if harness.report.faults.total() >= plan.faults and harness.load.user_turns >= plan.turns:
            return
        if time.monotonic() - harness.report.started > plan.minutes * 60:
            harness.report.say("The time is up.")
            return
        await _inject(harness, number, name, random.Random(f"fault {number} of {plan.seed}"))


async def _inject(harness, number, name, rng):
    fault, report = ROUND[name][0], harness.report
    for _ in range(_ATTEMPTS):
        try:
            evidence = await fault(harness, rng)
        except Missed as miss:
            report.misses[name] += 1
            report.say(f"     {name}: missed, since {miss}")
            await harness.settle()
        else:
            report.faults[name] += 1
            report.say(f"{number:3}  {name}: {evidence} ({harness.load.user_turns:,} turns)")
            return
    raise Stuck(f"`{name}` took no effect in {_ATTEMPTS} attempts.")
