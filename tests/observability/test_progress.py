"""When a worker counts as ready, and as stalled."""

import pytest

from turnout.observability.progress import Progress


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def take_over(progress, end):
    progress.assigned([0])
    assert not progress.is_ready
    progress.advanced(0, 0, 0, by_commit=False)
    progress.ends_measured({0: end})
    assert progress.is_ready


def test_an_idle_worker_is_not_stalled_nor_is_one_that_works_through_a_backlog(clock):
    progress = Progress(60, clock)
    take_over(progress, end=0)
    clock.now += 1_000
    progress.ends_measured({0: 100})
    for offset in range(1, 5):
        clock.now += 50
        assert not progress.is_stalled
        progress.advanced(0, offset, 0, by_commit=True)
    clock.now += 61
    assert progress.is_stalled


def test_restoring_again_and_again_is_not_progress(clock):
    progress = Progress(60, clock)
    for _ in range(4):
        take_over(progress, end=5)
        clock.now += 20
        progress.released()
    assert progress.is_stalled


def test_a_long_restore_that_moves_is_not_a_stall(clock):
    progress = Progress(60, clock)
    progress.assigned([0])
    for _ in range(4):
        clock.now += 50
        progress.ends_measured({0: 5})
        assert not progress.is_stalled
        progress.restore_advanced()


def test_a_stall_ends_when_its_partition_goes_to_another_worker(clock):
    progress = Progress(60, clock)
    take_over(progress, end=5)
    clock.now += 100
    progress.released()
    progress.assigned([])
    progress.ends_measured({})
    assert progress.is_ready
    assert not progress.is_stalled


def test_a_worker_is_not_ready_while_no_broker_answers(clock):
    progress = Progress(60, clock)
    take_over(progress, end=0)
    clock.now += 6
    assert not progress.is_ready
    progress.ends_measured({0: 0})
    assert progress.is_ready
