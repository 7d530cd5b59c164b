"""The faults. Each returns its evidence, or raises `Missed` if it did not take effect."""

import asyncio
import signal

from tests.faults.harness import Missed, Stuck, until
from tests.faults.load import sometimes_slow
from tests.faults.workers.fleet import JOINED, STALL_SECONDS, share_all

OUTAGE_SECONDS = STALL_SECONDS + 5
# The worker's defaults: a rewrite, then an assessment. Then `commit_interval`, and the commit itself.
ALLOWED_WAIT_SECONDS = 2 + 5 + 0.5 + 1.5

_FENCED = {"ProducerFenced", "InvalidProducerEpoch"}
_PROVIDER_SECONDS = 2
_PROMPT_SECONDS = 2


async def kill(harness, rng, step=None):
    member = rng.choice(harness.fleet.wanted)
    await asyncio.sleep(0 if step else rng.uniform(0, 0.5))
    await _kill(harness, member, step)
    return f"{member.name} died of SIGKILL"


async def kill_in_takeover(harness, rng):
    first, second = rng.sample(harness.fleet.wanted, 2)
    mark = second.mark()
    await _kill(harness, first)
    await until(lambda: second.since(mark, JOINED), Stuck("No rebalance followed a kill."))
    await asyncio.sleep(rng.uniform(0, 0.3))
    await _kill(harness, second)
    return f"{second.name} died just after it was given partitions"


async def freeze(harness, rng, step=None):
    member = rng.choice(harness.fleet.wanted)
    others = [other for other in harness.fleet.wanted if other is not member]
    if step:
        await harness.inject(member, step, "freeze")
    else:
        await asyncio.sleep(rng.uniform(0, 0.5))
        member.signal(signal.SIGSTOP)
    try:
        await until(lambda: share_all(others), Stuck("The group did not drop a frozen worker."))
        await harness.see_progress()
        mark = member.mark()
    finally:
        member.signal(signal.SIGCONT)
    await until(lambda: member.since(mark, JOINED), Stuck("A resumed worker did not rejoin."))
    causes = {cause for line in member.since(mark, "commit failed") for cause in line["causes"]}
    if causes & _FENCED:
        return f"{member.name} was dropped, woke, and was refused with {min(causes & _FENCED)}"
    if step is None and "TimeoutError" in causes:
        return f"{member.name} was dropped, woke, and found its transaction timed out"
    raise Missed(f"{member.name} rejoined before a broker had to refuse it")


async def join(harness, rng):
    spares = [member for member in harness.fleet.members if not member.is_wanted]
    if not spares:
        raise Missed("no worker is left to join")
    member = rng.choice(spares).start()
    await until(lambda: harness.fleet.is_balanced, Stuck("A new worker got no partitions."))
    return f"{member.name} took partitions {sorted(member.partitions)}"


async def leave(harness, rng):
    member = rng.choice(harness.fleet.wanted)
    await harness.fleet.terminate(member)
    await until(lambda: harness.fleet.is_balanced, Stuck("Nobody took a leaver's partitions."))
    return f"{member.name} gave up partitions {sorted(member.partitions)}"


async def restart_broker(harness, rng, role, how):
    member = rng.choice(harness.fleet.wanted)
    step = rng.choice(("add_offset", "confirm") if role == "group coordinator" else ("send", "confirm"))
    node_id = (await harness.inject(member, step, "hold"))["brokers"][role]
    if node_id not in range(len(harness.cluster.nodes)):
        member.disarm()
        raise Missed(f"the transaction had no {role}")
    node, mark = harness.cluster.nodes[node_id], member.mark()
    try:
        await asyncio.to_thread(getattr(node, how))
        member.disarm()
        await until(lambda: member.since(mark, "released"), Missed("the transaction had ended"), 5)
    finally:
        await asyncio.to_thread(node.start)
    return f"broker {node_id} went down while {member.name} was past `{step}`"


async def kill_all_brokers(harness, rng):
    member = rng.choice(harness.fleet.wanted)
    await harness.inject(member, "confirm", "hold")
    # Kafka can lose the markers of a transaction that is just ending (KAFKA-20734), so let those end first.
    for paused in harness.fleet.wanted:
        paused.signal(signal.SIGSTOP)
    await asyncio.sleep(1)
    await asyncio.to_thread(harness.cluster.kill)
    for paused in harness.fleet.wanted:
        paused.signal(signal.SIGCONT)
    member.disarm()
    await asyncio.sleep(OUTAGE_SECONDS)
    unhealthy = [not await it.passes("/healthz") for it in harness.fleet.wanted]
    await asyncio.to_thread(harness.cluster.start)
    return f"no broker ran for {OUTAGE_SECONDS} s; {sum(unhealthy)} workers failed /healthz at its end"


async def disconnect_commit(harness, rng, action):
    member = rng.choice(harness.fleet.wanted)
    mark = member.mark()
    await harness.inject(member, "confirm", action)
    await until(
        lambda: any(line["was_cut"] for line in member.since(mark, "commit failed")),
        Missed("the partition was given up before the commit was"),
        20,
    )
    return f"{member.name} gave up on a commit without knowing its outcome"


async def fail_provider(harness, rng, rewrite, clarify, shows_as=None):
    """The provider fails and recovers. `shows_as` is what verdicts must then say of their rewrites."""
    tail, provider = harness.tail, harness.provider

    def failures():
        return tail.normalizations[f"passthrough:{shows_as}"] if shows_as else tail.failed_assessments

    provider.rewrite = "good"
    await _provider_works(harness, prompt=True)
    marks = {member: member.mark() for member in harness.fleet.wanted}
    before, tail.longest_wait = failures(), 0
    provider.rewrite, provider.clarify = rewrite, clarify
    try:
        await until(lambda: failures() > before, Missed("no call failed"), 20)
        await asyncio.sleep(_PROVIDER_SECONDS)
        provider.rewrite = provider.clarify = "good"
        await _provider_works(harness)
    finally:
        provider.rewrite, provider.clarify = sometimes_slow, "good"

    report, wait = harness.report, tail.longest_wait
    report.longest_provider_wait = max(wait, report.longest_provider_wait)
    if wait > ALLOWED_WAIT_SECONDS:
        report.find(f"A turn waited {wait:.1f} s while the provider failed.")
    if any(member.since(mark, JOINED) for member, mark in marks.items()):
        report.find("The group rebalanced while the provider failed.")
    return f"{failures() - before} verdicts showed it, the slowest took {wait:.1f} s, and rewrites came back"


async def _provider_works(harness, *, prompt=False):
    """Wait until new rewrites arrive, and a stretch of verdicts shows no failed call.

    With `prompt`, also until the backlog of earlier faults is gone, so that it is not blamed on the provider.
    """
    tail = harness.tail

    def failures():
        passed = (count for name, count in tail.normalizations.items() if name.startswith("passthrough"))
        return sum(passed) - tail.normalizations["passthrough:cancelled"] + tail.failed_assessments

    for _ in range(60):
        await harness.catch_up()
        failed, rewritten = failures(), tail.normalizations["rewritten"]
        if prompt:
            tail.longest_wait = 0
        await asyncio.sleep(1)
        works = failures() == failed and tail.normalizations["rewritten"] > rewritten
        if works and not (prompt and tail.longest_wait > _PROMPT_SECONDS):
            return
    raise Stuck("The workers did not go back to a provider that works.")


async def _kill(harness, member, step=None):
    process, member.expects_kill = member.process, True
    if step:
        await harness.inject(member, step, "kill")
    else:
        process.kill()
    await until(lambda: member.process is not process, Missed("it did not die"), 20)
    if process.returncode != -signal.SIGKILL:
        raise Missed(f"it had ended with status {process.returncode}")
