"""The worker's memory at default settings with many live threads, and how long they take to restore.

Deciding that many conversations would take an hour, so a few are decided and their states are copied.
The worker holds each copy as it would any other thread.
"""

import time
from itertools import count
from zlib import crc32

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from bench.figures import Figure
from bench.lane import Lane
from bench.load import Stream
from bench.plan import PARTITIONS, THREADS
from bench.rig import Rig
from bench.workers import TURNOUT, warmed_up
from turnout.errors import TurnoutError
from turnout.formats.state import POSITION_KEY, thread_key


async def measure(rig: Rig) -> list[Figure]:
    threads, turns = rig.plan.many_threads, rig.plan.encoder_backlog
    stream = Stream(rig.script, THREADS)
    async with warmed_up(TURNOUT, rig.servers, stream.take(turns)) as worker:
        few = worker.most_megabytes
        worker.child.end(gently=True)
        await _copy_states(worker.lane, threads)
        started = time.monotonic()
        worker.start_again()
        restoring = await worker.child.wait_until(worker.is_ready)
        seconds = time.monotonic() - started
        names = (f"thread-{number % threads}" for number in count(0, 17))
        run = await worker.drain([line._replace(thread_id=next(names)) for line in stream.take(turns)])
        if (found := await worker.metric("turnout_live_threads")) != threads:
            raise TurnoutError(f"The worker holds {found:,.0f} of {threads:,} threads.")
    most = max(restoring, worker.most_megabytes)
    return [
        Figure(f"most memory, default settings, {threads:,} live threads", [most], "MB", at_most=500),
        Figure("  for each added thread", [1_000 * (most - few) / (threads - THREADS)], "KB"),
        Figure("from the process's start to ready", [seconds], "s"),
        Figure("speed, with each turn in another thread", [run.rate], "turns/s"),
    ]


async def _copy_states(lane: Lane, threads: int) -> None:
    topic = f"{lane.turns}.state.{lane.group}"
    places, latest = [TopicPartition(topic, number) for number in range(PARTITIONS)], {}
    async with AIOKafkaConsumer(bootstrap_servers=lane.servers, auto_offset_reset="earliest") as reader:
        reader.assign(places)
        for place, end in (await reader.end_offsets(places)).items():
            while await reader.position(place) < end:
                for record in (await reader.getmany(place, timeout_ms=20)).get(place, ()):
                    latest[record.key] = record.value
    states = [value for key, value in latest.items() if key != POSITION_KEY]
    async with AIOKafkaProducer(bootstrap_servers=lane.servers, max_batch_size=2**19) as producer:
        for number in range(len(states), threads):
            name = f"thread-{number}"
            partition = crc32(name.encode()) % PARTITIONS
            await producer.send(topic, states[number % len(states)], thread_key(name), partition)
