"""Steady, seeded traffic: many interleaved threads, with replies, stops, resends and unreadable records."""

import asyncio
import json
import random
import time
from collections import deque
from dataclasses import dataclass, field
from itertools import count

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from tests.faults.topics import PARTITIONS
from tests.support.messages_api import Say, restated

# Every thread goes round this script, so that the cache answers many rewrites. Ids tell contexts apart.
SCRIPT = (
    ("user", "Fix the crash in the login form"),
    ("assistant", "Fixed. Shall I add a test for it?"),
    ("user", "yes, go ahead"),
    ("user", "What does the retry loop in sync.py do?"),
    ("assistant", "It backs off, and gives up after five tries."),
    ("user", "Refactor it into a helper, but don't commit yet"),
    ("user", "stop"),
    ("assistant", "Stopped."),
    ("user", "thanks, that looks good"),
    ("user", "Update the README with the new flag"),
    ("user", "Run the tests"),
    ("assistant", "All of them pass."),
    ("user", "Why is the build so slow?"),
)
VAGUE = "the invoice thing"
UNREADABLE = (b'{"text": "cut sh', b"\xff\xfe\xfd", b"[1, 2]", b'{"turn_id": "no text"}')

_THREADS = 90
_MEAN_THREAD_LENGTH = 80
_RESENT, _UNREADABLE, _VAGUE, _NOVEL = 0.02, 0.002, 0.02, 0.15
_STOPPED = 0.2  # of the turns with a slow call
_SLOW_SECONDS = (0.3, 1.5)
_TICK_SECONDS = 0.2
_MOST_BACKLOG_SECONDS = 15


def sometimes_slow(call):
    """A rewrite that is slow for a turn with a ticket's number, which no cache holds."""
    delay = random.Random(call.text).uniform(*_SLOW_SECONDS) if "(ticket" in call.text else 0
    return Say(restated(call), delay=delay)


@dataclass
class _Thread:
    number: int
    line: int
    recent: deque = field(default_factory=lambda: deque(maxlen=8))


class Load:
    def __init__(self, deployment, seed, rate, tail):
        """`rate` is in user turns a second."""
        self.user_turns = 0
        self.ends = {}
        """For each partition, the offset of its last new user turn."""
        self.is_sending = False
        self._deployment = deployment
        self._rate = rate
        self._tail = tail
        self._random = random.Random(f"load {seed}")
        self._numbers, self._ids = count(), count()
        self._threads = [self._new_thread() for _ in range(_THREADS)]
        self._is_ending = False

    def end(self):
        self._is_ending = True

    async def run(self):
        """Returns after `end`, with a new user turn last in each partition."""
        options = {"acks": "all", "linger_ms": 5, "request_timeout_ms": 5_000}
        async with AIOKafkaProducer(bootstrap_servers=self._deployment.servers, **options) as producer:
            due = time.monotonic()
            while not self._is_ending:
                # Held back on a busy machine, where the backlog would otherwise never be worked off.
                if self._tail.backlog(self.ends) < self._rate * _MOST_BACKLOG_SECONDS:
                    await self._deliver(producer, list(self._records(round(self._rate * _TICK_SECONDS))))
                due = max(due + _TICK_SECONDS, time.monotonic() - 1)
                await asyncio.sleep(due - time.monotonic())
            last = [self._new_thread() for _ in range(PARTITIONS)]
            await self._deliver(producer, [(it, self._turn(it, "user", "stop"), True) for it in last])

    async def _deliver(self, producer, records):
        """At least once, as a chat front end would: a retry may write a turn twice."""
        self.is_sending = True
        await asyncio.gather(*(self._send(producer, *record) for record in records))
        self.is_sending = False

    async def _send(self, producer, thread, value, is_due):
        partition, key = thread.number % PARTITIONS, b"t%d" % thread.number
        while True:
            try:
                sent = await producer.send_and_wait(self._deployment.turns, value, key, partition)
                break
            except KafkaError:
                await asyncio.sleep(0.2)
        if is_due:
            self.user_turns += 1
            self.ends[partition] = max(sent.offset, self.ends.get(partition, 0))

    def _records(self, user_turns):
        """Each as its thread, its value, and whether it is due a verdict."""
        while user_turns > 0:
            slot = self._random.randrange(_THREADS)
            if self._random.random() < 1 / _MEAN_THREAD_LENGTH:
                self._threads[slot] = self._new_thread()
            thread, chance = self._threads[slot], self._random.random()
            if chance < _UNREADABLE:
                yield thread, self._random.choice(UNREADABLE), False
            elif chance < _UNREADABLE + _RESENT and thread.recent:
                yield thread, self._random.choice(thread.recent), False
            else:
                lines = [self._next_line(thread)]
                if "(ticket" in lines[0][1] and self._random.random() < _STOPPED:
                    lines.append(("user", "stop"))
                for role, text in lines:
                    thread.recent.append(self._turn(thread, role, text))
                    user_turns -= role == "user"
                    yield thread, thread.recent[-1], role == "user"

    def _next_line(self, thread):
        if self._random.random() < _VAGUE:
            return "user", VAGUE
        thread.line += 1
        role, text = SCRIPT[thread.line % len(SCRIPT)]
        chance, ticket = self._random.random(), self._random.randrange(10**6)
        return role, f"{text} (ticket {ticket})" if chance < _NOVEL else text

    def _turn(self, thread, role, text):
        turn = {"thread_id": f"t{thread.number}", "turn_id": str(next(self._ids)), "role": role, "text": text}
        return json.dumps(turn | {"metadata": {"sent": time.time()}}).encode()

    def _new_thread(self):
        return _Thread(next(self._numbers), self._random.randrange(len(SCRIPT)))
