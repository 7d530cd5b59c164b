from collections import Counter
from itertools import islice

from tests.faults.schedule import ROUND, schedule
from tests.faults.suite import Plan, run
from tests.faults.workers.idleness import ALLOWED_SECONDS, Idleness

SHORT = ("kill after confirm", "freeze after send", "kill the transaction coordinator")


def test_the_short_form_finds_one_right_verdict_for_each_turn():
    report = run(Plan(faults=len(SHORT), only=SHORT))
    assert report.faults == Counter(SHORT), report.summary()
    assert report.read["user turns"] and report.read["resent turns"]
    assert all(report.mix[name] for name in ("verdicts overtaken by another thread's", "signals"))
    assert report.passed, report.summary()


def test_a_hundred_faults_are_one_round_with_every_kind():
    names = Counter(islice(schedule(7), 100))
    assert names.keys() == ROUND.keys()
    assert names["join"] == names["leave"]
    assert Counter(islice(schedule(7), 100, 200)) == names


def test_the_seed_fixes_the_schedule():
    first, again, other = (list(islice(schedule(seed), 100)) for seed in (1, 1, 2))
    assert first == again != other


def is_flagged(*observations):
    """Each is a partition's last verdict, whether it has lag, and its healthy workers."""
    idleness, gap = Idleness(), (ALLOWED_SECONDS + 1) / (len(observations) - 1)
    return any(
        idleness.is_too_long(0, index * gap, reached, has_lag=has_lag, healthy=healthy)
        for index, (reached, has_lag, healthy) in enumerate(observations)
    )


def test_a_healthy_worker_with_lag_and_no_progress_is_flagged():
    assert is_flagged((5, True, [1]), (5, True, [1]), (5, True, [1]))


def test_progress_no_lag_a_failing_probe_or_a_new_process_is_not_idleness():
    assert not is_flagged((5, True, [1]), (6, True, [1]), (6, True, [1]))
    assert not is_flagged((5, True, [1]), (5, False, [1]), (5, True, [1]))
    assert not is_flagged((5, True, [1]), (5, True, None), (5, True, [1]))
    assert not is_flagged((5, True, [1]), (5, True, [2]), (5, True, [2]))
