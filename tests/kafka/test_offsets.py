"""Offset tracking and the state that goes with each offset, with no broker."""

import tracemalloc
import uuid
from itertools import accumulate
from random import Random
from types import SimpleNamespace

import pytest
from aiokafka.errors import GroupLoadInProgressError
from hypothesis import given, settings
from hypothesis import strategies as st

from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Turn
from turnout.engine.pipeline import Outcome
from turnout.errors import TurnoutError
from turnout.formats import state
from turnout.formats.state import Position
from turnout.kafka.compat.admin import NO_TOPIC_ID, GroupOffset, read_group_offset
from turnout.kafka.state.resume import OWN_COMMIT, resume
from turnout.kafka.state.threads import ThreadStore
from turnout.kafka.topics import Topic, Topics
from turnout.kafka.worker.changes import changes
from turnout.kafka.worker.window import Entry, Window

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
TOPICS = Topics(
    *(Topic(name, "id", 1, 2**20, False, False) for name in ("turns", "dispatch", "dead", "state"))
)
TTL = 10
START = Position("id", 0, 0)


@seeded
@given(st.lists(st.integers(1, 3), max_size=40), st.integers(1, 8), st.integers().map(Random))
def test_each_record_commits_once_in_any_order_of_finishing_and_through_crashes(gaps, room, random):
    offsets, committed, stored = list(accumulate(gaps)), [], START
    while len(committed) < len(offsets):
        window, unfinished = Window(stored, room), []
        waiting = [offset for offset in offsets if offset >= stored.offset]
        while waiting or unfinished:
            if waiting and not window.is_full:
                if not window.was_committed(offset := waiting.pop(0)):
                    unfinished.append(Entry(offset + 1, 0))
                    window.add(unfinished[-1])
                if waiting and random.random() < 0.7:
                    continue
            assert len(unfinished) <= room
            if unfinished:
                window.finish(unfinished.pop(random.randrange(len(unfinished))))
            taken, position = window.take()
            committed += [entry.next_offset - 1 for entry in taken]
            stored = state.decode_position(state.encode_state(position))
            assert all(offset in committed for offset in offsets if offset < stored.offset)
            if random.random() < 0.2:
                break
    assert sorted(committed) == offsets


def test_a_window_is_full_by_bytes_too():
    window = Window(START, max_entries=100, max_bytes=1_000)
    window.add(Entry(1, 0, size=1_000, finished=True))
    assert window.is_full
    window.take()
    assert not window.is_full


def expected_threads(turns):
    """The threads after these turns, worked out plainly."""
    heard = {}
    for time_ms, turn in turns:
        heard = {name: last for name, last in heard.items() if time_ms - last[0] <= TTL}
        heard[turn.thread_id] = (time_ms, heard.get(turn.thread_id, (0, NEW_THREAD))[1].after(turn))
    return {name: thread for name, (_, thread) in heard.items()}


@seeded
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 8), st.integers(0, 4)), max_size=30))
def test_each_commit_holds_the_state_as_of_its_offset_however_far_deciding_has_run_ahead(script):
    threads, turns, pending, topic, time_ms = ThreadStore(TTL), [], [], {}, 0
    for offset, (thread_id, pause, commit_count) in enumerate(script):
        time_ms += pause
        turn = Turn(f"turn {offset}", thread_id=thread_id, turn_id=str(offset))
        turns.append((time_ms, turn))
        expired = threads.touch(thread_id, time_ms, lambda thread_id: False)
        threads[thread_id] = thread = threads.get(thread_id, NEW_THREAD).after(turn)
        pending.append(Entry(offset + 1, time_ms, expired=expired, outcome=Outcome(turn, thread=thread)))
        if 0 < commit_count < len(pending):
            taken, pending = pending[:commit_count], pending[commit_count:]
            records = changes(taken, Position("id", taken[-1].next_offset, 0), threads, TOPICS, 0)
            assert len({record.key for record in records}) == len(records)
            topic |= {record.key: record.value for record in records}
            position = state.decode_position(topic.pop(state.POSITION_KEY))
            stored = {state.thread_id_of(key): value for key, value in topic.items() if value}
            restored = {name: state.decode_thread_state(value).thread for name, value in stored.items()}
            assert restored == expected_threads(turns[: position.offset])
        assert dict(threads) == expected_threads(turns)


def test_a_thread_with_a_turn_under_way_is_not_forgotten():
    threads = ThreadStore(TTL)
    threads.touch("busy", 0, lambda thread_id: False)
    assert threads.touch("other", 100, lambda thread_id: thread_id == "busy") == []
    assert threads.touch(None, 100, lambda thread_id: False) == ["busy"]


def test_an_idle_thread_with_full_context_and_ids_takes_under_four_kilobytes():
    random, count = Random(0), 1_000
    words = ["".join(random.choices("etaoinshrdlucmfw", k=random.randint(2, 8))) for _ in range(300)]
    thread = NEW_THREAD
    for _ in range(64):
        turn_id = str(uuid.UUID(int=random.getrandbits(128)))
        thread = thread.after(Turn(" ".join(random.choices(words, k=400)), turn_id=turn_id))
    threads = ThreadStore(TTL)
    tracemalloc.start()
    try:
        for number in range(count):
            turn = Turn("", thread_id=f"thread-{number}")
            threads.touch(turn.thread_id, 0, lambda thread_id: False)
            threads[turn.thread_id] = thread
            changes([Entry(1, 0, outcome=Outcome(turn, thread=thread))], START, threads, TOPICS, 0)
        used, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert used / count < 4_096
    assert threads["thread-0"] == thread


offsets = st.integers(0, 6)


@seeded
@given(
    st.none() | st.builds(Position, st.sampled_from(["id", "earlier id"]), offsets, st.just(0)),
    st.none() | st.builds(GroupOffset, offsets, st.sampled_from([OWN_COMMIT, ""])),
    st.tuples(offsets, offsets).map(sorted),
)
def test_resuming_stays_in_the_topic_and_never_skips_or_repeats_in_silence(position, committed, bounds):
    first, end = bounds
    try:
        resumption = resume(position, committed, "id", first, end)
    except TurnoutError as error:
        assert "reset the group's offsets" in str(error)
        return
    assert first <= resumption.offset <= end
    if position is not None and (position.topic_id, position.offset) != ("id", resumption.offset):
        assert resumption.warnings
    if position is not None and position.topic_id == "id" and resumption.offset < position.offset:
        assert resumption.rewound
        assert committed.metadata != OWN_COMMIT


@pytest.mark.parametrize("committed", [None, GroupOffset(3, OWN_COMMIT)], ids=["expired", "shown late"])
def test_the_states_position_stands_in_for_a_group_offset_that_is_missing_or_stale(committed):
    assert resume(Position("id", 5, 0), committed, "id", 0, 9).offset == 5


@pytest.mark.parametrize(
    ("committed", "topic_id", "ahead"),
    [
        (GroupOffset(3, OWN_COMMIT), "id", (8, (3, 6))),
        (GroupOffset(5, ""), "id", (8, (3, 6))),
        (None, NO_TOPIC_ID, (8, (3, 6))),
        (GroupOffset(1, ""), "id", (0, ())),
        (None, "new id", (0, ())),
    ],
    ids=["as left", "reset forward", "no topic ids", "reset back", "a new topic"],
)
def test_what_was_committed_ahead_stays_so_unless_it_is_to_be_read_again(committed, topic_id, ahead):
    resumption = resume(Position("id", 3, 0, 8, (3, 6)), committed, topic_id, 0, 9)
    assert (resumption.read_to, resumption.pending) == ahead


def test_a_partition_cut_short_of_what_was_committed_ahead_needs_an_operator():
    with pytest.raises(TurnoutError, match="it has lost records"):
        resume(Position("id", 3, 0, 8, (3,)), GroupOffset(3, OWN_COMMIT), "id", 0, 5)


def test_a_coordinator_that_is_loading_is_not_taken_to_have_no_offset():
    loading = SimpleNamespace(error_code=GroupLoadInProgressError.errno, topics=[])
    with pytest.raises(GroupLoadInProgressError):
        read_group_offset(loading, "group")
