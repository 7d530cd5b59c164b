"""`turnout run`, broken from outside: `python -m tests.support.sabotage --help`.

It patches the one process that it runs in, so it does not go with `processes`.
"""

import argparse
import os
import signal

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaTimeoutError
from aiokafka.protocol.api import Request

from turnout.cli import main
from turnout.engine.pipeline import Pipeline
from turnout.kafka.worker import transaction
from turnout.kafka.worker.transaction import Writer

STEPS = ("begin", "send", "add_offset", "confirm", "end")
"""The methods that `Writer.commit` calls, in order."""


def _lose_the_answer():
    raise KafkaTimeoutError("sabotage: the answer was lost")


FAULTS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "freeze": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "fail": _lose_the_answer,
}


def strike_after(step, fault, nth):
    """Call `fault` once, after `step` of the nth transaction that holds more than the position."""
    commit, perform = Writer.commit, getattr(Writer, step)
    seen, doomed = 0, None

    async def counting_commit(self, records, next_offset):
        nonlocal seen, doomed
        seen += len(records) > 1
        if seen == nth and len(records) > 1:
            doomed = self
        await commit(self, records, next_offset)

    async def perform_and_strike(self, *arguments):
        nonlocal doomed
        result = await perform(self, *arguments)
        if self is doomed:
            doomed = None
            await self.producer.flush()  # the worst case: all that was sent has reached the broker
            fault()
        return result

    Writer.commit = counting_commit
    setattr(Writer, step, perform_and_strike)


def turn_transactions_off():
    """At least once, as most consumers are: outputs are written first, then the state and the position."""

    def plain_producer(*, transactional_id, transaction_timeout_ms, **options):
        return AIOKafkaProducer(**options, enable_idempotence=True)

    send, held_back = Writer.send, {}

    async def send_outputs(self, records):
        state_topic = records[-1].topic
        held_back[self] = [record for record in records if record.topic == state_topic]
        return await send(self, [record for record in records if record.topic != state_topic])

    async def send_state(self):
        for receipt in await send(self, held_back.pop(self)):
            await receipt

    async def nothing(self, *arguments):
        pass

    transaction.AIOKafkaProducer = plain_producer
    Writer.begin, Writer.send, Writer.add_offset, Writer.end = nothing, send_outputs, nothing, send_state


def fail_on(word):
    """Deciding a turn with `word` in it raises, with the turn's text in the message."""
    read = Pipeline.read

    def failing_read(self, turn, *arguments):
        if word in turn.text:
            raise ValueError(turn.text)
        return read(self, turn, *arguments)

    Pipeline.read = failing_read


def hide_newer_requests():
    """Brokers seem to offer no DescribeConfigs, and Metadata only up to version 9."""
    prepare, metadata, describe_configs = Request.prepare, 3, 32

    def prepare_for_less(self, versions):
        offered = {key: span for key, span in versions.items() if key != describe_configs}
        return prepare(self, offered | ({metadata: (0, 9)} if offered else {}))

    Request.prepare = prepare_for_less


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--after", choices=STEPS, help="the step of a commit to strike after")
    parser.add_argument("--fault", choices=FAULTS, default="kill")
    parser.add_argument("--nth", type=int, default=1, help="which transaction to strike in")
    parser.add_argument("--no-transactions", action="store_true")
    parser.add_argument("--fail-on", metavar="WORD")
    parser.add_argument("--old-broker", action="store_true")
    options, flags = parser.parse_known_args()
    if options.old_broker:
        hide_newer_requests()
    if options.no_transactions:
        turn_transactions_off()
    if options.after:
        strike_after(options.after, FAULTS[options.fault], options.nth)
    if options.fail_on:
        fail_on(options.fail_on)
    main(["run", *flags])
