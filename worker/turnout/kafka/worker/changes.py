"""What a set of finished entries writes."""

from collections.abc import Sequence

from turnout.formats.state import POSITION_KEY, Position, ThreadState, encode_state, thread_key
from turnout.kafka.state.threads import ThreadStore
from turnout.kafka.topics import Topics
from turnout.kafka.worker.records import Outgoing
from turnout.kafka.worker.window import Entry


def changes(
    entries: Sequence[Entry], position: Position, threads: ThreadStore, topics: Topics, partition: int
) -> list[Outgoing]:
    """Their outputs in order, one state or tombstone for each thread that they touch, and the position."""
    records = []
    states: dict[str, ThreadState | None] = {}
    for entry in entries:
        if entry.output is not None:
            records.append(entry.output)
        for thread_id in entry.expired:
            states[thread_id] = None
        states.update(entry.erased)
        outcome = entry.outcome
        if outcome is not None and outcome.thread is not None and outcome.turn.thread_id is not None:
            states[outcome.turn.thread_id] = ThreadState(entry.next_offset - 1, entry.time_ms, outcome.thread)
    for thread_id, state in states.items():
        value = None
        if state is not None:
            value = encode_state(state)
            threads.written(thread_id, state.thread, value)
        records.append(Outgoing(topics.state.name, partition, thread_key(thread_id), value))
    records.append(Outgoing(topics.state.name, partition, POSITION_KEY, encode_state(position)))
    return records
