import pytest

from turnout.domain.kinds import Reading
from turnout.evaluation.measures import (
    ClassScore,
    Confusion,
    Row,
    by_class,
    confusions,
    measure,
    risk_coverage,
)


def row(label, read, confidence, *, gate=None, found=()):
    """`label` and `read` are acts, or work types joined by +. The gate stands at 0.5."""
    acts = ("question", "stop", "remark")
    reading = Reading(read) if read in acts else Reading("request", read)
    pooled = None if read in acts else gate or confidence
    work = () if label in acts else tuple(label.split("+"))
    dispatched = pooled is not None and pooled >= 0.5
    return Row("request" if work else label, work, reading, confidence, pooled, dispatched, found)


ROWS = [
    row("fix", "fix", 1.0, found=("fix",)),
    row("fix+test+spec", "test", 0.9, found=("test", "fix")),
    row("question", "fix", 0.8, found=("fix",)),
    row("feature", "fix", 0.4, gate=0.7, found=("fix", "test")),
    row("feature", "feature", 0.4),
    row("fix", "question", 0.6),
    row("question", "question", 0.6),
    row("stop", "stop", 1.0),
]


def test_each_measure_follows_its_definition():
    got = measure(ROWS)
    assert (got.turns, got.accuracy, got.dispatched, got.dispatch_precision) == (8, 5 / 8, 4, 2 / 4)
    assert (got.coverage, got.precision_at_60, got.precision_at_80) == (3 / 5, 2 / 4, 3 / 5)
    assert (got.questions_dispatched, got.stop_orders, got.stop_orders_dispatched) == (1 / 2, 1, 0)
    assert (got.work_types_found, got.single_requests_split) == (2 / 3, 1 / 2)
    # The bins from 0.9, 0.8, 0.6 and 0.4.
    assert got.calibration_error == pytest.approx((0.1 + 0.8 + 0.2 + 0.2) / 8)


def test_a_dispatched_stop_order_is_counted():
    assert measure([row("stop", "test", 0.9)]).stop_orders_dispatched == 1


def test_a_coverage_that_no_gate_reaches_has_no_precision():
    assert measure([row("fix", "fix", 0.9), row("fix", "remark", 0.9)]).precision_at_60 is None


def test_a_share_of_nothing_is_none():
    got = measure([])
    assert (got.accuracy, got.coverage, got.calibration_error, got.precision_at_60) == (None,) * 4


def test_no_gate_separates_turns_of_equal_confidence():
    (point,) = risk_coverage([row("fix", "fix", 0.9), row("remark", "fix", 0.9)])
    assert (point.min_confidence, point.coverage, point.precision) == (0.9, 1, 0.5)


def test_classes_and_confusions_go_by_the_main_work_type():
    assert by_class(ROWS)[:3] == [
        ClassScore("request/fix", 3, 2 / 3, 3, 1 / 3),
        ClassScore("request/feature", 2, 1 / 2, 1, 1),
        ClassScore("request/test", 0, None, 1, 1),
    ]
    assert confusions([*ROWS, ROWS[5]])[0] == Confusion("request/fix", "question", 2)
    assert sum(each.turns for each in confusions(ROWS)) == 3
